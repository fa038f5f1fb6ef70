"""From notes to mentions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from nosograph import progress
from nosograph.context import Resources
from nosograph.ontology.ontology import Ontology
from nosograph.text.abbreviations import with_abbreviations
from nosograph.text.broader import abnormal_parts
from nosograph.text.compounds import compound_names
from nosograph.text.cues import ASSERTION, COURSE, EXPERIENCER, NEGATED, TEMPORALITY
from nosograph.text.dictionary import Dictionary
from nosograph.text.gaps import interrupted_names
from nosograph.text.interchange import Interchange
from nosograph.text.judging import judge
from nosograph.text.matching import Match, Page, ends_of
from nosograph.text.paraphrase import Paraphrases
from nosograph.text.second_reading import SecondReading
from nosograph.text.tokens import Tokens

Depth = Literal["lexical", "full"]

MAX_NOTE_LENGTH = 1_000_000


@dataclass
class Mention:
    index: int
    start: int
    end: int
    text: str
    id: str
    name: str | None
    category: str | None
    confidence: float
    assertion: str
    temporality: str
    experiencer: str
    course: str | None
    cue: str | None
    nested: bool


class Reader:
    def __init__(self, ontology: Ontology, resources: Resources, depth: Depth, use_llm: bool = False) -> None:
        dictionary = Dictionary.of(ontology)
        is_full = depth == "full" and dictionary.findings
        self._paraphrases = Paraphrases(Interchange.of(dictionary), resources) if is_full else None
        self._dictionary = self._paraphrases.interchange.dictionary if self._paraphrases else dictionary
        self._llm = resources.llm() if is_full and use_llm else None

    def read(self, texts: Sequence[str]) -> Iterator[Mention]:
        """In the order of the texts, and within each by start, the longer first."""
        for start, group in progress.text_batches("Reading notes", texts):
            page = Page(Tokens(group), self._dictionary, mend_typos=self._paraphrases is not None)
            yield from self._mentions(page, self._matches(page), start)

    def _matches(self, page: Page) -> list[Match]:
        matches = page.names()
        if not self._paraphrases:
            return matches
        progress.check()
        matches += list(compound_names(page, matches))
        matches += list(interrupted_names(page, matches))
        matches += self._without_rivals(matches, self._paraphrases.find(page, matches))
        if not self._dictionary.is_icd:
            matches += list(abnormal_parts(page, matches, self._paraphrases.interchange))
        if self._llm:
            matches = SecondReading(self._llm, self._paraphrases, page, matches).revised()
        return with_abbreviations(page, matches)

    def _without_rivals(self, names: Sequence[Match], paraphrases: Iterable[Match]) -> list[Match]:
        """A paraphrase must say more than the names in it, and of those that overlap, the surest stays."""
        ancestors = self._dictionary.ontology.ancestors
        named: dict[int, set[int]] = {}
        for name in names:
            for token in (name.first, name.last):
                named.setdefault(token, set()).add(name.concept)
        kept: list[Match] = []
        taken: set[int] = set()
        for match in sorted(paraphrases, key=lambda each: -each.confidence):
            span = range(match.first, match.last + 1)
            inner = {concept for token in span for concept in named.get(token, ())}
            if taken.isdisjoint(span) and inner <= ancestors(match.concept):
                taken.update(span)
                kept.append(match)
        return kept

    def _mentions(self, page: Page, matches: list[Match], offset: int) -> Iterator[Mention]:
        tokens, dictionary = page.tokens, self._dictionary
        matches.sort(key=lambda each: (each.first, -each.last, -each.confidence))
        firsts, lasts = ends_of(matches)
        is_solid = np.array([not (each.has_gap or each.normal) for each in matches], dtype=bool)
        judged = judge(tokens, firsts, lasts, tokens.within(firsts[is_solid], lasts[is_solid]))
        indexes = tokens.text_index[firsts]
        columns = (indexes + offset, tokens.text_starts[indexes], tokens.starts[firsts], tokens.ends[lasts])
        aspects = (judged.values[aspect] for aspect in (ASSERTION, TEMPORALITY, EXPERIENCER, COURSE))
        ancestors = dictionary.ontology.ancestors
        around: list[tuple[Match, str | None]] = []
        for match, index, base, start, end, assertion, temporality, experiencer, course, cue in zip(
            matches, *(each.tolist() for each in columns), *aspects, judged.cues, strict=True
        ):
            if match.normal:
                if page.words[match.first - 1] in ("no", "not", "without"):
                    continue
                assertion, cue = NEGATED, tokens.quote(match.normal, match.normal)
            elif match.is_broader and assertion == NEGATED:
                continue
            nested = False
            if around := [each for each in around if each[0].last >= match.first]:
                outer = [
                    (each, said)
                    for each, said in around
                    if each.last >= match.last
                    and (not each.has_gap or match.concept in {each.concept, *ancestors(each.concept)})
                ]
                # "Chest pain" is pain, but "no chest pain" does not deny pain, nor is "heat stroke" a stroke.
                if not all(said != NEGATED and match.concept in ancestors(e.concept) for e, said in outer):
                    continue
                nested = bool(outer)
                # The "ataxic" of "ataxic gait" is no mention.
                if nested and match.first == match.last and page.words[match.first].endswith("ic"):
                    continue
            around.append((match, assertion))
            yield Mention(
                index,
                start - base,
                end - base,
                tokens.text[start:end],
                *dictionary.described(match.concept, nested),
                round(match.confidence, 3),
                assertion,
                temporality,
                experiencer,
                course,
                cue,
                nested,
            )

"""From notes to mentions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from nosograph import progress
from nosograph.context import Resources
from nosograph.ontology.ontology import Ontology
from nosograph.text.abbreviations import settle_acronyms, with_abbreviations
from nosograph.text.broader import abnormal_parts
from nosograph.text.compounds import compound_names
from nosograph.text.cues import NEGATED
from nosograph.text.dictionary import Dictionary
from nosograph.text.gaps import interrupted_names
from nosograph.text.interchange import Interchange
from nosograph.text.judging import judge
from nosograph.text.matching import whole_names
from nosograph.text.overlaps import nesting, telling_paraphrases, uncrossed
from nosograph.text.page import Match, Page, ends_of
from nosograph.text.paraphrase import Paraphrases
from nosograph.text.second_reading import SecondReading
from nosograph.text.tokens import Tokens

Depth = Literal["lexical", "full"]

MAX_NOTE_LENGTH = 1_000_000
_DENYING = ("no", "not", "without")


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
        is_full = depth == "full" and bool(dictionary.findings.concepts)
        self._paraphrases = Paraphrases(Interchange.of(dictionary), resources) if is_full else None
        self._dictionary = self._paraphrases.interchange.dictionary if self._paraphrases else dictionary
        self._llm = resources.llm() if is_full and use_llm else None

    def read(self, texts: Sequence[str]) -> Iterator[Mention]:
        """In the order of the texts, and within each by start, the longer first."""
        for start, group in progress.text_batches("Reading notes", texts):
            page = Page(Tokens(group), self._dictionary, mends_typos=self._paraphrases is not None)
            matches = whole_names(page)
            if self._paraphrases:
                matches = self._read_closely(page, matches, self._paraphrases)
            else:
                matches = uncrossed(page, matches)
            yield from _mentions(page, settle_acronyms(page, matches), start)

    def _read_closely(self, page: Page, matches: list[Match], paraphrases: Paraphrases) -> list[Match]:
        progress.check()
        matches += list(compound_names(page, matches))
        matches += interrupted_names(page, matches)
        matches += telling_paraphrases(page.dictionary.ontology, matches, paraphrases.find(page, matches))
        if not page.dictionary.findings.is_icd:
            matches += list(abnormal_parts(page, matches, paraphrases.interchange))
        matches = uncrossed(page, matches)
        if self._llm:
            matches = SecondReading(self._llm, paraphrases, page, matches).revised()
        return with_abbreviations(page, matches)


def _mentions(page: Page, matches: list[Match], first_index: int) -> Iterator[Mention]:
    tokens, shown = page.tokens, page.dictionary.findings.shown
    # "No normal speech" denies no abnormality.
    matches = [each for each in matches if not (each.denial and page.words[each.first - 1] in _DENYING)]
    matches.sort(key=lambda each: (each.first, -each.last, -each.confidence))
    firsts, lasts = ends_of(matches)
    is_solid = np.array([not (each.has_gap or each.denial) for each in matches], dtype=bool)
    judged = judge(tokens, firsts, lasts, tokens.within(firsts[is_solid], lasts[is_solid]))
    for at, match in enumerate(matches):
        if match.denial:
            judged[at] = judged[at]._replace(assertion=NEGATED, cue=tokens.quote(match.denial, match.denial))
    indexes, starts, ends = tokens.text_index[firsts], tokens.starts[firsts], tokens.ends[lasts]
    places = np.stack((indexes + first_index, tokens.text_starts[indexes], starts, ends), axis=1).tolist()
    for at, nested in nesting(page, matches, [each.assertion == NEGATED for each in judged]):
        match, (index, base, start, end) = matches[at], places[at]
        text, confidence = tokens.text[start:end], round(match.confidence, 3)
        id_, name, category = shown(match.concept, nested)
        yield Mention(
            index, start - base, end - base, text, id_, name, category, confidence, *judged[at], nested
        )

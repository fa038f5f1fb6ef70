"""A language model points out the findings that were missed, and settles those in doubt."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress, filterfalse
from operator import attrgetter
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, create_model

from nosograph import progress
from nosograph.llm.model import LanguageModel
from nosograph.llm.prompt import Answer, Prompt
from nosograph.text.judging import judge
from nosograph.text.page import Match, Page, ends_of
from nosograph.text.paraphrase import Paraphrases
from nosograph.text.tokens import Tokens

TOKENS_PER_PASSAGE = 250
# Of the note, on each side of a mention.
TOKENS_SHOWN = 60
FINDINGS_SHOWN = 20
CANDIDATES = 5
DOUBTFUL = 0.85
CHOSEN = 0.85
DEFINITION_LENGTH = 200
NONE = "none"
UNLINKED = -1
_status = attrgetter("assertion", "temporality", "experiencer")
EXTRACT = (
    "You read a passage of a clinical note. List the signs, symptoms and diseases in it that are not among "
    'those already found, denied ones too. Answer in JSON with "findings", a list of objects with "quote" '
    '(its few words exactly as written, without "no" or the like) and "term" (the usual name for what they '
    "mean in this patient)."
)
CHOOSE = (
    "You link a mention in a clinical note to a terminology. Choose the most specific candidate that the "
    f'mention means in this patient, whether or not the note denies it, or else "{NONE}". Answer in JSON '
    'with "choice" (the name).'
)
Words = Annotated[str, Field(max_length=100)]


class Finding(Answer):
    quote: Words
    term: Words


class Findings(Answer):
    findings: list[Finding] = Field(max_length=10)


class Choice(Answer):
    choice: str


def _is_doubtful(match: Match) -> bool:
    return (match.confidence < DOUBTFUL or bool(match.rivals)) and not match.denial


class SecondReading:
    """The model can only quote the note and choose among concepts. None of its answers is kept."""

    def __init__(
        self, model: LanguageModel, paraphrases: Paraphrases, page: Page, matches: Sequence[Match]
    ) -> None:
        self._model, self._paraphrases = model, paraphrases
        self._tokens, self._dictionary = page.tokens, page.dictionary
        self._ontology = page.dictionary.ontology
        self._edges = np.flatnonzero(self._tokens.is_edge)
        self._doubtful = list(filter(_is_doubtful, matches))
        self._sure = sorted(filterfalse(_is_doubtful, matches), key=lambda each: each.first)
        self._sure_firsts = np.array([each.first for each in self._sure], dtype=np.intp)

    def revised(self) -> list[Match]:
        doubts = [(each, self._tokens.quote(each.first, each.last)) for each in self._doubtful]
        settled = {(each.first, each.last) for each in self._sure}
        extracted = [(m, term) for m, term in self._extract() if (m.first, m.last) not in settled]
        doubts += compress(extracted, self._are_bare([match for match, _ in extracted]))
        # By span, its match and the texts by which candidates are sought.
        spans: dict[tuple[int, int], tuple[Match, list[str]]] = {}
        for match, term in doubts:
            spans.setdefault((match.first, match.last), (match, []))[1].append(term)
        options = [self._options(match, terms) for match, terms in spans.values()]
        prompts = [
            self._choosing(match, each) for (match, _), each in zip(spans.values(), options, strict=True)
        ]
        answers = self._model.answer(prompts, "Asking the language model to link mentions")
        return self._sure + [
            replace(match, concept=shown[answer.choice], confidence=CHOSEN, rivals=())
            for (match, _), shown, answer in zip(spans.values(), options, answers, strict=True)
            if answer.choice != NONE
        ]

    def _passages(self) -> Iterator[tuple[int, int]]:
        """Runs of whole sentences of one note. Only a sentence that is too long is cut."""
        tokens = self._tokens
        for edge, end in zip(self._edges.tolist(), self._edges[1:].tolist(), strict=False):
            first = edge + 1
            while first < end:
                stop = min(first + TOKENS_PER_PASSAGE, end)
                stops = np.flatnonzero(tokens.is_stop[first : stop + 1])
                stop = first + int(stops[-1]) if len(stops) else stop
                if tokens.is_word[first:stop].any():
                    yield first, stop - 1
                first = stop + int(tokens.is_stop[stop])

    def _extract(self) -> Iterator[tuple[Match, str]]:
        tokens, passages = self._tokens, list(self._passages())
        prompts = [
            Prompt(EXTRACT, {"passage": tokens.quote(*each), "already found": self._found(*each)}, Findings)
            for each in passages
        ]
        answers = self._model.answer(prompts, "Asking the language model for findings")
        for (first, last), answer in zip(passages, answers, strict=True):
            passage = tokens.plain(first, last)
            for finding in answer.findings:
                quote = Tokens([finding.quote])
                places = np.flatnonzero(quote.is_word).tolist()
                words = quote.plain(places[0], places[-1]) if places else []
                for at in range(len(passage) if words else 0):
                    if passage[at : at + len(words)] == words:
                        match = Match(first + at, first + at + len(words) - 1, UNLINKED, 0)
                        yield match, finding.term.strip() or finding.quote

    def _are_bare(self, matches: Sequence[Match]) -> np.ndarray:
        """Whether each stays in its sentence and holds no cue: the quote "no fever" would hide its denial."""
        firsts, lasts = ends_of(matches)
        sentences = np.cumsum(self._tokens.is_stop)
        bare: np.ndarray = sentences[firsts] == sentences[lasts]
        whole = judge(self._tokens, firsts, lasts)
        for end in (firsts, lasts):
            pairs = zip(whole, judge(self._tokens, end, end), strict=True)
            bare &= np.array([_status(one) == _status(other) for one, other in pairs], dtype=bool)
        return bare

    def _found(self, first: int, last: int) -> list[str]:
        start, stop = np.searchsorted(self._sure_firsts, (first, last + 1)).tolist()
        return list(dict.fromkeys(self._name(each.concept) for each in self._sure[start:stop]))

    def _name(self, concept: int) -> str:
        return self._ontology.concepts[concept].name or self._ontology.concepts[concept].id

    def _options(self, match: Match, terms: list[str]) -> dict[str, int]:
        """By name, which models choose better than numbers; with the id where a name is not enough."""
        progress.check()
        texts = list(dict.fromkeys([*terms, self._tokens.quote(match.first, match.last)]))
        nearest = self._paraphrases.nearest(texts, CANDIDATES).concepts.T.ravel().tolist()
        options: dict[str, int] = {}
        for concept in dict.fromkeys([match.concept, *match.rivals, *nearest]):
            if concept in self._dictionary.findings.concepts:
                name = self._name(concept)
                is_taken = name in options or name == NONE
                options[f"{name} ({self._ontology.concepts[concept].id})" if is_taken else name] = concept
        return options

    def _choosing(self, match: Match, options: dict[str, int]) -> Prompt[Choice]:
        tokens, ontology = self._tokens, self._ontology
        note = tokens.text_index[match.first]
        first, last = int(self._edges[note]) + 1, int(self._edges[note + 1]) - 1
        reach = FINDINGS_SHOWN * TOKENS_SHOWN
        data = {
            "candidates": [
                {
                    "name": name,
                    "definition": (ontology.concepts[concept].definition or "")[:DEFINITION_LENGTH],
                    "is a": [self._name(parent) for parent in sorted(ontology.parents[concept])[:3]],
                }
                for name, concept in options.items()
            ],
            "other findings": self._found(max(first, match.first - reach), min(last, match.last + reach))[
                :FINDINGS_SHOWN
            ],
            "passage": tokens.quote(
                max(first, match.first - TOKENS_SHOWN), min(last, match.last + TOKENS_SHOWN)
            ),
            "mention": tokens.quote(match.first, match.last),
        }
        choices: Any = Literal[(*options, NONE)]
        return Prompt(CHOOSE, data, create_model("Choice", __base__=Choice, choice=(choices, ...)))

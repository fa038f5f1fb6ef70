"""What a question and its choices name, and what it asks for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from nosograph import progress
from nosograph.context import Resources
from nosograph.diagnosis.knowledge import PHENOTYPES
from nosograph.reasoning.verify.linking import spelling
from nosograph.reasoning.verify.verify import Verifier
from nosograph.text.cues import NEGATED
from nosograph.text.reader import Mention, Reader

Wanted = Literal["phenotype", "gene", "disease"]

LONGEST_NAME = 12
LONGEST_SYMBOL = 4
_WORD = re.compile("\\w+(?:['\u2019]s\\b)?")
_SENTENCE_END = re.compile(r"(?<=[.?!;])\s+(?=[A-Z])")
_EXCLUDING = re.compile(
    r"(?i:\bexcept\b|\bleast (?:likely|common)|\b(?:which|what)\b[^,]*?(?:\bnot|n't)\b)|\bNOT\b"
)
_HIERARCHY = re.compile(
    r"\b(?:sub-?(?:type|class|categor)|(?:type|kind|form|example)s? of|hierarch|categor|classif|parent)", re.I
)
_YES_OR_NO = re.compile(r"(?:is|are|does|do|can|could|may)\b(?! you)", re.I)
_WANTED = re.compile(
    r"\b(?:what|which|list|name)\b"
    r"(?: (?:is|are|the|all|some|most|main|common|likely|typical|clinical|known|rare|genetic))* "
    r"(?:(?P<phenotype>phenotype|symptom|sign|feature|finding|manifestation)|(?P<gene>gene)"
    r"|(?P<disease>disease|disorder|syndrome|condition|diagnos[ie]))s?\b",
    re.I,
)


@dataclass(frozen=True)
class Named:
    """One thing, which several ontologies may have."""

    ids: tuple[str, ...]
    is_absent: bool = False


@dataclass(frozen=True)
class Reading:
    named: list[Named]
    # The concepts of each choice.
    choices: list[list[str]]
    # As in "all of these except".
    is_excluding: bool
    is_about_hierarchy: bool
    is_yes_or_no: bool
    wanted: Wanted | None


def read_question(resources: Resources, verifier: Verifier, question: str, choices: Sequence[str]) -> Reading:
    texts = [question, *choices]
    hpo = next((each for each in verifier.facts.ontologies if each.name == PHENOTYPES), None)
    mentions = list(Reader(hpo, resources, "full").read(texts)) if hpo else []
    found = [
        [each for each in mentions if each.index == index and not each.nested] for index in range(len(texts))
    ]
    concepts = [_as_a_whole(verifier, text, own) for text, own in zip(choices, found[1:], strict=True)]
    asked = _SENTENCE_END.split(question.strip())[-1]
    wanted = _WANTED.search(asked)
    return Reading(
        _named(verifier, question, found[0]),
        concepts,
        is_excluding=bool(_EXCLUDING.search(asked)),
        is_about_hierarchy=bool(_HIERARCHY.search(asked)),
        is_yes_or_no=bool(_YES_OR_NO.match(asked)),
        wanted=wanted.lastgroup if wanted else None,  # type: ignore[arg-type]
    )


def _as_a_whole(verifier: Verifier, choice: str, findings: Sequence[Mention]) -> list[str]:
    """What is true of a part of a choice need not be true of the choice."""
    whole = (each for each in findings if spelling(each.text) == spelling(choice))
    return verifier.linker.link(choice) or [each.id for each in whole if each.assertion != NEGATED]


def _named(verifier: Verifier, text: str, findings: Sequence[Mention]) -> list[Named]:
    """Names from all ontologies, and the findings of the note reader, which also knows what is denied."""
    spans = {(each.start, each.end): [each.id] for each in findings}
    for span, ids in _names(verifier, text):
        spans[span] = list(dict.fromkeys(spans.get(span, []) + ids))
    absent = {(each.start, each.end) for each in findings if each.assertion == NEGATED}
    # A finding inside a disease's name is not one of the patient's.
    outermost = [
        span
        for span in spans
        if not any(it != span and it[0] <= span[0] and span[1] <= it[1] for it in spans)
    ]
    return list(dict.fromkeys(Named(tuple(spans[span]), span in absent) for span in sorted(outermost)))


def _names(verifier: Verifier, text: str) -> Iterator[tuple[tuple[int, int], list[str]]]:
    """The longest name or id at each word."""
    words = list(_WORD.finditer(text))
    for place, first in enumerate(words):
        progress.check()
        for last in reversed(words[place : place + LONGEST_NAME]):
            phrase = text[first.start() : last.end()]
            # WAS is a gene, and "was" is not.
            if len(phrase) <= LONGEST_SYMBOL and not phrase.isupper():
                continue
            if ids := [phrase] if phrase in verifier.facts.homes else verifier.linker.by_name(phrase):
                yield (first.start(), last.end()), ids
                break

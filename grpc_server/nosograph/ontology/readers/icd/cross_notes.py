"""Notes that send the coder to one other code, which are further names of that code."""

import re
from collections.abc import Iterable, Mapping

from nosograph.ontology.readers.builder import squeeze
from nosograph.ontology.readers.icd.codes import CATEGORY, CODE
from nosograph.ontology.release import Concept

_CITING = re.compile(rf"(.+?)\s*\(\s*({CODE})[.\-*+†!]*\s*\)\.?")
_OTHER_CODE = re.compile(rf"{CATEGORY}[.-]|\({CATEGORY}|categor(?:y|ies) {CATEGORY}")
_CONDITION = re.compile(r",?\s*\b(?:if|where|when) (?:applicable|known|present|any|desired)\b,?")
_PREAMBLE = re.compile(
    r"^(?:.*\bsuch as\b|.*\bto (?:further )?(?:identify|specify|indicate)\b|.*?\bcodes?(?:\(s\))? for\b)?"
    r"(?:[\s,:]|\b(?:codes?|for|any|all|the|an?|or|associated(?! with)|underlying|accompanying)\b(?!-))*",
)
# "Code to identify the drug (T45.1X5)" says what the code adds, not what it is.
_NAMES_NOTHING = re.compile(r"(?:drug|place|joint|cause|condition|disease|organism)s? \(|(?:site|severity) ")


def without_instruction(note: str) -> str:
    """Leaves "dialysis status (Z99.2)" of "code, if applicable, to identify dialysis status (Z99.2)"."""
    rest = _PREAMBLE.sub("", squeeze(_CONDITION.sub(" ", note)), count=1)
    return "" if _NAMES_NOTHING.match(rest) else rest


def attach_cross_notes(notes: Iterable[str], ontology: str, concepts: Mapping[str, Concept]) -> None:
    for note in set(notes):
        match = _CITING.fullmatch(note)
        if not match or _OTHER_CODE.search(match[1]):
            continue
        code = f"{ontology}:{match[2]}"
        # "T14.8XX-" cites T14.8 with its placeholders.
        if cited := concepts.get(code) or concepts.get(code.rstrip("X").rstrip(".")):
            cited.cross_notes.append(match[1].rstrip(" ,:"))

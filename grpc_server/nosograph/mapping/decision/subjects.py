"""Which concepts say that the patient has something."""

import re

from nosograph.ontology.ontology import Ontology

# What a title is about instead, and the words that tell.
_NOT_A_FINDING = {
    "a relative": (
        r"family history|in (?:a )?(?:relative|family)|maternal care for.*fo?et(?:al|us)"
        r"|^(?:newborn|fo?etus).*affected by"
    ),
    "the past": (
        r"history of|\bsequelae?\b|late effects? of|\bin (?:\w+ )?remission|\bresolved\b|\bhealed\b"
    ),
    "a visit or a test": (
        r"^encounter for|screening|^(?:examination|observation|aftercare|counsell?ing|follow-up)|ruled out"
    ),
    "an exposure or a risk": (
        r"^contact with|exposure to|\bcarrier\b|susceptibility to|\b(?:at|high) risk\b|risk (?:of|for)"
        r"|\bsuspect(?:ed)?\b|\btrait\b"
    ),
    "a measurement": r"\b(?:scale|score)\b",
    "an external cause": r"external causes? of (?:morbidity|injury)|as the cause of|^assault",
    "a treatment": (
        r"\bdonor\b|prophyla|^vaccination|immuni[sz]ation (?:against|not)|long.term.* use of|^underdosing"
    ),
}
_CUES = {about: re.compile(pattern) for about, pattern in _NOT_A_FINDING.items()}
_ANY_CUE = re.compile("|".join(_NOT_A_FINDING.values()))
_CARRIER = re.compile(r"\b(?:trait|carrier)$", re.IGNORECASE)
# In every edition of ICD-10, and known by the letter even in a list that has no chapters.
_ICD10_LETTERS = {**dict.fromkeys("VWXY", "an external cause"), "Z": "a circumstance"}


def not_a_finding(ontology: Ontology, position: int) -> str | None:
    """What the concept is about, if it is not something that the patient has now."""
    concept = ontology.concepts[position]
    title = (concept.name or "").casefold()
    # A code that also takes healthy carriers promises no finding.
    if any(map(_CARRIER.search, concept.inclusions)):
        return "an exposure or a risk"
    if _ANY_CUE.search(title):
        return next(about for about, cue in _CUES.items() if cue.search(title))
    return _ICD10_LETTERS.get(_icd10_letter(ontology, position))


def is_symptom(ontology: Ontology, position: int) -> bool:
    """ICD-10's chapter of symptoms, whose categories are loose bundles."""
    return _icd10_letter(ontology, position) == "R"


def _icd10_letter(ontology: Ontology, position: int) -> str:
    is_icd10 = ontology.name.upper().startswith("ICD10")
    return ontology.concepts[position].id.partition(":")[2][:1] if is_icd10 else ""

"""What or whom a clause is about, where no single cue says so."""

import numpy as np

from nosograph.text.cues import Subject
from nosograph.text.tokens import Tokens, following, latest, previous, word_set

# How many tokens may stand between a disease and the end of its verb.
LONGEST_SUBJECT = 8
# How far into its sentence a relative is still the subject: "her older half brother".
LATEST_RELATIVE = 4
_DISEASES = word_set(
    """syndrome syndromes disease disorder condition deficiency gene genes variant variants mutation mutations
    deletion duplication microdeletion trisomy drug medication medicine"""
)
_DISEASE_ENDINGS = ("osis", "ism", "pathy", "plasia", "trophy", "emia", "megaly")
_DRUG_ENDINGS = (
    "mab",
    "nib",
    "pril",
    "olol",
    "statin",
    "mycin",
    "cillin",
    "azole",
    "proate",
    "zepine",
    "platin",
)
# A person or a past tense ties a clause to the patient, and so may a complaint.
PERSONAL = word_set(
    "he she his her him you your my our patient pt proband boy girl man woman old was were had"
)
_COMPLAINTS = word_set(
    """pain episode episodes attacks spells events seizures headaches presentation course gait phenotype picture
    stenosis diagnosis prognosis history"""
)
_CLAUSE_STARTS = word_set(". ; : , and as because since that")
_RELATIVES = {
    "he": word_set("father dad brother son uncle nephew grandfather grandson"),
    "she": word_set("mother mom mum sister daughter aunt niece grandmother granddaughter"),
}
_OTHER_SEX = {"he": "her", "she": "his"}


def subjects(tokens: Tokens) -> np.ndarray:
    """By token, the Subject of its clause so far.

    "Marfan syndrome is associated with" is about a disease, and "her condition is associated with" is not.
    """
    endings = {word for word in tokens.words if word.endswith(_DISEASE_ENDINGS + _DRUG_ENDINGS)}
    is_disease = tokens.among(_DISEASES | endings - _COMPLAINTS)
    is_comma = tokens.among(",")
    # A relative clause is about the word before it.
    is_relative = tokens.among({"which"}) | tokens.among({"that"}) & following(tokens.among({"is", "are"}))
    starts = tokens.among(_CLAUSE_STARTS) & ~is_relative & ~following(is_relative)
    starts |= is_relative & previous(is_disease | is_comma & previous(is_disease))
    start, disease = latest(starts), latest(is_disease)
    is_near = (np.arange(len(tokens)) - disease <= LONGEST_SUBJECT) & (disease > latest(tokens.is_stop))
    has_person, has_complaint = (latest(tokens.among(each)) > start for each in (PERSONAL, _COMPLAINTS))
    return np.select(
        (has_person, has_complaint, ~is_near),
        (Subject.ANY, Subject.NO_PERSON, Subject.NO_COMPLAINT),
        Subject.A_DISEASE,
    )


def stops_before_a_relative(tokens: Tokens) -> list[int]:
    """The stops after which "he" or "she" goes on about a relative: "Her father has gout. He is deaf."

    The pronoun must not fit the patient, or be followed by "also".
    """
    stops = np.flatnonzero(tokens.is_stop)
    goes_on = following(tokens.among(_RELATIVES))[stops] & ~tokens.is_edge[stops]
    found: dict[int, str] = {}
    for at in np.flatnonzero(goes_on).tolist():
        start, stop = int(stops[at - 1]), int(stops[at])
        opening = tokens.plain(start + 1, min(start + LATEST_RELATIVE, stop))
        pronoun, next_word = tokens.plain(stop + 1, stop + 2)
        is_clear = opening[0] == _OTHER_SEX[pronoun] or next_word == "also"
        if found.get(start) == pronoun or (is_clear and not _RELATIVES[pronoun].isdisjoint(opening)):
            found[stop] = pronoun
    return list(found)

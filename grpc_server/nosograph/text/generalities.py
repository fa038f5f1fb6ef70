"""Whole sentences that explain a disease, as letters do, and say nothing of the patient."""

import numpy as np

from nosograph.text.cues import CLASSES
from nosograph.text.subjects import PERSONAL
from nosograph.text.tokens import Tokens, following, latest, previous, word_set

# How many tokens a phrase such as "in Ehlers-Danlos syndrome" or "a rare genetic disorder" spans.
LONGEST_PHRASE = 5
_CONDITIONS = word_set("syndrome syndromes condition conditions disorder disorders gene genes")
_KINDS = _CONDITIONS | word_set("disease term")
_HEDGES = word_set(f"{CLASSES['OFTEN']} can may tend tends common uncommon rare")
_VERBS = word_set("is are include includes occur occurs develop develops can may")
# What opens a sentence that goes on from the last.
_SEQUELS = word_set("it this these they other others additional further features some most many")
_OBSERVED = word_set(
    f"""{CLASSES["SAYS"]} {CLASSES["SHOWS"]} {CLASSES["KIN"]} today now currently present absent no stable
    controlled here i explain explains explained secondary likely consistent suggest suggests seen evident improving
    improved resolving worse worsening better"""
)


def generalities(tokens: Tokens, cued: np.ndarray) -> np.ndarray:
    """By token, the word that shows its sentence to be one, or 0. `cued` are the tokens of general cues."""
    sentences = np.cumsum(tokens.is_stop)

    def last_in_sentence(flags: np.ndarray) -> np.ndarray:
        found, places = np.zeros(sentences[-1] + 1, dtype=np.intp), np.flatnonzero(flags)
        found[sentences[places]] = places
        return found

    def soon_after(flags: np.ndarray) -> np.ndarray:
        near: np.ndarray = np.arange(len(tokens)) - latest(flags) <= LONGEST_PHRASE
        return near & (latest(flags) > boundaries)

    boundaries = latest(~tokens.is_word)
    hedge, verb = last_in_sentence(tokens.among(_HEDGES)), last_in_sentence(tokens.among(_VERBS))
    is_impersonal = last_in_sentence(tokens.among(PERSONAL | _OBSERVED)) == 0
    is_condition, opens = tokens.among(_CONDITIONS), previous(tokens.is_stop)
    is_list_of_signs = (
        opens & tokens.among({"symptoms", "signs", "features"}) & following(tokens.among({"of"}))
    )
    # "The main concern in Marfan syndrome is ...", "This condition may lead to ...", "Epilepsy is a disorder of ..."
    setting = last_in_sentence(is_condition & soon_after(tokens.among({"in"})) | is_list_of_signs)
    subject = last_in_sentence(is_condition & soon_after(opens) & following(tokens.among(_HEDGES | _VERBS)))
    is_copula = tokens.among({"is"}) & following(tokens.among({"a", "an"}))
    is_copula &= ~previous(tokens.among({"there", "this", "it", "which", "that"}))
    definition = last_in_sentence(tokens.among(_KINDS) & soon_after(is_copula))
    shown = np.maximum.reduce((setting * (verb > 0), hedge * (subject > 0), definition)) * is_impersonal

    sequel = np.maximum(hedge, last_in_sentence(opens & tokens.among(_SEQUELS)) * (verb > 0)) * is_impersonal
    sequel[sentences[tokens.ends_line & tokens.is_stop]] = 0
    is_general = shown > 0
    is_general[sentences[cued]] = True
    goes_on = (
        (sequel > 0) & is_general[latest(is_general | (sequel == 0))] & ~(is_general & ~previous(is_general))
    )
    by_sentence: np.ndarray = np.where(goes_on, sequel, shown)
    return by_sentence[sentences]

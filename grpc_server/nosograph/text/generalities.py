"""Whole sentences that explain a disease, as letters do, and say nothing of the patient."""

import numpy as np

from nosograph.text.cues import CLASSES
from nosograph.text.subjects import PERSONAL
from nosograph.text.tokens import Tokens, following, latest, previous, word_set

# How many tokens a phrase such as "in Ehlers-Danlos syndrome" or "a rare genetic disorder" spans.
LONGEST_PHRASE = 5
_CONDITIONS = word_set("syndrome syndromes condition conditions disorder disorders gene genes")
_KINDS = _CONDITIONS | word_set("disease illness term")
_HEDGES = word_set(f"{CLASSES['OFTEN']} can may tend tends common uncommon rare frequent occur occurs")
_VERBS = word_set("is are include includes occur occurs develop develops can may")
# What opens a sentence that goes on from the last.
_SEQUELS = word_set("it this these they other others additional further features some most many")
# These tie a sentence to what was found in the patient.
_OBSERVED = word_set(
    f"""{CLASSES["SAYS"]} {CLASSES["SHOWS"]} {CLASSES["KIN"]} today now currently present absent no stable
    controlled here i explain explains explained secondary likely consistent suggest suggests seen evident
    improving improved resolving worse worsening better unchanged ongoing mild moderate contributing there"""
)


def generalities(tokens: Tokens, cued: np.ndarray) -> np.ndarray:
    """By token, the word that shows its sentence to be one, or 0. `cued` are the last tokens of general cues."""
    sentences = _Sentences(tokens)
    is_impersonal = sentences.last(tokens.among(PERSONAL | _OBSERVED)) == 0
    hedge, has_verb = sentences.last(tokens.among(_HEDGES)), sentences.last(tokens.among(_VERBS)) > 0
    cue = sentences.last(tokens.within(cued, cued))
    signs = (cue, sentences.setting() * has_verb, sentences.subject(hedge), sentences.definition())
    shown = np.maximum.reduce(signs) * is_impersonal

    # An explanation goes on, within its line, for as long as the sentences read like one.
    sequel = np.maximum(hedge, sentences.last(sentences.opens & tokens.among(_SEQUELS)) * has_verb)
    sequel *= is_impersonal
    sequel[sentences.numbers[tokens.ends_line & tokens.is_stop]] = 0
    is_general = (shown > 0) | (cue > 0)
    goes_on = ~is_general & is_general[latest(is_general | (sequel == 0))]
    by_token: np.ndarray = np.where(goes_on, sequel, shown)[sentences.numbers]
    return by_token


class _Sentences:
    """The methods give, by sentence, the token that shows some wording, or 0."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self.numbers, self.opens = np.cumsum(tokens.is_stop), previous(tokens.is_stop)

    def last(self, flags: np.ndarray) -> np.ndarray:
        return self._by_sentence(np.flatnonzero(flags))

    def setting(self) -> np.ndarray:
        """As in "the main concern in Marfan syndrome is ..." and "signs of anemia are ..."."""
        among = self._tokens.among
        lists_signs = self.opens & among({"symptoms", "signs", "features"}) & following(among({"of"}))
        is_state = among({"condition"}) & ~previous(among({"this"}))
        return np.maximum(
            self._soon_after(among({"in"}), among(_CONDITIONS) & ~is_state), self.last(lists_signs)
        )

    def subject(self, hedge: np.ndarray) -> np.ndarray:
        """As in "this condition may lead to ..." and "Turner syndrome presents with ..."."""
        among = self._tokens.among

        def before(verbs: frozenset[str]) -> np.ndarray:
            return self._soon_after(self.opens, among(_CONDITIONS) & following(among(verbs)))

        is_hedged = (hedge > 0) & (before(_HEDGES | _VERBS) > 0)
        return np.where(is_hedged, hedge, before(word_set("presents manifests features")))

    def definition(self) -> np.ndarray:
        """As in "epilepsy is a disorder of ..."."""
        among = self._tokens.among
        is_copula = among({"is", "are"}) & following(among({"a", "an"}))
        is_copula &= ~previous(among({"there", "this", "it", "which", "that"}))
        return self._soon_after(is_copula, among(_KINDS))

    def _soon_after(self, opens: np.ndarray, closes: np.ndarray) -> np.ndarray:
        """Within one phrase, which is about no one: "child with Down syndrome" is not about the syndrome."""
        starts, ends = np.append(0, np.flatnonzero(opens)), np.flatnonzero(closes)
        starts = starts[np.searchsorted(starts, ends, "right") - 1]
        breaks = np.append(
            0, np.flatnonzero(~self._tokens.is_word | self._tokens.among({"with", "w", "known"}))
        )
        is_whole = breaks[np.searchsorted(breaks, ends, "right") - 1] < starts
        return self._by_sentence(ends[is_whole & (ends - starts <= LONGEST_PHRASE)])

    def _by_sentence(self, places: np.ndarray) -> np.ndarray:
        found = np.zeros(self.numbers[-1] + 1, dtype=np.intp)
        found[self.numbers[places]] = places
        return found

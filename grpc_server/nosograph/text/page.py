"""Texts as one dictionary sees them, and the matches in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from nosograph import progress
from nosograph.text.dictionary import BEGINNING, Dictionary, bag_hash
from nosograph.text.tokens import Tokens, word_set
from nosograph.text.typos import mended
from nosograph.text.word_forms import FILLERS, NORMAL, base_form, stems_of

# The hash of a word that is in no name. That of a filler is 0.
_UNKNOWN = 1
_RELATIONAL_ENDINGS = ("al", "ar", "ac", "ic", "ary", "ous", "ine")
_PHRASE_ENDS = word_set(
    """and or nor but with without in on at as that which who was were is are has have had for to by from
    since during after before bilaterally noted seen present"""
)


@dataclass(slots=True)
class Match:
    """A concept, and the first and last token of its mention."""

    first: int
    last: int
    concept: int
    confidence: float
    # The token within it that denies it, as in "palate intact" and "the liver is not enlarged", or 0.
    denial: int = 0
    # Whether words in between belong to another mention, or to none.
    has_gap: bool = False
    # Whether the words say more than the concept, so that their denial is none of it.
    is_broader: bool = False
    # The other concepts that an acronym stands for.
    rivals: tuple[int, ...] = ()


def ends_of(matches: Sequence[Match]) -> tuple[np.ndarray, np.ndarray]:
    firsts, lasts = [each.first for each in matches], [each.last for each in matches]
    return np.array(firsts, dtype=np.intp), np.array(lasts, dtype=np.intp)


class Page:
    """`content` lists the tokens that are no fillers. `is_known` and the running `sums` of hashes follow it."""

    def __init__(self, tokens: Tokens, dictionary: Dictionary, mends_typos: bool) -> None:
        self.tokens, self.dictionary, self.mends_typos = tokens, dictionary, mends_typos
        # Its words are a patient's, so this cache goes with the page.
        self.base_form = cache(base_form)
        self.typos: set[str] = set()
        self._stems: dict[str, tuple[str, ...]] = {}
        known = dictionary.hashes.get
        hashes = [self._learn(word) if (found := known(word)) is None else found for word in tokens.words]
        by_token = np.array(hashes, dtype=np.uint64)[tokens.ids]
        self.content = np.flatnonzero(by_token)
        self.is_known = (tokens.is_word & (by_token != _UNKNOWN))[self.content]
        self.sums = np.cumsum(np.append(np.uint64(0), by_token[self.content]))
        # By token.
        self.words: list[str] = np.array(tokens.words, dtype=object)[tokens.ids].tolist()

    def _learn(self, word: str) -> int:
        """The hash of a word that the ontology does not spell so."""
        dictionary = self.dictionary
        is_respelt = "ae" in word or "oe" in word or not word.isascii()
        if self.mends_typos or is_respelt or word[:BEGINNING] in dictionary.beginnings:
            stems = stems_of(word)
            if dictionary.known_stems.issuperset(stems):
                self._stems[word] = stems
                return bag_hash(stems)
        if self.mends_typos:
            progress.check()
            if right := mended(word, dictionary):
                self.typos.add(word)
                self._stems[word] = dictionary.stems[right]
                return dictionary.hashes[right]
        return _UNKNOWN

    def stems_of(self, word: str) -> tuple[str, ...]:
        return self.dictionary.stems.get(word) or self._stems.get(word) or stems_of(word)

    def is_cut_off(self, last: int) -> bool:
        """Whether the last word belongs to the next, as in "absence of retinal hamartomas"."""
        word = self.words[last]
        if self.ends_phrase(last) or self.words[last + 1] in FILLERS or word in NORMAL:
            return False
        return word.endswith(_RELATIONAL_ENDINGS)

    def ends_phrase(self, token: int) -> bool:
        return not self.tokens.is_word[token + 1] or self.words[token + 1] in _PHRASE_ENDS

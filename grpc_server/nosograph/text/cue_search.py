"""Finds the cues in texts."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from nosograph.text.cues import CLASSES, COURSE, CUES, SKIPPED, Cue
from nosograph.text.hashes import MASK, HashTable, word_hash
from nosograph.text.subjects import subjects
from nosograph.text.tokens import Tokens, following, latest, previous

LONGEST_LABEL = 4
_MULTIPLIER = 0x9E3779B97F4A7C15
# Codes of the words that cues pass over, and of those that are in none.
_SKIPPED, _FOREIGN = 0, 1
_CODES = {word: word_hash(word) for pattern in CUES for word in pattern}
_CODES |= {word: word_hash(name) for name, words in CLASSES.items() for word in words.split()}
_CODES |= {str(number): word_hash("N") for number in range(1, 300)}
_CODES |= {str(year): word_hash("YEAR") for year in range(1900, 2100)}
_CODES |= dict.fromkeys(SKIPPED, _SKIPPED)


def _key(pattern: tuple[str, ...]) -> int:
    key = 0
    for word in pattern:
        key = (key * _MULTIPLIER + _CODES[word]) & MASK
    return key


def by_kind(value: Callable[[Cue], object]) -> np.ndarray:
    """A cue's kind is its place in CUES."""
    return np.array([value(cue) for cue in CUES.values()])


IS_HEADING = by_kind(lambda cue: cue.section is not None)
_TABLE = HashTable([_key(pattern) for pattern in CUES])
_LONGEST = max(map(len, CUES))
_ONLY_CLOSES = by_kind(lambda cue: cue.closing and not cue.forward)
_IS_COURSE = by_kind(lambda cue: COURSE in cue.forward)
_SUBJECT = by_kind(lambda cue: cue.subject)


def _names_of_relatives(tokens: Tokens, codes: np.ndarray) -> np.ndarray:
    """The ", Anna" of "his sister, Anna, has", which cues pass over."""
    is_name = (codes == _FOREIGN) & tokens.capital & ~tokens.all_capitals
    is_comma, is_after = tokens.among(","), previous(codes == _CODES["KIN"])
    commas = is_after & is_comma & following(is_name & following(is_comma))
    found: np.ndarray = is_after & is_name & following(codes != _FOREIGN) | commas | previous(commas)
    return found


class FoundCues:
    """In order. The first and the last are blanks that stand for none.

    `named` marks the tokens of names, such as "absence of speech", that are no cue for other mentions.
    """

    def __init__(self, tokens: Tokens, named: np.ndarray | None) -> None:
        self._tokens = tokens
        # A label is the capitalised start of a few words before a colon.
        colons = np.flatnonzero(tokens.among(":"))
        starts = latest(tokens.capital | ~tokens.is_word)[colons - 1]
        self.is_label = np.zeros(len(tokens), dtype=bool)
        self.is_label[starts[tokens.capital[starts] & (colons - starts <= LONGEST_LABEL)]] = True
        # By token, whether a phrase ends with it.
        self.closes = following(~tokens.is_word | self.is_label | tokens.among({"and", "but"}))
        is_question = tokens.among("?")
        self.closes |= is_question & tokens.touches & ~previous(is_question) & ~following(tokens.touches)

        firsts, lasts, kinds = self._longest()
        # A cue within a longer one is none.
        counts = lasts > np.maximum.accumulate(np.append(0, lasts))[:-1]
        if named is not None:
            is_heading = IS_HEADING[kinds] & following(tokens.among(":"))[lasts]
            counts &= ~(named[firsts] & named[lasts]) | _IS_COURSE[kinds] | is_heading
        end = len(tokens) - 1
        self.firsts, self.lasts = np.r_[0, firsts[counts], end], np.r_[0, lasts[counts], end]
        self.kinds = np.r_[0, kinds[counts], 0]

    @cached_property
    def _subjects(self) -> np.ndarray:
        return subjects(self._tokens)

    def _longest(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The first token, last token and kind of the longest cue that starts at each token."""
        tokens = self._tokens
        codes = np.array([_CODES.get(word, _FOREIGN) for word in tokens.words], dtype=np.uint64)[tokens.ids]
        kept = np.flatnonzero((codes != _SKIPPED) & ~_names_of_relatives(tokens, codes))
        codes = np.append(codes[kept], np.uint64(_FOREIGN))
        starts = np.flatnonzero(codes != _FOREIGN)
        keys = np.zeros(len(starts), dtype=np.uint64)
        lengths, kinds = np.zeros(len(kept), dtype=np.intp), np.zeros(len(kept), dtype=np.intp)
        for length in range(1, _LONGEST + 1):
            keys = keys * np.uint64(_MULTIPLIER) + codes[starts + length - 1]
            at, kind = _TABLE.find(keys)
            lasts = kept[starts[at] + length - 1]
            fits = ~_ONLY_CLOSES[kind] | self.closes[lasts]
            if _SUBJECT[kind].any():
                fits &= _SUBJECT[kind] <= self._subjects[lasts]
            lengths[starts[at[fits]]], kinds[starts[at[fits]]] = length, kind[fits]
            goes_on = codes[starts + length] != _FOREIGN
            starts, keys = starts[goes_on], keys[goes_on]
        starts = np.flatnonzero(lengths)
        return kept[starts], kept[starts + lengths[starts] - 1], kinds[starts]

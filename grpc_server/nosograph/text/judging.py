"""Whether, when and whose each mention is: ConText (Harkema et al., 2009), for all mentions at once."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nosograph.text import cues
from nosograph.text.cues import ASSERTION, COURSE, CUES, EXPERIENCER, VALUES
from nosograph.text.hashes import MASK, HashTable, word_hash
from nosograph.text.tokens import Tokens

LONGEST_LABEL = 4
_MULTIPLIER = 0x9E3779B97F4A7C15
_NONE = -1
_PATTERNS = list(CUES)
_CODES = {word: word_hash(word) for pattern in _PATTERNS for word in pattern}
_CODES |= {word: word_hash(name) for name, words in cues.CLASSES.items() for word in words.split()}
_CODES |= {str(number): word_hash("N") for number in range(100)}
_CODES |= {str(year): word_hash("YEAR") for year in range(1900, 2100)}
_CODES |= dict.fromkeys(cues.SKIPPED, 0)


def _key(pattern: tuple[str, ...]) -> int:
    key = 0
    for word in pattern:
        key = (key * _MULTIPLIER + _CODES[word]) & MASK
    return key


def _effects(direction: str, aspect: str) -> tuple[np.ndarray, np.ndarray]:
    """By cue, the number of its value or _NONE, and its reach."""
    effects = [getattr(cue, direction).get(aspect) for cue in CUES.values()]
    values, reaches = np.array([(VALUES[aspect].index(e[0]), e[1]) if e else (_NONE, 0) for e in effects]).T
    return values, reaches


_TABLE = HashTable([_key(pattern) for pattern in _PATTERNS])
_LONGEST = max(map(len, _PATTERNS))
_FORWARD = {aspect: _effects("forward", aspect) for aspect in VALUES}
_BACKWARD = {aspect: _effects("backward", aspect) for aspect in VALUES}
_STARTS_ANEW = {
    aspect: (values > 0) | (reaches > cues.NEAR) for aspect, (values, reaches) in _FORWARD.items()
}
_SECTION = {
    aspect: np.array([values.index((cue.section or {}).get(aspect, values[0])) for cue in CUES.values()])
    for aspect, values in VALUES.items()
}
_IS_HEADING = np.array([cue.section is not None for cue in CUES.values()])
_IS_CLOSING = np.array([cue.closing for cue in CUES.values()])
_ONLY_CLOSES = np.array([cue.closing and not cue.forward for cue in CUES.values()])


@dataclass
class Judgements:
    """By mention: the value of each aspect, and the words that decided."""

    values: dict[str, list[Any]]
    cues: list[str | None]


def judge(
    tokens: Tokens, firsts: np.ndarray, lasts: np.ndarray, named: np.ndarray | None = None
) -> Judgements:
    """`named` marks the tokens of names, such as "absence of speech", that are no cue for other mentions."""
    found = _Cues(tokens, named)
    values = {}
    deciding = np.full(len(firsts), _NONE)
    for aspect in reversed(VALUES):
        value, cue = found.decide(aspect, firsts, lasts)
        values[aspect] = np.array(VALUES[aspect], dtype=object)[value].tolist()
        deciding = np.where(value > 0, cue, deciding)
    quotes: list[str | None] = [None] * len(firsts)
    cued = np.flatnonzero(deciding != _NONE)
    starts, ends = tokens.starts[found.firsts[deciding[cued]]], tokens.ends[found.lasts[deciding[cued]]]
    for at, start, end in zip(cued.tolist(), starts.tolist(), ends.tolist(), strict=True):
        quotes[at] = tokens.text[start:end].lstrip(":-, ") or tokens.text[start:end]
    return Judgements(values, quotes)


class _Cues:
    """The cues of some texts, in order. The first and the last are blanks that stand for none."""

    def __init__(self, tokens: Tokens, named: np.ndarray | None) -> None:
        self._tokens = tokens
        is_colon, is_semicolon = tokens.among(":"), tokens.among(";")
        self._commas = np.cumsum(tokens.among(","))
        self._lists = np.cumsum(tokens.among({"and", "or", "nor"}))
        self._ands = np.cumsum(tokens.among({"and"}))
        self._brackets = np.cumsum(tokens.among("(").astype(np.intp) - tokens.among(")"))
        # A label is the capitalised start of a few words before a colon.
        colons, positions = np.flatnonzero(is_colon), np.arange(len(tokens))
        label_starts = np.maximum.accumulate(np.where(tokens.capital | ~tokens.is_word, positions, 0))[
            colons - 1
        ]
        is_label = np.zeros(len(tokens), dtype=bool)
        is_label[label_starts[tokens.capital[label_starts] & (colons - label_starts <= LONGEST_LABEL)]] = True
        self._closes = np.roll(~tokens.is_word | is_label | tokens.among({"and", "but"}), -1)

        self.firsts, self.lasts, self._kinds = self._find(named)
        in_cue = tokens.within(self.firsts[1:-1], self.lasts[1:-1])
        introduces = np.roll(in_cue | tokens.among({"following", "symptoms", "of", "include"}), 1) | in_cue
        # The items of a list go on from the colon that opens it.
        opens_list = is_colon & np.roll(tokens.is_bullet, -2)
        closes_list = tokens.starts_line & ~tokens.is_bullet
        self._opener = np.maximum.accumulate(np.where(opens_list | closes_list, positions, 0))
        self._is_item = opens_list[self._opener]
        ends = tokens.is_stop | is_colon & ~introduces & ~opens_list | tokens.among("?") & ~in_cue
        self._sentences = np.cumsum(ends)
        self._clauses = np.cumsum(ends | is_semicolon)

        starts_sentence = np.roll(tokens.is_stop, 1)
        stands_alone = tokens.starts_line[self.firsts] & np.roll(tokens.ends_line, -1)[self.lasts]
        is_set_off = (starts_sentence | tokens.capital)[self.firsts] & np.roll(is_colon, -1)[self.lasts]
        self._headings = np.flatnonzero(_IS_HEADING[self._kinds] & (stands_alone | is_set_off))
        # A section also ends at a heading that is not listed, and at a blank line once it has begun.
        after_heading = np.zeros(len(tokens) + 3, dtype=bool)
        after_heading[self.lasts[self._headings, None] + np.arange(1, 4)] = True
        section_ends = tokens.is_edge | ~after_heading[:-3] & (
            tokens.is_blank_line
            | is_label & tokens.all_capitals & ~in_cue & (tokens.ends - tokens.starts > 4)
        )
        self._sections = np.cumsum(section_ends)
        # A list of denials ends sooner: at any label, or with its sentence.
        self._denials = np.cumsum(section_ends | is_label | tokens.is_stop & ~tokens.ends_line)

    def _find(self, named: np.ndarray | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        tokens = self._tokens
        codes = np.array([_CODES.get(word, 1) for word in tokens.words], dtype=np.uint64)[tokens.ids]
        kept = np.flatnonzero(codes)
        codes = np.append(codes[kept], np.uint64(1))
        starts = np.flatnonzero(codes != 1)
        keys = np.zeros(len(starts), dtype=np.uint64)
        lengths, kinds = np.zeros(len(kept), dtype=np.intp), np.zeros(len(kept), dtype=np.intp)
        for length in range(1, _LONGEST + 1):
            keys = keys * np.uint64(_MULTIPLIER) + codes[starts + length - 1]
            at, kind = _TABLE.find(keys)
            fits = ~_ONLY_CLOSES[kind] | self._closes[kept[starts[at] + length - 1]]
            lengths[starts[at[fits]]], kinds[starts[at[fits]]] = length, kind[fits]
            goes_on = codes[starts + length] != 1
            starts, keys = starts[goes_on], keys[goes_on]
        starts = np.flatnonzero(lengths)
        firsts, lasts, kinds = kept[starts], kept[starts + lengths[starts] - 1], kinds[starts]
        # A cue within a longer one is none.
        outer = lasts > np.maximum.accumulate(np.append(0, lasts))[:-1]
        if named is not None:
            is_heading = _IS_HEADING[kinds] & tokens.among(":")[lasts + 1]
            outer &= ~(named[firsts] & named[lasts]) | (_FORWARD[COURSE][0][kinds] > 0) | is_heading
        end = len(tokens) - 1
        return np.r_[0, firsts[outer], end], np.r_[0, lasts[outer], end], np.r_[0, kinds[outer], 0]

    def decide(self, aspect: str, firsts: np.ndarray, lasts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The number of each mention's value, and its cue: the nearer one of its sentence, or its heading."""
        value, cue = self._heading(aspect, firsts)
        if self._is_item[firsts].any():
            openers = self._opener[firsts]
            opened, opening_cue, _ = self._before(aspect, openers, openers)
            wins = self._is_item[firsts] & (opened > 0)
            value, cue = np.where(wins, opened, value), np.where(wins, opening_cue, cue)
        before, before_cue, distance = self._before(aspect, firsts, lasts)
        after, after_cue, after_distance = self._after(aspect, lasts)
        # The end of another cue's reach does not end a section, unless that is a list of denials.
        wins = before >= (0 if aspect == ASSERTION else 1)
        value, cue = np.where(wins, before, value), np.where(wins, before_cue, cue)
        wins = (after != _NONE) & ((before <= 0) | (after_distance < distance))
        return np.where(wins, after, value), np.where(wins, after_cue, cue)

    def _heading(self, aspect: str, firsts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        headings = np.append(0, self._headings)
        cue = headings[np.searchsorted(self.lasts[headings], firsts) - 1]
        sections = self._denials if aspect == ASSERTION else self._sections
        holds = (cue > 0) & (sections[self.lasts[cue]] == sections[firsts])
        return np.where(holds, _SECTION[aspect][self._kinds[cue]], 0), cue

    def _before(
        self, aspect: str, firsts: np.ndarray, lasts: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        values, reaches = (each[self._kinds] for each in _FORWARD[aspect])
        is_active = (values != _NONE) & ~(_IS_CLOSING[self._kinds] & self._closes[self.lasts])
        is_active[[0, -1]] = False
        parts = self._clauses if aspect in (ASSERTION, COURSE) else self._sentences
        value, cue = np.full(len(firsts), _NONE), np.zeros(len(firsts), dtype=np.intp)
        # A cue of short reach does not cut off one of long reach: "no fever, absent pulses or rash".
        for group in (is_active & (reaches > cues.NEAR), is_active):
            active = np.append(0, np.flatnonzero(group))
            # "Chronic" counts within the mention too.
            nearest = active[np.searchsorted(self.lasts[active], lasts if aspect == COURSE else firsts) - 1]
            end, reach = self.lasts[nearest], reaches[nearest]
            holds = (
                (nearest > 0)
                & (parts[end] == parts[firsts])
                & (self._brackets[end] <= self._brackets[firsts])
            )
            is_near = (reach > cues.NEAR) | (self._commas[end] == self._commas[firsts]) & (
                self._ands[end] == self._ands[firsts]
            )
            is_near &= (reach > cues.NEAR) | (values[nearest] > 0) | (self._lists[end] == self._lists[firsts])
            holds &= (firsts - end - 1 <= reach) & is_near
            value, cue = np.where(holds, values[nearest], value), np.where(holds, nearest, cue)
        return value, cue, firsts - self.lasts[cue]

    def _after(self, aspect: str, lasts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        values, reaches = (each[self._kinds] for each in _BACKWARD[aspect])
        is_active = (values != _NONE) & (~_IS_CLOSING[self._kinds] | self._closes[self.lasts])
        # It reaches back over no cue that starts something new.
        is_barrier = _STARTS_ANEW[ASSERTION][self._kinds] | _STARTS_ANEW[aspect][self._kinds]
        active = np.append(np.flatnonzero((is_active | is_barrier)[1:-1]) + 1, len(self._kinds) - 1)
        cue = active[np.minimum(np.searchsorted(self.firsts[active], lasts, "right"), len(active) - 1)]
        start, reach = self.firsts[cue], reaches[cue]
        # It crosses a comma only at the end of a list: "fever, cough and rash were absent".
        before = np.maximum(start - 1, 0)
        is_listed = (reach > cues.NEAR) & (self._lists[before] > self._lists[lasts]) & (aspect != EXPERIENCER)
        holds = (
            is_active[cue] & (cue < len(self._kinds) - 1) & (self._clauses[before] == self._clauses[lasts])
        )
        holds &= (start - lasts - 1 <= reach) & ((self._commas[before] == self._commas[lasts]) | is_listed)
        return np.where(holds, values[cue], _NONE), cue, start - lasts

"""The words and punctuation of many texts, as arrays."""

import unicodedata
from collections import defaultdict
from collections.abc import Container, Sequence
from functools import cache
from itertools import count

import numpy as np


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Every end of a sentence, line or text becomes this token.
STOP = "."
# The capitals of "hepatitis A" and "protein S", which are no article and no possessive.
LETTERS = ("A", "S")
# The boxes of a form, which the signs of "+cough, -fever" become too.
TICKED, UNTICKED = "\u2611", "\u2610"
_LINE = "\x01"
_MARKS = ".,;:?()/-+" + TICKED + UNTICKED + _LINE
_SAME_MARK = {
    **dict(zip("![]{}=|", ".()():;", strict=True)),
    **dict.fromkeys("*\u2022\u2010\u2011\u2013\u2014\u2212", "-"),
    **dict.fromkeys("\u2612\u2713\u2714", TICKED),
    **dict.fromkeys("\n\x0b\x0c\x85\u2028\u2029", _LINE),
    _LINE: " ",
}
_LAST_CHARACTER = 0xFFFF
_ABBREVIATED = word_set("dr mr mrs vs approx e g i st pt hx fam prof neg pos susp")
_UNFINISHED = word_set(", : / and or nor of no not for with without the a any to in denies denied")
# A shorter line was ended by its writer, and not by wrapping.
WRAPPED_LINE = 45


@cache
def _characters() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By code point: the plain character, whether that is a mark, and whether the original is a capital."""

    def fold(character: str) -> str:
        if character in _SAME_MARK or character in _MARKS:
            return _SAME_MARK.get(character, character)
        if character.isalnum():
            return unicodedata.normalize("NFD", character.lower())[0]
        return character if "\u0300" <= character <= "\u036f" else " "

    originals = list(map(chr, range(_LAST_CHARACTER + 1)))
    folded = _code_points("".join(map(fold, originals)))
    return folded, np.isin(folded, _code_points(_MARKS)), np.array([each.isupper() for each in originals])


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)


class Tokens:
    """Each array has an entry for each token. A STOP stands before and after every text."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.text = STOP + STOP.join(texts) + STOP
        self.text_starts = np.cumsum([1, *(len(text) + 1 for text in texts)])
        folded, marks, capitals = _characters()
        codes = np.minimum(_code_points(self.text), _LAST_CHARACTER).astype(np.intp)
        plain, is_mark = folded[codes], marks[codes]
        is_letter = (plain != ord(" ")) & ~is_mark
        joined = is_letter[1:] & is_letter[:-1]
        is_token = is_letter | is_mark
        starts = np.flatnonzero(is_token & np.append(True, ~joined))
        ends = np.flatnonzero(is_token & np.append(~joined, True)) + 1
        spaced = plain.tobytes().decode("utf-32-le")
        for mark in _MARKS:
            spaced = spaced.replace(mark, f" {mark} ")
        self._numbers: dict[str, int] = defaultdict(count().__next__)
        special = (STOP, _LINE, "-", "+", ",", TICKED, UNTICKED)
        stop, line, dash, plus, comma, ticked, unticked = map(self._numbers.__getitem__, special)
        letters = [self._numbers[each] for each in LETTERS]
        self.ids = ids = np.fromiter(map(self._numbers.__getitem__, spaced.split()), np.intp, len(starts))
        # The distinct words, which `ids` point into.
        self.words = list(self._numbers)

        capital = capitals[codes[starts]]
        is_edge = np.zeros(len(ids), dtype=bool)
        is_edge[np.searchsorted(starts, self.text_starts - 1)] = True
        is_line, is_dash = ids == line, ids == dash
        touches = starts == np.roll(ends, 1)
        is_word = is_letter[starts]
        is_digit = (plain[starts] >= ord("0")) & (plain[starts] <= ord("9"))
        within_word = touches & np.roll(is_word, 1) & np.roll(touches & is_word, -1)
        dropped = is_dash & within_word
        inner_point = within_word & np.roll(is_digit, -1) | np.roll(self.among(_ABBREVIATED), 1)
        # "C. difficile"
        inner_point |= np.roll(capital & (ends - starts == 1), 1) & np.roll(
            is_word & ~capital & ~is_digit, -1
        )
        dropped |= (ids == stop) & inner_point & ~is_edge

        lines = np.flatnonzero(is_line | is_edge)
        is_short = np.zeros(len(ids), dtype=bool)
        is_short[lines] = np.diff(starts[lines], prepend=0) < WRAPPED_LINE
        is_item = np.roll(is_dash | is_line | is_digit & np.roll(~is_word, -1), -1) | np.roll(is_line, 1)
        is_finished = ~np.roll(self.among(_UNFINISHED), 1) & (is_short | np.roll(capital, -1))
        dropped |= is_line & ~is_item & ~is_finished
        is_label = capital & np.roll(is_word, 1) & (codes[starts - 1] == ord(" "))
        for letter, number in zip(LETTERS, letters, strict=True):
            places = np.flatnonzero(is_label & self.among({letter.lower()}))
            ids[places[codes[ends[places]] != ord("/")]] = number
        ids[is_line] = stop
        is_bullet = np.roll(is_line | is_edge, 1) & (is_dash | is_digit & np.roll(~is_word, -1))

        # A dash is a sign only on a line that shows signs to be in use.
        dashes = np.flatnonzero(is_dash | (ids == plus))
        signs = dashes[touches[dashes + 1] & is_word[dashes + 1] & ~is_digit[dashes + 1]]
        signs = signs[~(touches[signs] & is_word[signs - 1])]
        line_of = np.searchsorted(lines, signs)
        is_listed = np.isin(line_of, line_of[is_dash[signs] & (ids[signs - 1] == comma)])
        is_beside_plus = np.isin(line_of, line_of[~is_dash[signs]]) & ~is_bullet[signs]
        ids[signs[is_dash[signs] & (is_listed | is_beside_plus)]] = unticked
        ids[signs[~is_dash[signs]]] = ticked

        kept = np.flatnonzero(~dropped)
        self.ids, self.starts, self.ends = ids[kept], starts[kept], ends[kept]
        self.is_word, self.capital = is_word[kept], capital[kept]
        self.all_capitals = self.capital & capitals[codes[self.ends - 1]]
        self.is_stop = self.ids == stop
        self.is_edge = is_edge[kept]
        self.ends_line = (is_line | is_edge)[kept]
        self.starts_line = np.roll(is_line | is_edge, 1)[kept]
        self.is_bullet = is_bullet[kept]
        self.is_blank_line = (is_line & np.roll(is_line, 1))[kept]
        self.text_index = np.cumsum(self.is_edge) - 1

    def __len__(self) -> int:
        return len(self.ids)

    def among(self, words: Container[str]) -> np.ndarray:
        found: np.ndarray = np.fromiter(map(words.__contains__, self.words), bool, len(self.words))[self.ids]
        return found

    def quote(self, first: int, last: int) -> str:
        return self.text[self.starts[first] : self.ends[last]]

    def plain(self, first: int, last: int) -> list[str]:
        return [self.words[each] for each in self.ids[first : last + 1].tolist()]

    def covering(self, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first and last tokens of spans of `text`."""
        return np.searchsorted(self.ends, starts, "right"), np.searchsorted(self.starts, ends) - 1

    def within(self, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
        """Whether each token lies in one of the spans."""
        size = len(self) + 1
        steps = np.bincount(firsts, minlength=size) - np.bincount(lasts + 1, minlength=size)
        return np.cumsum(steps[:-1]) > 0

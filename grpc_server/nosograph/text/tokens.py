"""The words and punctuation of many texts, as arrays."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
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
    **dict(zip("![]{}=|", ".()()::", strict=True)),
    **dict.fromkeys("*\u2022\u2010\u2011\u2013\u2014\u2212", "-"),
    **dict.fromkeys("\u2612\u2713\u2714", TICKED),
    **dict.fromkeys("\n\x0b\x0c\x85\u2028\u2029", _LINE),
    _LINE: " ",
    # The "none" of German charts, typed as the empty set or as a letter.
    **dict.fromkeys("\u2205\u00d8", UNTICKED),
}
_LAST_CHARACTER = 0xFFFF
# The point after a title never ends a sentence. After the others it does before a capitalised word.
_TITLES = word_set("dr mr mrs prof st vs fam e")
_ABBREVIATED = word_set("approx g i pt hx neg pos susp")
_UNFINISHED = word_set(", : / and or nor of not for with without the a any to in denies denied")
# A shorter line was ended by its writer, and not by wrapping.
WRAPPED_LINE = 45
# In words, a finding between two minus signs.
LONGEST_SIGNED = 2
_BY_TOKEN = word_set(
    """ids starts ends is_word is_number capital all_capitals touches is_edge ends_line starts_line
    is_blank_line is_bullet"""
)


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


def previous(values: np.ndarray) -> np.ndarray:
    """For each token, the value of the one before it."""
    return np.concatenate((values[-1:], values[:-1]))


def following(values: np.ndarray) -> np.ndarray:
    return np.concatenate((values[1:], values[:1]))


def latest(flags: np.ndarray) -> np.ndarray:
    """For each token, the last one up to it that is flagged, or 0."""
    return np.maximum.accumulate(np.where(flags, np.arange(len(flags)), 0))


class Tokens:
    """Each array has an entry for each token. A STOP stands before and after every text."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.text = STOP + STOP.join(texts) + STOP
        self.text_starts = np.cumsum([1, *(len(text) + 1 for text in texts)])
        self._split()
        is_line = self._is(_LINE)
        self.ends_line = is_line | self.is_edge
        self.starts_line = previous(self.ends_line)
        self.is_blank_line = is_line & previous(is_line)
        is_marker = self._is("-") | self.is_number & following(~self.is_word)
        self.is_bullet = self.starts_line & is_marker
        kept = np.flatnonzero(~(self._inner_marks() | is_line & self._wraps(is_line, is_marker)))
        self._mark_letters()
        self._mark_signs()
        self.ids[is_line] = self._numbers[STOP]
        for name in _BY_TOKEN:
            setattr(self, name, getattr(self, name)[kept])
        self.is_stop = self._is(STOP)
        self.text_index = np.cumsum(self.is_edge) - 1

    def _split(self) -> None:
        folded, marks, capitals = _characters()
        codes = np.minimum(_code_points(self.text), _LAST_CHARACTER).astype(np.intp)
        plain, is_mark = folded[codes], marks[codes]
        is_letter = (plain != ord(" ")) & ~is_mark
        joined = is_letter[1:] & is_letter[:-1]
        is_token = is_letter | is_mark
        self.starts = starts = np.flatnonzero(is_token & np.append(True, ~joined))
        self.ends = np.flatnonzero(is_token & np.append(~joined, True)) + 1
        spaced = plain.tobytes().decode("utf-32-le")
        for mark in _MARKS:
            spaced = spaced.replace(mark, f" {mark} ")
        special = {word: number for number, word in enumerate((*_MARKS, *LETTERS))}
        self._numbers = defaultdict(count(len(special)).__next__, special)
        self.ids = np.fromiter(map(self._numbers.__getitem__, spaced.split()), np.intp, len(starts))
        # The distinct words, which `ids` point into.
        self.words = list(self._numbers)
        self.is_word, self.capital = is_letter[starts], capitals[codes[starts]]
        self.all_capitals = self.capital & capitals[codes[self.ends - 1]]
        self.is_number = (plain[starts] >= ord("0")) & (plain[starts] <= ord("9"))
        # Whether no space stands before it.
        self.touches = starts == previous(self.ends)
        self.is_edge = np.zeros(len(starts), dtype=bool)
        self.is_edge[np.searchsorted(starts, self.text_starts - 1)] = True

    def _is(self, mark: str) -> np.ndarray:
        found: np.ndarray = self.ids == self._numbers[mark]
        return found

    def _inner_marks(self) -> np.ndarray:
        """Hyphens, and the points that end no sentence: "38.5", "Dr. Lee", "C. difficile"."""
        within_word = self.touches & previous(self.is_word) & following(self.touches & self.is_word)
        is_initial = self.capital & (self.ends - self.starts == 1)
        is_inner = (
            within_word & following(self.is_number)
            | previous(self.among(_TITLES))
            | previous(self.among(_ABBREVIATED)) & ~following(self.capital & ~self.all_capitals)
            | previous(is_initial) & following(self.is_word & ~self.capital & ~self.is_number)
        )
        marks: np.ndarray = self._is("-") & within_word | self._is(STOP) & is_inner & ~self.is_edge
        return marks

    def _wraps(self, is_line: np.ndarray, is_marker: np.ndarray) -> np.ndarray:
        """Whether a line break here would stand in the middle of a sentence."""
        lines = np.flatnonzero(self.ends_line)
        is_short = np.zeros(len(self), dtype=bool)
        is_short[lines] = np.diff(self.starts[lines], prepend=0) < WRAPPED_LINE
        # On a short line, or after a mark, "no" is the answer of a form.
        is_denial = previous(self.among({"no"}) & previous(self.is_word)) & ~is_short
        # Where all is in capitals, one marks no new sentence.
        is_shouted = previous(self.all_capitals & previous(self.all_capitals)) & following(self.all_capitals)
        starts_anew = following(self.capital) & ~(is_shouted & following(following(self.all_capitals)))
        is_finished = ~(previous(self.among(_UNFINISHED)) | is_denial) & (is_short | starts_anew)
        wraps: np.ndarray = ~(is_finished | following(is_marker | is_line) | previous(is_line))
        return wraps

    def _mark_letters(self) -> None:
        is_letter = self.capital & previous(self.is_word) & ~following(self._is("/") & self.touches)
        for letter in LETTERS:
            places = np.flatnonzero(is_letter & self.among({letter.lower()})).tolist()
            self.ids[[at for at in places if self.text[self.starts[at] - 1] == " "]] = self._numbers[letter]

    def _mark_signs(self) -> None:
        """A dash is a sign only on a line that shows signs to be in use. That of "-ve" is read as a cue."""
        is_dash = self._is("-")
        is_sign = (is_dash | self._is("+")) & ~(self.touches & previous(self.is_word))
        signs = np.flatnonzero(
            is_sign & following(self.touches & self.is_word & ~self.is_number & ~self.among({"ve"}))
        )
        is_minus, line_of = is_dash[signs], np.searchsorted(np.flatnonzero(self.ends_line), signs)
        is_listed = np.isin(line_of, line_of[is_minus & self._is(",")[signs - 1]])
        is_beside_plus = np.isin(line_of, line_of[~is_minus]) & ~self.is_bullet[signs]
        # "-fever -chills" may be signs, or bullets run into one line.
        minuses = signs[is_minus]
        pairs = minuses[1:][np.diff(minuses) <= LONGEST_SIGNED + 1]
        is_run = np.isin(line_of, line_of[np.isin(signs, pairs[self.is_word[pairs - 1]])])
        self.ids[signs[is_minus & is_run]] = self._numbers["?"]
        self.ids[signs[is_minus & (is_listed | is_beside_plus)]] = self._numbers[UNTICKED]
        self.ids[signs[~is_minus]] = self._numbers[TICKED]

    def __len__(self) -> int:
        return len(self.ids)

    def among(self, words: Iterable[str]) -> np.ndarray:
        is_listed = np.zeros(len(self.words), dtype=bool)
        is_listed[[self._numbers[word] for word in words if word in self._numbers]] = True
        return is_listed.take(self.ids)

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

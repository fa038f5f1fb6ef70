"""Names that other words interrupt: "short, broad thumbs and toes", "bifid right thumb"."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from nosograph import progress
from nosograph.mapping.decision import lexicon
from nosograph.text.matching import best_match
from nosograph.text.page import Match, Page, ends_of
from nosograph.text.tokens import following, word_set
from nosograph.text.word_forms import COORDINATORS

LONGEST_PART, LONGEST_GAP = 3, 6
INTERRUPTED = 0.9
MODIFIERS = word_set(lexicon.QUALIFIERS) | word_set(
    """mildly moderately severely persistently significantly bilaterally also still often diffusely
    significant marked slight diffuse small large sided entire whole all some several two three"""
)
_DENIALS = word_set("not never neither no")
# Between a part and what is said of it: "the liver was not found to be enlarged".
_LINKS = word_set("not never neither longer noted found felt seen observed look looks looked always now")
# These end a phrase of their own: "a rare disorder, bifid ribs".
_HEADS = word_set(
    """disorder disorders disease diseases condition abnormality abnormalities anomaly anomalies defect
    defects changes problems manifestations involvement malformation malformations morphology bleeding"""
)
# A gap with one of these joins clauses, and not words.
_CLAUSE_WORDS = word_set(
    """he she they it we no not without with but which who that there had has have to for by from showed
    shows revealed normal intact never neither warm soft supple clear equal regular pink moist mg absence
    than"""
)


def interrupted_names(page: Page, whole: Sequence[Match]) -> list[Match]:
    """Names in two parts. `whole` are the uninterrupted mentions.

    Of two on one span the fuller stays: "aortic and mitral valve disease" is no aortic disease.
    """
    found = list(_in_two_parts(page, whole))
    fullest: dict[tuple[int, int], int] = {}
    for match, size in found:
        fullest[match.first, match.last] = max(size, fullest.get((match.first, match.last), 0))
    return [match for match, size in found if size == fullest[match.first, match.last]]


def _in_two_parts(page: Page, whole: Sequence[Match]) -> Iterator[tuple[Match, int]]:
    """Each with the number of its words."""
    content, sums = page.content, page.sums
    gaps = _Gaps(page, whole)
    unusable = _counter(~gaps.is_usable)
    for size in range(1, LONGEST_GAP + 1):
        progress.check()
        opens, must_end = gaps.of_size(size)
        resumes = opens + size
        for left, right in product(range(1, LONGEST_PART + 1), repeat=2):
            starts, stops = np.maximum(opens - left, 0), np.minimum(resumes + right, len(content))
            fits = (unusable[opens] == unusable[starts]) & (unusable[stops] == unusable[resumes])
            fits &= ~gaps.continues[starts]
            keys = sums[opens] - sums[starts] + sums[stops] - sums[resumes]
            for at, key in zip(*page.dictionary.table.find(keys), strict=True):
                first, last = int(content[starts[at]]), int(content[stops[at] - 1])
                is_whole = fits[at] and (not must_end[at] or page.ends_phrase(last))
                if is_whole and (match := best_match(page, first, last, page.dictionary.entries[key])):
                    match.confidence *= INTERRUPTED
                    match.has_gap = True
                    # "The liver is not enlarged"
                    between = content[opens[at] : resumes[at]].tolist()
                    match.denial = next(
                        (each for each in between if page.words[each] in _DENIALS), match.denial
                    )
                    yield match, left + right


class _Gaps:
    """Where a name may be interrupted. Positions count the page's content."""

    def __init__(self, page: Page, whole: Sequence[Match]) -> None:
        tokens, content = page.tokens, page.content
        self._joins = tokens.among(COORDINATORS)[content]
        self._is_head = tokens.among(_HEADS)[content]
        self.is_usable = page.is_known & ~self._joins
        self._words = _counter(self.is_usable)
        is_link = tokens.among({"to"}) & following(tokens.among({"be", "moderate", "severe"}))
        is_link |= tokens.among({"no"}) & following(tokens.among({"longer"}))
        self._not_modifiers = _counter(~(tokens.among(MODIFIERS | _LINKS) | is_link)[content])
        is_clause = (tokens.among(_CLAUSE_WORDS) | tokens.is_number & following(tokens.is_number))[content]
        self._not_listed = _counter(~(page.is_known | self._joins) | is_clause)
        self._conjunctions = _counter(tokens.among({"and", "or"})[content])
        firsts, lasts = ends_of(whole)
        self._is_taken = tokens.within(firsts, lasts)[content]
        self.continues = tokens.within(firsts + 1, lasts)[content]
        self._begun, self._ended = (_counter(np.isin(content, each)) for each in (firsts, lasts))

    def of_size(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        """Where the gaps open, and whether what follows each must end its phrase."""
        opens = np.flatnonzero(self.is_usable[: -size - 1]) + 1
        resumes = opens + size

        def has_no(counter: np.ndarray) -> np.ndarray:
            none: np.ndarray = counter[resumes] == counter[opens]
            return none

        is_list = has_no(self._not_listed) & ~has_no(self._words)
        is_list &= self._conjunctions[resumes] - self._conjunctions[opens] <= 1
        left_dangles = is_list & self._joins[opens] & ~self._is_taken[opens - 1] & ~self._is_head[opens - 1]
        right_dangles = is_list & self._joins[resumes - 1] & ~self._is_taken[resumes]
        # "Chest and abdominal pain", "broad thumbs and toes", and both at once. Whole findings share nothing.
        shares_head = left_dangles & has_no(self._ended)
        shares_start = right_dangles & ~self._joins[opens] & has_no(self._begun)
        possible = shares_head | shares_start | left_dangles & right_dangles | has_no(self._not_modifiers)
        return opens[possible], self._joins[resumes[possible] - 1]


def _counter(flags: np.ndarray) -> np.ndarray:
    """How many are set before each position."""
    return np.append(0, np.cumsum(flags))

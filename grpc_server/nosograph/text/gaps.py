"""Names that other words interrupt: "short, broad thumbs and toes", "bifid right thumb"."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from nosograph.mapping.decision import lexicon
from nosograph.text.matching import Match, Page
from nosograph.text.word_forms import COORDINATORS

LONGEST_PART, LONGEST_GAP = 3, 6
INTERRUPTED = 0.9
MODIFIERS = frozenset(
    lexicon.QUALIFIERS.split()
    + """mildly moderately severely persistently significantly bilaterally also still often diffusely
    significant marked slight diffuse small large sided entire whole all some several two three""".split()
)
# A gap with one of these joins clauses, and not words.
_CLAUSE_WORDS = frozenset(
    """he she they it we no not without with but which who that there had has have to for by from showed
    shows revealed normal intact""".split()
)


def interrupted_names(page: Page, whole: Sequence[Match]) -> Iterator[Match]:
    """`whole` are the uninterrupted mentions."""
    tokens, content = page.tokens, page.content
    joins = tokens.among(COORDINATORS)[content]
    is_word = tokens.is_word[content] & ~joins
    not_usable = _counter(~(page.is_known & is_word))
    not_modifier = _counter(~tokens.among(MODIFIERS)[content])
    not_list = _counter(~(is_word | joins) | tokens.among(_CLAUSE_WORDS)[content])
    word_count = _counter(is_word)
    # Tokens that go on, or complete, a mention that began earlier; and those that begin one of their own.
    firsts, lasts = (np.array([getattr(m, end) for m in whole], dtype=np.intp) for end in ("first", "last"))
    continues = tokens.within(firsts + 1, lasts)
    is_taken = tokens.within(firsts, lasts)
    # How many mentions have begun, and ended, before each token.
    begun, ended = (np.cumsum(np.bincount(each + 1, minlength=len(tokens) + 1)) for each in (firsts, lasts))

    usable = np.flatnonzero(page.is_known & is_word)
    for gap in range(1, LONGEST_GAP + 1):
        ends = usable[usable + gap + LONGEST_PART + 1 < len(content)] + 1
        resumes = ends + gap
        is_list = (not_list[resumes] == not_list[ends]) & (word_count[resumes] > word_count[ends])
        # In a list of whole findings nothing is shared.
        shares_head = is_list & joins[ends] & ~is_taken[content[ends - 1]]
        shares_head &= ended[content[resumes]] == ended[content[ends]]
        shares_start = is_list & joins[resumes - 1] & ~is_taken[content[resumes]]
        shares_start &= (begun[content[resumes]] == begun[content[ends]]) | shares_head
        shares_start &= ~joins[ends] & (~is_taken | continues)[content[ends]] | shares_head
        is_modified = not_modifier[resumes] == not_modifier[ends]
        possible = shares_head | shares_start | is_modified
        ends, must_end = ends[possible], ~is_modified[possible] & joins[ends[possible] + gap - 1]
        for left, right in product(range(1, LONGEST_PART + 1), repeat=2):
            starts, resumes, stops = np.maximum(ends - left, 0), ends + gap, ends + gap + right
            sums = page.sums[ends] - page.sums[starts] + page.sums[stops] - page.sums[resumes]
            for at, key in zip(*page.dictionary.table.find(sums), strict=True):
                first, last = int(content[starts[at]]), int(content[stops[at] - 1])
                if not_usable[ends[at]] - not_usable[starts[at]] + not_usable[stops[at]] > not_usable[resumes[at]]:
                    continue
                if must_end[at] and not page.ends_phrase(last):
                    continue
                if not continues[first] and (match := page.match(first, last, key)):
                    match.confidence *= INTERRUPTED
                    match.has_gap = True
                    yield match


def _counter(flags: np.ndarray) -> np.ndarray:
    """How many are set before each position."""
    return np.append(0, np.cumsum(flags))

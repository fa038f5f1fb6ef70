"""What has no name of its own is still an abnormality of its part: "flattened nails", "the retina is damaged"."""

from collections.abc import Iterator, Sequence

import numpy as np

from nosograph import progress
from nosograph.mapping.decision import lexicon
from nosograph.text.hashes import word_hash
from nosograph.text.interchange import Interchange
from nosograph.text.page import Match, Page, ends_of
from nosograph.text.tokens import word_set
from nosograph.text.word_forms import ABNORMAL

LONGEST_PART = 4
BROADER = 0.7
# Shorter words for a change, such as "small" and "flat", describe healthy parts too.
SHORTEST_CHANGE = 7
_NEUTRAL = word_set(
    """increased increase increasing decreased decrease decreasing reduced reduction diminished elevated elevation
    multiple numerous persistent horizontal advanced prolonged triangular accessory missing absence delayed
    pronounced compression resorption dissection infectious inflammatory difficulty difficulties eosinophils
    infection infections infected curvature deviation persistence bleeding"""
)
_VAGUE = word_set(f"{lexicon.PARTS} color colored colour cell cells")
_HARM = word_set("lesion lesions damage damaged shaped sluggish immature congestion congested")


def abnormal_parts(page: Page, known: Sequence[Match], interchange: Interchange) -> Iterator[Match]:
    """A word for a change beside the name of a part, where neither is in a known mention."""
    tokens, content, sums, dictionary = page.tokens, page.content, page.sums, page.dictionary
    changes = _HARM | {
        word
        for word in set(tokens.words) - _NEUTRAL
        if len(word) >= SHORTEST_CHANGE and len(stems := page.stems_of(word)) == 1
        if stems[0] in interchange.changes
    }
    is_free = (tokens.is_word & ~tokens.within(*ends_of(known)))[content]
    abnormal = word_hash(ABNORMAL)
    for at in np.flatnonzero(tokens.among(changes)[content] & is_free).tolist():
        progress.check()
        parts = [
            part
            for size in range(LONGEST_PART, 0, -1)
            for part in ((at + 1, at + 1 + size), (at - size, at))
            if part[0] >= 0 and is_free[part[0] : part[1]].all()
        ]
        for start, stop in parts:
            first, last = int(content[min(at, start)]), int(content[max(at, stop - 1)])
            entries = dictionary.named(int(sums[stop]) - int(sums[start]) + abnormal)
            is_part = dictionary.named(int(sums[max(at + 1, stop)]) - int(sums[min(at, start)]) + abnormal)
            is_vague = stop - start == 1 and page.words[content[start]] in _VAGUE
            if entries and not (is_part or is_vague) and page.ends_phrase(last):
                yield Match(first, last, entries[0].concept, BROADER, is_broader=True)
                break

"""Names put together from a synonym and the words around it.

"Bilateral undescended testes" is no name, but "undescended testes" is cryptorchidism, and "bilateral
cryptorchidism" is one.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from nosograph import progress
from nosograph.text.hashes import MASK
from nosograph.text.page import Match, Page

MOST_WORDS_BEFORE, MOST_WORDS_AFTER = 2, 3
COMPOUNDED = 0.92


def compound_names(page: Page, names: Sequence[Match]) -> Iterator[Match]:
    dictionary, content = page.dictionary, page.content
    sums, is_known = page.sums.tolist(), page.is_known.tolist()
    taken = {(each.first, each.last) for each in names}
    for batch in progress.batches("Reading notes", [each for each in names if not each.denial], 1000):
        keys, places = [], []
        for name in batch:
            start, stop = np.searchsorted(content, (name.first, name.last + 1)).tolist()
            for before, after in product(range(MOST_WORDS_BEFORE + 1), range(MOST_WORDS_AFTER + 1)):
                if (before or after) and before < start and all(is_known[start - before : stop + after]):
                    around = sums[start] - sums[start - before] + sums[stop + after] - sums[stop]
                    for key in dictionary.keys_by_concept[name.concept]:
                        keys.append((key + around) & MASK)
                        places.append((name, start - before, stop + after - 1))
        for at, key in zip(*dictionary.table.find(np.array(keys, dtype=np.uint64)), strict=True):
            name, start, end = places[at]
            span, entry = (int(content[start]), int(content[end])), dictionary.entries[key][0]
            if span not in taken and name.concept in dictionary.ontology.ancestors(entry.concept):
                taken.add(span)
                yield Match(*span, entry.concept, COMPOUNDED * min(entry.weight, name.confidence))

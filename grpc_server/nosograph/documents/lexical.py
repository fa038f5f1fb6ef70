"""BM25 (Robertson and Zaragoza 2009) over the stems of words."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

from nosograph import progress
from nosograph.retrieval.trigrams import plain
from nosograph.text.tokens import word_set
from nosograph.text.word_forms import stems_of

SATURATION, LENGTH_WEIGHT = 1.2, 0.75
ASKING = word_set(
    """what which who whom when where why how do does did can could should would will i me my we you your it
    there this that these those to for from with by about and or any tell please information"""
)


def terms_of(text: str) -> list[str]:
    return [stem for word in plain(text).split() if word not in ASKING for stem in stems_of(word)]


class Vocabulary:
    def __init__(self, texts: Sequence[str]) -> None:
        self.columns: dict[str, int] = {}
        by_word: dict[str, list[int]] = {}
        rows = []
        for batch in progress.batches("Indexing words", texts, 1000):
            for words in (plain(text).split() for text in batch):
                for word in words:
                    if word not in by_word:
                        by_word[word] = [
                            self.columns.setdefault(each, len(self.columns)) for each in terms_of(word)
                        ]
                rows.append([column for word in words for column in by_word[word]])
        self.counts = incidence(rows, len(self.columns))


def incidence(rows: Sequence[Iterable[int]], width: int) -> sparse.csr_array:
    """[rows, width]: how often each row lists each column."""
    lists = list(map(list, rows))
    columns = np.fromiter((each for row in lists for each in row), np.int32)
    starts = np.cumsum([0, *map(len, lists)])
    matrix = sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(len(lists), width))
    matrix.sum_duplicates()
    return matrix


class Bm25:
    def __init__(self, counts: sparse.csr_array) -> None:
        """`counts` is [texts, terms]."""
        holders = np.bincount(counts.indices, minlength=counts.shape[1])
        self.rarity = np.log1p((counts.shape[0] - holders + 0.5) / (holders + 0.5))
        lengths = counts.sum(axis=1)
        damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * lengths / max(lengths.mean(), 1))
        weights = counts.copy()
        weights.data /= weights.data + np.repeat(damping, np.diff(weights.indptr))
        self.by_term = weights.T.tocsr()

    def scores(self, terms: Sequence[int]) -> np.ndarray:
        """From 0 to 1, which a text would reach if it repeated every term without end."""
        rarity = self.rarity[terms]
        scores: np.ndarray = (rarity / max(rarity.sum(), 1e-9)) @ self.by_term[terms]
        return scores

"""Which chunks and documents have which words, by their stems."""

import re
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from nosograph import progress
from nosograph.retrieval.trigrams import plain
from nosograph.text.tokens import word_set
from nosograph.text.word_forms import stems_of

SATURATION, LENGTH_WEIGHT = 1.2, 0.75
# So that "treatment" is "treated".
_MENT = re.compile(r"(?<=\w{5})ments?$")
_ASKING = word_set(
    """what which who whom when where why how do does did can could should would will i me my we you your it
    there this that these those to for from with by about and or any tell please information
    someone somebody person people often many much get if know need best usually say says according"""
)


def terms_of(text: str) -> list[str]:
    words = (_MENT.sub("", word) for word in plain(text).split() if word not in _ASKING)
    return [stem for word in words for stem in stems_of(word)]


def incidence(rows: Sequence[Sequence[int]], width: int) -> sparse.csr_array:
    """[rows, width]: how often each row lists each column."""
    columns = np.fromiter((each for row in rows for each in row), np.int32)
    starts = np.cumsum([0, *map(len, rows)])
    matrix = sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(len(rows), width))
    matrix.sum_duplicates()
    return matrix


class WordIndex:
    def __init__(self, texts: Sequence[str], document_of: np.ndarray) -> None:
        self._rows: dict[str, int] = {}
        by_word: dict[str, list[int]] = {}
        contents = []
        for batch in progress.batches("Indexing words", texts, 1000):
            for words in (plain(text).split() for text in batch):
                for word in (each for each in words if each not in by_word):
                    by_word[word] = [self._rows.setdefault(each, len(self._rows)) for each in terms_of(word)]
                contents.append([row for word in words for row in by_word[word]])
        # The last row is that of any term that no text has.
        counts = incidence(contents, len(self._rows) + 1)
        documents = int(document_of.max(initial=0)) + 1
        self._documents = (counts.T @ incidence(document_of[:, None].tolist(), documents)).tocsr()
        holders = np.diff(self._documents.indptr)
        self._rarity = np.log1p((documents - holders + 0.5) / (holders + 0.5))
        lengths = counts.sum(axis=1)
        damping = SATURATION * (
            1 - LENGTH_WEIGHT + LENGTH_WEIGHT * lengths * len(texts) / max(lengths.sum(), 1)
        )
        counts.data /= counts.data + np.repeat(damping, np.diff(counts.indptr))
        self._weights = counts.T.tocsr()

    def _row(self, term: str) -> int:
        return self._rows.get(term, len(self._rows))

    def rarity(self, term: str) -> float:
        return float(self._rarity[self._row(term)])

    def documents_with(self, term: str) -> np.ndarray:
        row, starts = self._row(term), self._documents.indptr
        documents: np.ndarray = self._documents.indices[starts[row] : starts[row + 1]]
        return documents

    def scores(self, terms: Sequence[str]) -> np.ndarray:
        """Each text's BM25 (Robertson and Zaragoza 2009), as a share of the most that it could be."""
        rows = np.array(list(map(self._row, terms)), dtype=np.intp)
        scores: np.ndarray = (self._rarity[rows] / max(self._rarity[rows].sum(), 1e-9)) @ self._weights[rows]
        return scores

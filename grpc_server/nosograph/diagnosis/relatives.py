"""Diseases that lend each other findings, since most are described from a few patients."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack, vstack

from nosograph import progress
from nosograph.diagnosis.knowledge import Disease, matrix

MOST_RELATIVES = 30
LEAST_LIKENESS = 0.05
# Relatives that are together less alike than this count for less than half.
FAINT_LIKENESS = 0.2
DISEASES_AT_ONCE = 1000


def relatives(diseases: Sequence[Disease]) -> csr_array:
    """Row d weighs the diseases that share a gene or telling words of the name with d. It sums to under 1."""
    words = _tf_idf([re.findall(r"[^\W\d_]{3,}", disease.name.casefold()) for disease in diseases])
    genes = _tf_idf([disease.genes for disease in diseases])
    features = hstack([words, genes], format="csr") * 0.5**0.5
    others = features.T.tocsr()
    blocks = []
    for start in range(0, len(diseases), DISEASES_AT_ONCE):
        progress.report("Relating diseases", start, len(diseases))
        alike = (features[start : start + DISEASES_AT_ONCE] @ others).tocoo()
        kept = (alike.data >= LEAST_LIKENESS) & (alike.row + start != alike.col)
        rows, columns, values = alike.row[kept], alike.col[kept], alike.data[kept]
        order = np.lexsort((columns, -values, rows))
        best = order[np.arange(len(order)) - np.searchsorted(rows[order], rows[order]) < MOST_RELATIVES]
        blocks.append(csr_array((values[best] ** 2, (rows[best], columns[best])), shape=alike.shape))
    weights = vstack(blocks, format="csr")
    return csr_array(diags_array(1 / (weights.sum(axis=1) + FAINT_LIKENESS**2)) @ weights, dtype=np.float32)


def _tf_idf(bags: Sequence[Iterable[str]]) -> csr_array:
    """Rows of length 1, or 0 for an empty bag."""
    columns: dict[str, int] = {}
    rows = [{columns.setdefault(item, len(columns)): 1.0 for item in bag} for bag in bags]
    counts = matrix(rows, max(len(columns), 1))
    weighted = counts @ diags_array(1 + np.log((1 + len(bags)) / (1 + counts.sum(axis=0))))
    return diags_array(1 / np.maximum(np.sqrt(weighted.power(2).sum(axis=1)), 1e-9)) @ weighted

"""Nearest texts by a blend of embedding cosine and trigram TF-IDF cosine."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from nosograph import progress
from nosograph.embedding.onnx_graph import GraphBuilder, open_session, quantize_columns
from nosograph.retrieval.trigrams import trigram_sets, weighted

SPELLING_WEIGHT = 0.25
# Trigrams in at most this many texts are cheap to look up, so they help choose the shortlist.
# The common ones, which cost the most and tell the least, are scored on the shortlist alone.
RARE_TRIGRAM_TEXTS = 120
# Scores are skimmed in groups of this many, and only the best groups are looked into.
GROUP = 32
SCORES_PER_JOB = 2_500_000
QUERIES_PER_STEP = 2048


class HybridIndex:
    """Scores every text, in 8-bit integers: exact but for rounding, and as fast as a tree at this size."""

    def __init__(self, texts: Sequence[str], vectors: np.ndarray) -> None:
        self.size = len(texts)
        self._groups = -(-self.size // GROUP)
        matrix, scales = quantize_columns(vectors.T)
        padding = (0, self._groups * GROUP - self.size)
        matrix, scales = np.pad(matrix, ((0, 0), padding)), np.pad(scales * (1 - SPELLING_WEIGHT), padding)
        graph = GraphBuilder()
        inputs = ("queries", matrix, np.float32(1), scales, np.uint8(128))
        product = graph.op("MatMulIntegerToFloat", *inputs, domain="com.microsoft")
        self._session = open_session(graph.model({"queries": np.uint8}, product))

        sets = trigram_sets(texts)
        counts = np.bincount(sets.indices, minlength=sets.shape[1])
        self._rarity = (1 + np.log((1 + self.size) / (1 + counts))).astype(np.float32)
        spelling = weighted(sets, self._rarity) * np.float32(SPELLING_WEIGHT)
        is_common = counts > RARE_TRIGRAM_TEXTS
        self._common = spelling[:, np.flatnonzero(is_common)]
        # Rare trigrams share one last column, which no text reads.
        self._common_column = np.where(is_common, np.cumsum(is_common) - 1, is_common.sum()).astype(np.int32)
        spelling.data[is_common[spelling.indices]] = 0
        spelling.eliminate_zeros()
        self._rare_by_trigram = spelling.T.tocsr()

    def nearest(
        self, sets: sparse.csr_array, vectors: np.ndarray, count: int, task: str
    ) -> tuple[np.ndarray, np.ndarray]:
        """Positions and scores, both [texts, count or fewer], in no order."""
        count = min(count, self.size)

        def step(start: int) -> tuple[np.ndarray, np.ndarray]:
            spelling = weighted(sets[start : start + size] if size < len(vectors) else sets, self._rarity)
            positions, scores = self._shortlist(vectors[start : start + size], spelling, count)
            return positions, scores + self._common_scores(spelling, positions)

        # A step stays short even for a huge index, so that a cancelled call stops soon.
        size = max(1, min(QUERIES_PER_STEP, 20 * SCORES_PER_JOB // self.size, 50_000 // count))
        steps = []
        for found in progress.on_all_cores(step, range(0, len(vectors), size)):
            steps.append(found)
            progress.report(task, min(len(steps) * size, len(vectors)), len(vectors))
        return np.concatenate([each[0] for each in steps]), np.concatenate([each[1] for each in steps])

    def _common_scores(self, spelling: sparse.csr_array, positions: np.ndarray) -> np.ndarray:
        width = self._common.shape[1] + 1
        offsets = np.arange(len(positions), dtype=np.int32) * width
        weights = np.zeros(len(positions) * width, dtype=np.float32)
        weights[np.repeat(offsets, np.diff(spelling.indptr)) + self._common_column[spelling.indices]] = (
            spelling.data
        )
        # With the queries side by side in one vector, all pairs are a single sparse product.
        pairs = self._common[positions.ravel()]
        columns = pairs.indices + np.repeat(offsets, np.diff(pairs.indptr[:: positions.shape[1]]))
        shifted = sparse.csr_array((pairs.data, columns, pairs.indptr), shape=(positions.size, len(weights)))
        scores: np.ndarray = (shifted @ weights).reshape(positions.shape)
        return scores

    def _shortlist(
        self, vectors: np.ndarray, spelling: sparse.csr_array, count: int
    ) -> tuple[np.ndarray, np.ndarray]:
        scales = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-12) / 127
        small = (np.rint(vectors / scales) + 128).astype(np.uint8)
        rare = spelling @ self._rare_by_trigram
        rare_rows = np.repeat(np.arange(len(vectors)), np.diff(rare.indptr))
        # Rows are ranked in their own scale, which spares a pass over all scores.
        rare_scores = rare.data / scales[rare_rows, 0]
        positions = np.empty((len(vectors), count), dtype=np.intp)
        best = np.empty((len(vectors), count), dtype=np.float32)
        size = max(1, SCORES_PER_JOB // self.size)
        for start in range(0, len(vectors), size):
            rows = slice(start, min(start + size, len(vectors)))
            scores = self._session.run(None, {"queries": small[rows]})[0]
            scores[:, self.size :] = -np.inf
            entries = slice(rare.indptr[rows.start], rare.indptr[rows.stop])
            scores[rare_rows[entries] - start, rare.indices[entries]] += rare_scores[entries]
            groups = _largest(scores.reshape(len(scores), GROUP, self._groups).max(axis=1), count)
            members = (groups[:, :, None] + self._groups * np.arange(GROUP)).reshape(len(scores), -1)
            members_scores = np.take_along_axis(scores, members, axis=1)
            chosen = _largest(members_scores, count)
            positions[rows] = np.take_along_axis(members, chosen, axis=1)
            best[rows] = np.take_along_axis(members_scores, chosen, axis=1)
        return positions, best * scales


def _largest(scores: np.ndarray, count: int) -> np.ndarray:
    count = min(count, scores.shape[1])
    return np.argpartition(scores, -count, axis=1)[:, -count:]

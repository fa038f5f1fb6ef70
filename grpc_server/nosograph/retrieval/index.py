"""An ontology's concepts, ranked for a group of texts by the best pair of names."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from nosograph.embedding.cache import EmbeddingCache
from nosograph.embedding.encoders import Encoder
from nosograph.once import Once
from nosograph.ontology.ontology import Ontology
from nosograph.retrieval.hybrid import HybridIndex
from nosograph.retrieval.names import Names
from nosograph.retrieval.trigrams import trigram_sets

SHORTLIST = 32


@dataclass(frozen=True)
class Queries:
    """Texts in groups that are numbered from 0 without gaps, such as all the names of one code."""

    texts: Sequence[str]
    vectors: np.ndarray
    groups: np.ndarray
    weights: np.ndarray

    @cached_property
    def trigrams(self) -> sparse.csr_array:
        return trigram_sets(self.texts)


@dataclass(frozen=True)
class Nearest:
    """Each array is [groups, count], best first."""

    concepts: np.ndarray
    scores: np.ndarray
    query_rows: np.ndarray
    name_rows: np.ndarray


class ConceptIndex:
    def __init__(self, ontology: Ontology, encoder: Encoder, cache: EmbeddingCache) -> None:
        self.names = Names.of(ontology, ontology.live)
        self.concept_count = len(np.unique(self.names.concepts))
        if self.concept_count:
            task = f"Embedding {ontology.name}"
            vectors = cache.embed(encoder, self.names.gists, task, ontology.snapshot.uncommitted)
            self._texts = HybridIndex(self.names.gists, vectors)

    @classmethod
    def of(cls, ontology: Ontology, encoder: Encoder, cache: EmbeddingCache) -> ConceptIndex:
        # An index goes when its encoder does, so that retraining leaves none behind.
        indexes = ontology.snapshot.derive("indexes", WeakKeyDictionary[Encoder, Once])
        return indexes.setdefault(encoder, Once()).get("names", lambda: cls(ontology, encoder, cache))

    def nearest(self, queries: Queries, count: int, task: str) -> Nearest:
        count = min(count, self.concept_count)
        shape = (int(queries.groups.max(initial=-1)) + 1, count)
        found = Nearest(*(np.zeros(shape, dtype=kind) for kind in (np.intp, np.float32, np.intp, np.intp)))
        rows = np.arange(len(queries.texts) if count else 0)
        shortlist = max(SHORTLIST, 3 * count)
        while len(rows):
            unfilled = self._fill(found, queries, rows, shortlist, task)
            # One concept's synonyms can take up a whole shortlist.
            rows = rows[np.isin(queries.groups[rows], unfilled)]
            shortlist *= 4
        return found

    def _fill(
        self, found: Nearest, queries: Queries, rows: np.ndarray, shortlist: int, task: str
    ) -> np.ndarray:
        """Ranks the groups of these rows, and returns those that came short."""
        everything = len(rows) == len(queries.texts)
        sets = queries.trigrams if everything else queries.trigrams[rows]
        vectors = queries.vectors if everything else queries.vectors[rows]
        name_rows, scores = self._texts.nearest(sets, vectors, shortlist, task)
        query_rows = np.repeat(rows, name_rows.shape[1])
        name_rows = name_rows.ravel()
        # Rounding can carry the cosine of equal texts just past 1.
        scores = np.clip(scores.ravel(), 0, 1) * self.names.weights[name_rows] * queries.weights[query_rows]
        groups, concepts = queries.groups[query_rows], self.names.concepts[name_rows]

        order = np.argsort(2.0 * groups - scores, kind="stable")
        pairs = groups[order] * (self.names.concepts.max() + 1) + concepts[order]
        order = order[np.sort(np.unique(pairs, return_index=True)[1])]
        present, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
        count = found.concepts.shape[1]
        filled = sizes >= count
        best = order[starts[filled, None] + np.arange(count)]
        found.concepts[present[filled]] = concepts[best]
        found.scores[present[filled]] = scores[best]
        found.query_rows[present[filled]] = query_rows[best]
        found.name_rows[present[filled]] = name_rows[best]
        unfilled: np.ndarray = present[~filled]
        return unfilled

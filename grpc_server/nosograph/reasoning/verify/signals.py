"""What speaks for a triple that the graph does not state: its embeddings, and the heads that resemble its head."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy import sparse

from nosograph import progress
from nosograph.learning import kge
from nosograph.once import Once
from nosograph.ontology.release import IS_A
from nosograph.reasoning.verify.facts import Facts
from nosograph.reasoning.verify.linking import spelling

CELLS_PER_STEP = 1 << 22
# A trait that more heads than this have says little of their likeness, and would cost the most.
COMMON_TRAIT = 600
# The higher, the more the closest heads alone decide.
SHARPNESS = {"tails": 2, "words": 3, "neighbours": 1}


@dataclass(frozen=True)
class Vocabulary:
    """The concepts and relations that a reviewer knows, each with its number."""

    concepts: dict[str, int]
    relations: dict[str, int]

    @classmethod
    def of(cls, concepts: Sequence[str], relations: Sequence[str]) -> Vocabulary:
        return cls(*({name: number for number, name in enumerate(each)} for each in (concepts, relations)))

    def triples(self, facts: Facts) -> np.ndarray:
        known = self.concepts
        found = [
            (known[head], number, known[tail])
            for relation, number in self.relations.items()
            for head, tails in facts.links(relation).items()
            if head in known
            for tail in tails
            if tail in known
        ]
        return np.array(found, dtype=np.int64).reshape(-1, 3)


def affinity(embeddings: kge.Embeddings, triples: np.ndarray) -> np.ndarray:
    """The embeddings' score, without what the ends owe to being common."""
    return np.asarray(
        kge.score_triples(embeddings, triples) - embeddings.prior.cpu().numpy()[triples[:, ::2]].mean(1)
    )


class Signals:
    """Read-only, and shared between calls. It sees `triples` only, so that withheld ones stay unseen."""

    def __init__(
        self, facts: Facts, vocabulary: Vocabulary, triples: np.ndarray, embeddings: kge.Embeddings
    ) -> None:
        self._facts, self._vocabulary, self._triples, self._embeddings = (
            facts,
            vocabulary,
            triples,
            embeddings,
        )
        self._relations = Once()

    def of(self, triples: np.ndarray) -> np.ndarray:
        """[triples, signals], for triples of one relation."""
        number = int(triples[0, 1])
        relation = self._relations.get(number, partial(self._relation, number))
        steps = progress.batches("Reviewing", range(len(triples)), max(1, CELLS_PER_STEP // relation.size))
        around = np.concatenate([relation.signals(triples[step, 0], triples[step, 2]) for step in steps])
        return np.column_stack([affinity(self._embeddings, triples), around])

    def _relation(self, number: int) -> _Relation:
        is_own = self._triples[:, 1] == number
        others = self._matrix(~is_own)
        return _Relation(
            self._matrix(is_own), self._lineage, self._words, sparse.hstack([others, others.T], "csr")
        )

    def _matrix(self, chosen: np.ndarray) -> sparse.csr_array:
        heads, _, tails = self._triples[chosen].T
        size = len(self._vocabulary.concepts)
        return _ones(sparse.csr_array((np.ones(len(heads)), (heads, tails)), shape=(size, size)))

    @cached_property
    def _lineage(self) -> sparse.csr_array:
        """Each concept's row has itself and its ancestors."""
        parents = self._matrix(self._triples[:, 1] == self._vocabulary.relations.get(IS_A, -1))
        lineage = sparse.eye_array(parents.shape[0], dtype=np.float32, format="csr")
        while (wider := _ones(lineage + parents @ lineage)).nnz > lineage.nnz:
            progress.check()
            lineage = wider
        return lineage

    @cached_property
    def _words(self) -> sparse.csr_array:
        """Each concept's row has the words of its name."""
        columns: dict[str, int] = {}
        cells = [
            (row, columns.setdefault(word, len(columns)))
            for curie, row in self._vocabulary.concepts.items()
            for word in (spelling(self._facts.name(curie)).split() if curie in self._facts.homes else ())
        ]
        shape = (len(self._vocabulary.concepts), 1 + len(columns))
        return _ones(
            sparse.csr_array((np.ones(len(cells)), np.array(cells, int).reshape(-1, 2).T), shape=shape)
        )


class _Relation:
    def __init__(
        self,
        links: sparse.csr_array,
        lineage: sparse.csr_array,
        words: sparse.csr_array,
        neighbours: sparse.csr_array,
    ) -> None:
        self._links, self._lineage = links, lineage
        self._implied = _ones(links @ lineage)
        self._heads = np.flatnonzero(np.diff(links.indptr))
        self.size = 1 + len(self._heads)
        self._holders = links[self._heads].T.tocsr()
        self._information = np.log((1 + self.size) / (1 + self._implied.sum(0)), dtype=np.float32)
        traits = {"tails": links, "words": words, "neighbours": neighbours}
        self._profiles = {name: self._weighted(each) for name, each in traits.items()}
        self._of_heads = {name: each[self._heads].T.tocsr() for name, each in self._profiles.items()}

    def _weighted(self, traits: sparse.csr_array) -> sparse.csr_array:
        """TF-IDF rows of length 1."""
        counts = traits[self._heads].sum(0)
        weights = np.log((1 + self.size) / (1 + counts), dtype=np.float32) * (counts <= COMMON_TRAIT)
        weighted = sparse.csr_array(traits * weights)
        weighted.eliminate_zeros()
        return sparse.csr_array(weighted / np.sqrt(weighted.power(2).sum(1) + 1e-9)[:, None])

    def signals(self, heads: np.ndarray, tails: np.ndarray) -> np.ndarray:
        lineage, holders = self._lineage[tails], self._holders[tails]
        frequency = np.diff(holders.indptr)
        return np.column_stack(
            [
                *(self._lift(name, heads, holders, (frequency + 0.5) / self.size) for name in SHARPNESS),
                # How telling the closest ancestor is that the tail shares with one of the head's.
                (self._implied[heads] * lineage * self._information).max(axis=1).toarray(),
                self._information[tails],
                (self._links[heads] * lineage).sum(1) > 0,
                self._implied[heads, tails],
                np.log1p(np.diff(self._links.indptr)[heads]),
                np.log1p(frequency),
            ]
        )

    def _lift(self, name: str, heads: np.ndarray, holders: sparse.csr_array, usual: np.ndarray) -> np.ndarray:
        """How much more often than usual the heads that are like each head have its tail, as a logarithm."""
        distinct, rows = np.unique(heads, return_inverse=True)
        likeness = self._profiles[name][distinct] @ self._of_heads[name]
        own = np.repeat(distinct, np.diff(likeness.indptr))
        likeness.data = likeness.data ** SHARPNESS[name] * (self._heads[likeness.indices] != own)
        cases, others = holders.nonzero()
        votes = np.bincount(cases, likeness.toarray()[rows[cases], others], len(heads))
        return np.asarray(np.log(0.2 + (votes / usual + 1e-3) / (likeness.sum(1)[rows] + 1e-3)))


def _ones(matrix: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array(matrix > 0, dtype=np.float32)

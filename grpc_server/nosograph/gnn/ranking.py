"""The likeliest links of a model, whichever encoder scores them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy import sparse
from scipy.special import expit

from nosograph import progress
from nosograph.errors import NosographError
from nosograph.gnn.definition import TRIPLE_MODELS
from nosograph.gnn.models import NodeName, Opened

MAX_CANDIDATES = 10_000_000_000
SCORES_PER_STEP = 1 << 22


class Scorer(Protocol):
    """Gives logits. `kind` is a type's place among the definition's targets."""

    known: np.ndarray
    vectors: np.ndarray

    def rows(self, kind: int, sources: np.ndarray, targets: np.ndarray) -> np.ndarray: ...

    def pairs(self, kind: int, ends: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True)
class Link:
    type: str
    source: int
    target: int
    score: float
    rank: int | None
    existing: bool


class Ranker:
    """For one target type."""

    def __init__(self, model: Opened, scorer: Scorer, kind: str) -> None:
        self._model, self._scorer, self.type = model, scorer, kind
        selected, card = model.selected, model.stored.card
        self._kind = model.definition.link_targets.index(kind)
        self._symmetric = is_symmetric(model)
        # Between which labels the type leads.
        self._joins = np.zeros((len(selected.spans),) * 2, dtype=bool)
        for each in card["joins"]:
            self._joins[card["labels"].index(each["start"]), card["labels"].index(each["end"])] |= (
                each["type"] == kind
            )
        self._starts, self._ends = (self._joins.sum(axis)[selected.kinds] > 0 for axis in (1, 0))
        ends = selected.links[kind].ends
        ends = np.hstack([ends, ends[::-1]]) if self._symmetric else ends
        self._stored = sparse.csr_array((np.ones(ends.shape[1], bool), tuple(ends)), (len(selected),) * 2)

    def best(
        self,
        sources: Sequence[NodeName] | None,
        targets: Sequence[NodeName] | None,
        top_k: int,
        include_existing: bool,
    ) -> Iterator[Link]:
        """For each source in turn."""
        starts, ends = self._sources(sources), self._named("targets", targets, self._ends)
        if len(starts) * len(ends) > MAX_CANDIDATES:
            raise NosographError(
                f"{len(starts):,} sources and {len(ends):,} targets make too many pairs: the limit is "
                f"{MAX_CANDIDATES:,}. Name some, as in {{sources: [...]}}."
            )
        return self._best(starts, ends, top_k, include_existing)

    def best_of_sample(self, sources: int, top_k: int, random: np.random.Generator) -> Iterator[Link]:
        """New links from so many random sources, in time that is linear in the graph."""
        starts = np.sort(random.permutation(self._sources(None))[:sources])
        return self._best(starts, self._named("targets", None, self._ends), top_k, include_existing=False)

    def _sources(self, names: Sequence[NodeName] | None) -> np.ndarray:
        starts = self._named("sources", names, self._starts)
        if names is None and len(self._model.definition.link_targets) > 1:
            # Most types make no sense for most nodes, and a model has learnt nothing of such questions.
            starts = starts[np.diff(self._stored.indptr)[starts] > 0]
        return starts

    def _best(
        self, starts: np.ndarray, ends: np.ndarray, top_k: int, include_existing: bool
    ) -> Iterator[Link]:
        count, size = min(top_k, len(ends)), max(1, SCORES_PER_STEP // max(1, len(self._starts)))
        for first in range(0, len(starts) if count else 0, size):
            progress.report("Ranking links", first, len(starts))
            step = starts[first : first + size]
            logits, existing = self.logits(step, ends), self._stored[step].toarray()[:, ends]
            if not include_existing:
                logits[existing] = -np.inf
            best = np.argpartition(logits, -count, axis=1)[:, -count:]
            best = np.take_along_axis(best, np.argsort(-np.take_along_axis(logits, best, 1), stable=True), 1)
            for source, columns, row, stored in zip(step.tolist(), best, logits, existing, strict=True):
                columns = columns[np.isfinite(row[columns])]
                facts = (ends[columns], _chance(row[columns]), np.arange(len(columns)) + 1, stored[columns])
                yield from (
                    Link(self.type, source, *each)
                    for each in zip(*map(np.ndarray.tolist, facts), strict=True)
                )

    def given(self, pairs: Sequence[Sequence[NodeName]]) -> Iterator[Link]:
        """A pair of labels that the type never joins scores 0."""
        known, kinds = self._scorer.known, self._model.selected.kinds
        ends = np.stack(
            [
                self._model.find("pairs", [pair[side] for pair in pairs], likely, known)
                for side, likely in enumerate((self._starts, self._ends))
            ]
        )
        joins = self._joins | self._joins.T if self._symmetric else self._joins
        scores = (
            _chance(self._scorer.pairs(self._kind, ends)) * joins[tuple(kinds[ends])] * (ends[0] != ends[1])
        )
        existing = self._stored[tuple(ends)] if len(pairs) else np.empty(0, bool)
        for (source, target), score, stored in zip(
            ends.T.tolist(), scores.tolist(), existing.tolist(), strict=True
        ):
            yield Link(self.type, source, target, score, None, stored)

    def logits(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """[sources, targets], with minus infinity where no link can be."""
        logits, kinds = self._scorer.rows(self._kind, sources, targets), self._model.selected.kinds
        logits[~self._joins[:, kinds[targets]][kinds[sources]] | (sources[:, None] == targets)] = -np.inf
        return logits

    def _named(self, key: str, names: Sequence[NodeName] | None, likely: np.ndarray) -> np.ndarray:
        if names is None:
            return np.flatnonzero(likely & self._scorer.known)
        found = self._model.find(key, names, likely, self._scorer.known)
        if len(self._model.definition.link_targets) == 1 and not likely[found].all():
            index = int(likely[found].argmin())
            raise NosographError(
                f"{key}[{index}] is {self._model.selected.describe(found[index])}, but no '{self.type}' "
                f"relationship {'starts' if key == 'sources' else 'ends'} at that label. "
                "Swap 'sources' and 'targets', or leave it out."
            )
        return np.array(list(dict.fromkeys(found.tolist())), dtype=np.int64)


def rankers(model: Opened, scorer: Scorer, types: Sequence[str] | None) -> Iterator[Ranker]:
    targets = model.definition.link_targets
    for kind in types or targets:
        if kind not in targets:
            raise NosographError(f"The model does not predict '{kind}'. Its types are: {', '.join(targets)}.")
        yield Ranker(model, scorer, kind)


def once_each(model: Opened, links: Iterator[Link]) -> Iterator[Link]:
    """Without direction, a link that both its ends have ranked is one link."""
    seen = set()
    for link in links:
        ends = (link.source, link.target)
        key = (link.type, frozenset(ends) if is_symmetric(model) else ends)
        if key not in seen:
            seen.add(key)
            yield link


def is_symmetric(model: Opened) -> bool:
    return not model.definition.directed and model.stored.card["encoder"] not in TRIPLE_MODELS


def _chance(logits: np.ndarray) -> np.ndarray:
    # In single precision, the best links would all tie at 1.
    chances: np.ndarray = expit(logits.astype(float))
    return chances

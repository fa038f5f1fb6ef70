"""The part of a graph that a GNN reads to compute some nodes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class Block:
    """One layer's edges. Its outputs are the first `outputs` of its inputs."""

    # For each relation, [2, edges]: the input that sends and the output that receives, by receiver.
    edges: list[np.ndarray]
    outputs: int


@dataclass(frozen=True)
class Sample:
    """So many senders for each node and relation, drawn anew at each use."""

    neighbours: int
    random: np.random.Generator


class Neighbourhoods:
    """PyG's own NeighborLoader needs a compiled extra."""

    def __init__(
        self, nodes: int, relations: Sequence[np.ndarray], max_neighbours: int | None = None
    ) -> None:
        """A relation is [2, edges], senders first. A node hears a fixed, even sample of its senders, or all."""
        self._nodes = nodes
        # For each relation, [receivers, senders].
        self.senders = []
        for senders, receivers in relations:
            heard = sparse.csr_array((np.ones(len(senders), "f"), (receivers, senders)), shape=(nodes, nodes))
            if max_neighbours:
                counts = np.diff(heard.indptr)
                heard.data *= _places(counts) % np.repeat(-(-counts // max_neighbours), counts) == 0
                heard.eliminate_zeros()
            self.senders.append(heard)

    def around(
        self, nodes: np.ndarray, layers: int, sample: Sample | None = None
    ) -> tuple[np.ndarray, list[Block]]:
        """The nodes to read, beginning with these distinct ones, and the blocks in the order of use."""
        blocks: list[Block] = []
        place = np.empty(self._nodes, dtype=np.int64)
        for _ in range(layers):
            heard = [_heard(senders, nodes, sample) for senders in self.senders]
            outputs = len(nodes)
            new = np.zeros(self._nodes, dtype=bool)
            new[np.concatenate([senders for senders, _ in heard])] = True
            new[nodes] = False
            nodes = np.concatenate([nodes, np.flatnonzero(new)])
            place[nodes] = np.arange(len(nodes))
            blocks.insert(0, Block([np.stack([place[senders], rows]) for senders, rows in heard], outputs))
        return nodes, blocks


def _heard(
    senders: sparse.csr_array, nodes: np.ndarray, sample: Sample | None
) -> tuple[np.ndarray, np.ndarray]:
    """Each edge's sender, and its receiver's place in `nodes`."""
    starts = senders.indptr[nodes]
    counts = senders.indptr[nodes + 1] - starts
    taken = np.minimum(counts, sample.neighbours) if sample else counts
    rows, places = np.repeat(np.arange(len(nodes)), taken), _places(taken)
    if sample:
        # Even steps from a random start: no sender comes twice, and a hub costs no more than any node.
        shifts = sample.random.integers(np.maximum(counts, 1))
        places = (places * counts[rows] // taken[rows] + shifts[rows]) % counts[rows]
    return senders.indices[starts[rows] + places], rows


def _places(counts: np.ndarray) -> np.ndarray:
    """0 to count - 1 for each count, end to end."""
    places: np.ndarray = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    return places

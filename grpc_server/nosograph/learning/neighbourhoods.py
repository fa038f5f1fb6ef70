"""The part of a graph that a GNN reads to compute some nodes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class Block:
    """One layer's edges. Its outputs are the first `outputs` of its inputs."""

    # For each relation, [2, edges]: the input that sends and the output that receives.
    edges: list[np.ndarray]
    outputs: int


class Neighbourhoods:
    """PyG's own NeighborLoader needs a compiled extra."""

    def __init__(self, nodes: int, relations: Sequence[np.ndarray], max_neighbours: int) -> None:
        """A relation is [2, edges], senders first. A node hears a fixed, even sample of its senders."""
        self._nodes = nodes
        self._senders = []
        for senders, receivers in relations:
            heard = sparse.csr_array((np.ones(len(senders)), (receivers, senders)), shape=(nodes, nodes))
            counts = np.diff(heard.indptr)
            places = np.arange(heard.nnz) - np.repeat(heard.indptr[:-1], counts)
            heard.data *= places % np.repeat(-(-counts // max_neighbours), counts) == 0
            heard.eliminate_zeros()
            self._senders.append(heard)

    def around(self, nodes: np.ndarray, layers: int) -> tuple[np.ndarray, list[Block]]:
        """The nodes to read, beginning with these distinct ones, and the blocks in the order of use."""
        blocks: list[Block] = []
        place = np.empty(self._nodes, dtype=np.int64)
        for _ in range(layers):
            heard = [senders[nodes].tocoo() for senders in self._senders]
            outputs = len(nodes)
            nodes = np.concatenate([nodes, np.setdiff1d(np.concatenate([each.col for each in heard]), nodes)])
            place[nodes] = np.arange(len(nodes))
            blocks.insert(0, Block([np.stack([place[each.col], each.row]) for each in heard], outputs))
        return nodes, blocks

"""Who hears whom."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from scipy import sparse

from nosograph.gnn.convolutions import Edges
from nosograph.learning.loop import best_device
from nosograph.learning.neighbourhoods import Neighbourhoods, Sample

# One layer's edges, by relation.
type Hop = list[Edges]


class Messages:
    def __init__(self, nodes: int, links: Iterable[np.ndarray], directed: bool) -> None:
        """Each type's [2, links] is heard both ways: as one relation, or if directed as two."""
        ways = [(ends, ends[::-1]) for ends in links]
        relations = [each for both in ways for each in (both if directed else [np.hstack(both)])]
        self.nodes, self.relations = nodes, len(relations)
        self._neighbourhoods = Neighbourhoods(nodes, relations)
        senders = self._neighbourhoods.senders
        self.edges = sum(each.nnz for each in senders)
        # [relations, nodes]
        self.degrees = np.stack([np.diff(each.indptr) for each in senders]).astype("f")
        self._sending = self.degrees[np.arange(self.relations) ^ 1] if directed else self.degrees

    @cached_property
    def whole(self) -> Hop:
        return self._hop(self._neighbourhoods.senders, np.arange(self.nodes))

    def around(self, nodes: np.ndarray, layers: int, sample: Sample | None) -> tuple[np.ndarray, list[Hop]]:
        """The nodes to read, beginning with these distinct ones, and the hops in the order of use."""
        inputs, blocks = self._neighbourhoods.around(nodes, layers, sample)
        hops, width = [], len(inputs)
        for block in blocks:
            shape = (block.outputs, width)
            heard = [
                sparse.csr_array((np.ones(len(rows), "f"), (rows, sent)), shape) for sent, rows in block.edges
            ]
            hops.append(self._hop(heard, inputs[:width]))
            width = block.outputs
        return inputs, hops

    def _hop(self, heard: list[sparse.csr_array], inputs: np.ndarray) -> Hop:
        degrees = zip(self.degrees[:, inputs], self._sending[:, inputs], strict=True)
        return [Edges(matrix, *both, best_device()) for matrix, both in zip(heard, degrees, strict=True)]

"""The small graphs that a generator learns from and makes."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, connected_components

from nosograph import progress
from nosograph.errors import NosographError
from nosograph.gnn.selection import Selected

MAX_COMPONENT = 400
MAX_EXAMPLES = 1000
MIN_EXAMPLES = 3
NEIGHBOURHOOD_NODES = 40
HOPS = 2


@dataclass(frozen=True)
class SmallGraph:
    # Each node's label, as a place among the model's labels.
    kinds: np.ndarray
    # Symmetric, of booleans.
    adjacency: np.ndarray

    def breadth_first(self, random: np.random.Generator) -> SmallGraph:
        """The same connected graph, numbered from a random node."""
        shuffled = random.permutation(len(self.kinds))
        mixed = sparse.csr_array(self.adjacency[np.ix_(shuffled, shuffled)])
        order = shuffled[breadth_first_order(mixed, 0, return_predecessors=False)]
        return SmallGraph(self.kinds[order], self.adjacency[np.ix_(order, order)])


def adjacency_of(selected: Selected) -> sparse.csr_array:
    """Of the target types, without direction or loops."""
    ends = np.hstack([selected.links[each].ends for each in selected.definition.link_targets])
    ends = ends[:, ends[0] != ends[1]]
    both = np.hstack([ends, ends[::-1]])
    return sparse.csr_array((np.ones(both.shape[1], dtype=bool), tuple(both)), (len(selected), len(selected)))


def example_graphs(selected: Selected, random: np.random.Generator) -> tuple[str, list[SmallGraph]]:
    """The components where they are small and several, or else neighbourhoods; and which it was."""
    adjacency = adjacency_of(selected)
    _, component = connected_components(adjacency, directed=False)
    sizes = np.bincount(component)
    proper = np.flatnonzero(sizes > 1)
    suitable = len(proper) >= MIN_EXAMPLES and sizes.max() <= MAX_COMPONENT
    source = selected.definition.examples or ("components" if suitable else "neighbourhoods")
    if source == "neighbourhoods":
        groups = neighbourhoods(adjacency, MAX_EXAMPLES, random, repeat=False)
    elif suitable:
        groups = [np.flatnonzero(component == each) for each in random.permutation(proper)[:MAX_EXAMPLES]]
    else:
        raise NosographError(
            f"GraphRNN takes {MIN_EXAMPLES} or more components of up to {MAX_COMPONENT} nodes. There are "
            f"{len(proper):,}, and the largest has {sizes.max():,}. Use examples: 'neighbourhoods'."
        )
    if len(groups) < MIN_EXAMPLES:
        raise NosographError(f"GraphRNN needs {MIN_EXAMPLES} or more linked nodes. Select more.")
    return source, [
        SmallGraph(selected.kinds[nodes], adjacency[nodes][:, nodes].toarray()) for nodes in groups
    ]


def neighbourhoods(
    adjacency: sparse.csr_array, count: int, random: np.random.Generator, repeat: bool
) -> list[np.ndarray]:
    """Around random linked nodes, the nearest nodes within two hops."""
    linked, found = np.flatnonzero(np.diff(adjacency.indptr)), []
    for centre in random.choice(linked, count if repeat else min(count, len(linked)), replace=repeat):
        progress.check()
        nodes = np.array([centre])
        for _ in range(HOPS):
            further = random.permutation(np.setdiff1d(adjacency[nodes].indices, nodes))
            nodes = np.concatenate([nodes, further])[:NEIGHBOURHOOD_NODES]
        found.append(nodes)
    return found

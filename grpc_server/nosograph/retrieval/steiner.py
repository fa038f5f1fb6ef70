"""The prize-collecting Steiner tree: the connected part of a graph whose prizes best repay its edges."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from nosograph import progress

_TINY = 1e-9


def prized_tree[N: Hashable](
    root: N, prizes: Mapping[N, float], edges: Sequence[tuple[N, N, float]]
) -> tuple[list[N], list[int]]:
    """As `steiner_tree`, for nodes of any kind. An edge is its two ends and its cost."""
    nodes = list(dict.fromkeys([root, *prizes, *(end for edge in edges for end in edge[:2])]))
    number = {node: index for index, node in enumerate(nodes)}
    kept, rows = steiner_tree(
        np.array([(number[start], number[end]) for start, end, _ in edges]),
        np.array([cost for *_, cost in edges]),
        np.array([prizes.get(node, 0) for node in nodes]),
        root=0,
    )
    return [nodes[index] for index in kept], rows


def steiner_tree(
    edges: np.ndarray, costs: np.ndarray, prizes: np.ndarray, root: int
) -> tuple[list[int], list[int]]:
    """The tree's nodes, from the root outwards, and its rows of `edges`, which is [edges, 2] and undirected.

    Goemans and Williamson's growth with strong pruning (Johnson, Minkoff and Phillips 2000): the edges' cost
    plus the prizes left out is at most twice the least possible. Time grows with nodes times edges, so pass
    a neighbourhood of up to a few thousand nodes.
    """
    neighbours = defaultdict(list)
    for edge in _grow(edges, costs, prizes, root):
        start, end = edges[edge].tolist()
        neighbours[start].append((end, edge))
        neighbours[end].append((start, edge))
    outwards = [(root, root, -1)]
    for node, parent, _ in outwards:
        outwards += [(child, node, edge) for child, edge in neighbours[node] if child != parent]

    worth = prizes.astype(float)
    for node, parent, edge in reversed(outwards[1:]):
        worth[parent] += max(0, worth[node] - costs[edge])
    kept = {root: -1}
    for node, parent, edge in outwards[1:]:
        if parent in kept and worth[node] > costs[edge]:
            kept[node] = edge
    return list(kept), list(kept.values())[1:]


def _grow(edges: np.ndarray, costs: np.ndarray, prizes: np.ndarray, root: int) -> list[int]:
    """Clusters spend their prizes on all their outer edges at one rate, and join where one is paid for."""
    cluster = np.arange(len(prizes))
    budget, unpaid = prizes.astype(float), costs.astype(float)
    budget[root] = 0
    forest = []
    while (growing := budget > _TINY).any():
        progress.check()
        ends = cluster[edges]
        rates = growing[ends].sum(axis=1) * (ends[:, 0] != ends[:, 1])
        paying = np.flatnonzero(rates)
        step = (unpaid[paying] / rates[paying]).min(initial=budget[growing].min())
        unpaid -= step * rates
        budget[growing] -= step
        for edge in paying[unpaid[paying] <= _TINY].tolist():
            kept, joined = sorted(cluster[edges[edge]].tolist(), key=lambda each: each != root)
            if kept != joined:
                cluster[cluster == joined] = kept
                budget[kept] = 0 if kept == root else budget[kept] + budget[joined]
                budget[joined] = 0
                forest.append(edge)
    return forest

from itertools import combinations

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from nosograph.retrieval.steiner import steiner_tree


def least_loss(edges, costs, prizes):
    """By brute force: the best tree spans some set of nodes as cheaply as possible."""
    matrix = np.zeros((len(prizes), len(prizes)))
    matrix[tuple(edges.T)] = costs
    losses = []
    for size in range(len(prizes)):
        for others in combinations(range(1, len(prizes)), size):
            nodes = [0, *others]
            part = matrix[np.ix_(nodes, nodes)]
            if connected_components(part, directed=False)[0] == 1:
                losses.append(minimum_spanning_tree(part).sum() + prizes.sum() - prizes[nodes].sum())
    return min(losses)


def test_random_graphs_give_trees_near_the_best():
    random, ratios = np.random.default_rng(0), []
    for _ in range(60):
        edges = random.permutation(list(combinations(range(7), 2)))[:11]
        costs, prizes = random.uniform(0.2, 2, 11), random.uniform(0, 4, 7) * (random.random(7) < 0.6)
        nodes, rows = steiner_tree(edges, costs, prizes, root=0)
        assert len(set(nodes)) == len(rows) + 1 and nodes[0] == 0
        for count, row in enumerate(rows, 1):
            assert nodes[count] in edges[row] and set(edges[row]) & set(nodes[:count])
        loss = costs[rows].sum() + prizes.sum() - prizes[nodes].sum()
        ratios.append((loss + 1e-6) / (least_loss(edges, costs, prizes) + 1e-6))
    assert max(ratios) <= 2 and np.mean(ratios) < 1.05


@pytest.mark.parametrize(("prize", "nodes"), [(2.5, [0, 1, 2, 3]), (1.9, [0])])
def test_two_prizes_share_the_cost_of_a_worthless_node(prize, nodes):
    edges, costs = np.array([[0, 1], [1, 2], [1, 3]]), np.array([2, 1, 1])
    assert sorted(steiner_tree(edges, costs, np.array([0, 0, prize, prize]), root=0)[0]) == nodes


def test_loops_parallel_edges_and_islands():
    edges, costs = np.array([[1, 1], [0, 1], [1, 0], [2, 3]]), np.array([0, 2, 1, 0])
    assert steiner_tree(edges, costs, np.full(4, 5), root=1) == ([1, 0], [2])
    assert steiner_tree(edges[:0], costs[:0], np.full(4, 5), root=2) == ([2], [])

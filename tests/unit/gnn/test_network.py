"""The layers agree with torch-geometric's own, however the graph is cut."""

import numpy as np
import pytest
import torch
from scipy import sparse
from torch_geometric.nn import GATConv, GCNConv, SAGEConv

from nosograph.gnn import network
from nosograph.gnn.convolutions import LAYERS
from nosograph.gnn.features import Inputs
from nosograph.gnn.likeness import differences, random_like
from nosograph.gnn.messages import Messages
from nosograph.learning.neighbourhoods import Neighbourhoods, Sample

NODES = 60


@pytest.fixture
def links():
    return np.argwhere(np.triu(np.random.default_rng(0).random((NODES, NODES)) < 0.05, 1)).T


@pytest.mark.parametrize(
    ("name", "stock"),
    [("gcn", GCNConv(16, 16)), ("sage", SAGEConv(16, 16)), ("gat", GATConv(16, 2, heads=8))],
)
def test_values_and_gradients_are_those_of_the_stock_layer(links, name, stock):
    layer, x = LAYERS[name](16), torch.randn(NODES, 16, requires_grad=True)
    stock.load_state_dict(layer.state_dict())
    ours = layer.hear(x, Messages(NODES, [links], directed=False).whole[0])
    theirs = stock(x, torch.from_numpy(np.hstack([links, links[::-1]])))
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(*(torch.autograd.grad(each.square().sum(), x) for each in (ours, theirs)))


@pytest.mark.parametrize("name", LAYERS)
def test_parts_and_full_samples_give_the_vectors_of_the_whole(links, name, monkeypatch):
    random = np.random.default_rng(0)
    inputs = Inputs(
        random.random((NODES, 5), "f"), sparse.eye_array(NODES, dtype="f").tocsr(), np.ones(NODES, bool)
    )
    messages = Messages(NODES, [links[:, ::2], links[:, 1::2]], directed=True)
    model = network.Network(network.Shape(name, 16, 2, messages.relations, residual=True), inputs)
    whole, nodes = model.encode(inputs, messages), np.array([7, 3, 7, 40])
    sampled = model(inputs, messages, nodes, network.Noise(random, 0, 0), Sample(NODES, random))
    torch.testing.assert_close(sampled, whole[nodes])
    monkeypatch.setattr(network, "WHOLE_GRAPH_ROWS", 10)
    assert not model.fits_whole(messages)
    torch.testing.assert_close(model.encode(inputs, messages), whole)


def test_a_sample_is_bounded_distinct_and_reaches_every_neighbour():
    star = Neighbourhoods(NODES, [np.stack([np.arange(1, NODES), np.zeros(NODES - 1, int)])])
    sample = Sample(7, np.random.default_rng(0))
    draws = [star.around(np.array([0]), 1, sample) for _ in range(200)]
    assert {(len(nodes), blocks[0].edges[0].shape[1]) for nodes, blocks in draws} == {(8, 7)}
    assert len(np.unique([nodes for nodes, _ in draws])) == NODES


def test_mmd_by_hand():
    triangle, path = ~np.eye(3, dtype=bool), np.eye(3, k=1, dtype=bool) | np.eye(3, k=-1, dtype=bool)
    # Two thirds of the degrees move by 1, and all clustering coefficients from the last bin to the first.
    expected = {"degreeMmd": 2 - 2 * np.exp(-((2 / 3) ** 2) / 2), "clusteringMmd": 2}
    assert differences([triangle], [path]) == pytest.approx(expected)
    assert differences([triangle, path], [path, triangle]) == {"degreeMmd": 0, "clusteringMmd": 0}
    assert random_like(path, np.random.default_rng(0)).sum() == path.sum()

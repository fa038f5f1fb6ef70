"""noso.gnn.train beside a plain torch-geometric script, and its memory on a million relationships."""

import numpy as np
import torch
from torch.nn.functional import cross_entropy
from torch_geometric.nn.models import GCN

from benchmarks.gnn import train
from benchmarks.graph_data import add_links, add_nodes
from benchmarks.harness import full_stack, peak_gigabytes, report, timed

CLASSES = 8
FEATURES = 32
EPOCHS = 100
NODES = {"Item": {"features": ["values"]}}
CLASSIFY = {"task": "nodeClassification", "nodes": NODES, "relationships": "NEAR", "target": "class"}
LINKS = {"task": "linkPrediction", "nodes": NODES, "target": "NEAR"}


def planted(db, nodes, links):
    """Noisy features, and links of which six in ten are made within a class."""
    random = np.random.default_rng(0)
    classes = np.arange(nodes) % CLASSES
    values = random.normal(size=(nodes, FEATURES)) + 0.3 * random.normal(size=(CLASSES, FEATURES))[classes]
    ends = random.integers(nodes, size=(2, links))
    ends[1] += (classes[ends[0]] - classes[ends[1]]) * (random.random(links) < 0.6)
    db.clear()
    add_nodes(
        db, "Item", [{"id": n, "class": n % CLASSES, "values": row} for n, row in enumerate(values.tolist())]
    )
    add_links(db, "Item", "NEAR", "Item", ends.T.tolist())
    return torch.tensor(values).float(), torch.tensor(np.hstack([ends, ends[::-1]])), torch.tensor(classes)


def plain_script(x, edges, y):
    """The same width, depth, epochs and split sizes, and a validation after each epoch."""
    model = GCN(FEATURES, 64, 2, CLASSES, dropout=0.5, cached=True)
    optimizer = torch.optim.Adam(model.parameters(), 0.01, weight_decay=5e-4)
    training, validation, test = torch.randperm(len(y)).tensor_split([int(0.7 * len(y)), int(0.85 * len(y))])
    best = (0.0, 0.0)
    for _ in range(EPOCHS):
        optimizer.zero_grad()
        cross_entropy(model.train()(x, edges)[training], y[training]).backward()
        optimizer.step()
        with torch.no_grad():
            right = (model.eval()(x, edges).argmax(1) == y).float()
        best = max(best, (right[validation].mean().item(), right[test].mean().item()))
    return best[1]


def speed(db):
    tensors = planted(db, 20_000, 100_000)
    train(db, CLASSIFY, epochs=1)
    ours = train(db, CLASSIFY, encoder="gcn", epochs=EPOCHS, patience=EPOCHS)
    seconds, accuracy = timed(lambda: plain_script(*tensors))
    report("100,000 relationships", **ours)
    report("Plain script", accuracy=accuracy, seconds=seconds, ratio=ours["seconds"] / seconds)


def memory(db):
    """Memory peaks in the first epoch. Each figure is the peak since the process started."""
    planted(db, 100_000, 1_000_000)
    for what, definition, encoder in (
        ("classes", CLASSIFY, "gcn"),
        ("classes", CLASSIFY, "gat"),
        ("links", LINKS, "gcn"),
    ):
        figures = train(db, definition, encoder=encoder, epochs=2)
        peaks = {
            "serverGb": peak_gigabytes(db.stack.server.process()),
            "neo4jGb": peak_gigabytes(db.stack.neo4j.process()),
        }
        report(f"1,000,000 relationships, {what}, {encoder}", **figures, **peaks)


if __name__ == "__main__":
    with full_stack() as db:
        speed(db)
        memory(db)

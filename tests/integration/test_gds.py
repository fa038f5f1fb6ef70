"""`nosograph up --gds`, and the example that uses it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from planted_graphs import CLASSES, add_papers

pytestmark = pytest.mark.slow

EXAMPLE = Path(__file__).parents[2] / "examples" / "gds_neighbours.py"
HAS_GDS = "SHOW PROCEDURES YIELD name WHERE name = 'gds.knn.stream'"


@pytest.fixture
def without_gds_afterwards(db):
    if not db.stack.settings.neo4j_version.startswith("5.26."):
        pytest.skip("`up --gds` needs Neo4j 5.26")
    yield
    db.stack.neo4j.stop()
    db.stack.up()
    db.reconnect()
    assert not db.rows(HAS_GDS)


def test_gds_finds_neighbours_and_communities_in_stored_embeddings(db, command, without_gds_afterwards):
    add_papers(db)
    db.rows("CALL noso.gnn.train('m', $definition, {encoder: 'gcn', epochs: 40})", definition=CLASSES)
    db.rows("CALL noso.gnn.write('m', {embeddingProperty: 'embedding', predictions: false})")
    db.rows("CREATE (:Paper {id: 1000})")
    started = command("up", "--gds")
    assert started.returncode == 0, started.stderr
    db.reconnect()
    example = subprocess.run(
        [sys.executable, EXAMPLE, "Paper", "embedding"],
        env=os.environ | {"NOSOGRAPH_HOME": str(db.home.root)},
        capture_output=True,
        text=True,
    )
    assert example.returncode == 0, example.stderr
    rows = [json.loads(line) for line in example.stdout.splitlines()]
    assert sorted(row["node"] for row in rows) == list(range(150))
    assert np.mean([row["node"] % 3 == each % 3 for row in rows for each in row["nearest"]]) > 0.85
    topics_by_community = np.zeros((max(row["community"] for row in rows) + 1, 3))
    np.add.at(
        topics_by_community, tuple(np.transpose([(row["community"], row["node"] % 3) for row in rows])), 1
    )
    assert topics_by_community.max(axis=1).sum() > 0.85 * len(rows)
    assert db.rows("CALL gds.graph.list()") == []

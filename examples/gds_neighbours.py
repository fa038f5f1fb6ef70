"""Graph Data Science on embeddings that Nosograph has stored: each node's nearest neighbours, and communities.

    pip install graphdatascience
    nosograph up --gds
    nosograph cypher "CALL noso.gnn.write('topics', {embeddingProperty: 'embedding'})"
    python examples/gds_neighbours.py Paper embedding

It prints a JSON object for each node.
"""

import json
import sys
from collections.abc import Iterator
from typing import Any
from uuid import uuid4

from graphdatascience import GraphDataScience

from nosograph.graph.names import quoted
from nosograph.settings import load_settings
from nosograph.stack.stack import Stack

NEIGHBOURS = 10


def neighbours_and_communities(gds: GraphDataScience, label: str, key: str) -> Iterator[dict[str, Any]]:
    # Nodes without an embedding are left out.
    graph, _ = gds.graph.project.cypher(
        f"MATCH (n:{quoted(label)}) WHERE n[$key] IS NOT NULL "
        "RETURN gds.graph.project($name, n, null, "
        "{sourceNodeProperties: {vector: n[$key]}, targetNodeProperties: null})",
        key=key,
        name=f"example-{uuid4()}",
    )
    with graph:
        gds.knn.mutate(
            graph,
            node_properties={"vector": "COSINE"},
            top_k=NEIGHBOURS,
            mutate_relationship_type="SIMILAR",
            mutate_property="similarity",
        )
        communities = gds.louvain.stream(graph, relationship_weight_property="similarity")
        similar = gds.graph.relationship_property.stream(graph, "similarity")
    named = gds.run_cypher(
        "MATCH (n) WHERE id(n) IN $ids RETURN id(n) AS node, coalesce(n.id, n.name, elementId(n)) AS name",
        {"ids": communities["nodeId"].tolist()},
    )
    names = dict(zip(named["node"], named["name"].tolist(), strict=True))
    nearest = (
        similar.sort_values("propertyValue", ascending=False)
        .groupby("sourceNodeId")["targetNodeId"]
        .agg(list)
    )
    for node, community in zip(communities["nodeId"], communities["communityId"].tolist(), strict=True):
        yield {
            "node": names[node],
            "community": community,
            "nearest": [names[each] for each in nearest.get(node, [])],
        }


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with Stack(load_settings()).driver() as driver:
        for row in neighbours_and_communities(
            GraphDataScience(driver, arrow=False, show_progress=False), *sys.argv[1:]
        ):
            print(json.dumps(row))

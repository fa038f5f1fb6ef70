"""Relationships that a model wrote, or a reviewer refused. No procedure takes them for facts."""

from nosograph.graph import Graph
from nosograph.mapping.predicates import PROPOSED, REJECTED

PREDICTED_LINK = "PREDICTED_LINK"
PREDICTED_CLASS = "PREDICTED_CLASS"
CASCADED_TO = "CASCADED_TO"
NOT_FACTS = frozenset({PREDICTED_LINK, PREDICTED_CLASS, CASCADED_TO, PROPOSED, REJECTED})


def relationship_types(graph: Graph) -> list[str]:
    """Those in use, sorted."""
    return sorted(row["relationshipType"] for row in graph.read("CALL db.relationshipTypes()"))

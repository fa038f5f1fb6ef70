"""What a model has written into the graph."""

from nosograph.graph import Graph
from nosograph.graph.proposals import PREDICTED_CLASS, PREDICTED_LINK

CLASS_LABEL = "PredictedClass"


def delete_predictions(graph: Graph, model: str) -> int:
    """Gives the number of relationships. A class node stays if a user has linked something to it."""
    (row,) = graph.write(
        f"MATCH ()-[r:{PREDICTED_LINK}|{PREDICTED_CLASS} {{model: $model}}]->() DELETE r RETURN count(r) AS count",
        model=model,
    )
    graph.write(f"MATCH (c:{CLASS_LABEL} {{model: $model}}) WHERE NOT (c)--() DELETE c", model=model)
    return int(row["count"])

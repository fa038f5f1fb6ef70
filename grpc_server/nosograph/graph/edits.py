"""Changes to many stored things, in steps that report progress."""

from collections.abc import Sequence
from typing import Any

from nosograph import progress
from nosograph.graph import Graph

ROWS_PER_STATEMENT = 5000


def write_rows(graph: Graph, task: str, statement: str, rows: Sequence[object]) -> None:
    """Runs the statement for each `row`."""
    for batch in progress.batches(task, rows, ROWS_PER_STATEMENT):
        graph.write(f"UNWIND $rows AS row {statement}", rows=batch)


def delete_links(graph: Graph, element_ids: Sequence[str]) -> None:
    write_rows(
        graph, "Removing relationships", "MATCH ()-[r]->() WHERE elementId(r) = row DELETE r", element_ids
    )


def update_links(graph: Graph, updates: Sequence[tuple[str, dict[str, Any]]]) -> None:
    statement = "MATCH ()-[r]->() WHERE elementId(r) = row[0] SET r += row[1]"
    write_rows(graph, "Updating relationships", statement, updates)

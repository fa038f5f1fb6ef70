"""Changes to many stored things, in steps that report progress."""

import math
from collections.abc import Sequence
from typing import Any

from nosograph import progress
from nosograph.errors import NosographError
from nosograph.graph import Graph

ROWS_PER_STATEMENT = 5000
# The least heap, in bytes, with which Neo4j can commit them.
HEAP_PER_NODE = 6500
HEAP_PER_LINK = 2000


def require_heap(graph: Graph, file: str, nodes: int, links: int) -> None:
    needed = HEAP_PER_NODE * nodes + HEAP_PER_LINK * links
    if needed > graph.heap_bytes:
        raise NosographError(
            f"{file} is too large for Neo4j's heap of {graph.heap_bytes / 2**30:.1f} GB. Set NOSOGRAPH_NEO4J_HEAP "
            f"(or server.memory.heap.max_size) to {math.ceil(1.3 * needed / 2**30)}g, and restart Neo4j."
        )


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

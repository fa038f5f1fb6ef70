"""The caller's database, as the logic sees it."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from nosograph.files import InputFile
from nosograph.graph.snapshots import Selection, Snapshot

NewConcept = tuple[str | None, dict[str, Any]]  # Label, properties
NewLink = tuple[str, str, str, dict[str, Any]]  # Start id, type, end id, properties


class Graph(Protocol):
    """Everything happens in the caller's transaction, so a call that fails has changed nothing."""

    # Neo4j's largest heap.
    heap_bytes: int

    def snapshot(self, selection: Selection) -> Snapshot: ...

    def read(self, cypher: str, /, **parameters: object) -> list[dict[str, Any]]: ...

    def read_guarded(self, cypher: str, max_rows: int, seconds: float) -> dict[str, Any]:
        """For a query that no one has vouched for, as RunGuardedQuery in call.proto describes it."""

    def write(self, cypher: str, /, **parameters: object) -> list[dict[str, Any]]: ...

    def read_numbers(self, cypher: str, /, **parameters: object) -> tuple[np.ndarray, np.ndarray]:
        """Of one column: how many numbers each row has, or -1 if it has something else; and all of them."""

    def create_concepts(self, concepts: Sequence[NewConcept]) -> None: ...

    def create_links(self, links: Sequence[NewLink]) -> None: ...

    def file(self, path: str) -> InputFile:
        """A file in Neo4j's import folder."""

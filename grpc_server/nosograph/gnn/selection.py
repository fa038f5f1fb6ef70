"""The nodes and relationships that a definition selects, as the graph holds them now."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nosograph import progress
from nosograph.errors import NosographError
from nosograph.gnn.definition import Definition
from nosograph.gnn.splits import TRAIN, part_named
from nosograph.graph import Graph
from nosograph.graph.names import quoted

MAX_NODES = 1_000_000
MAX_RELATIONSHIPS = 5_000_000
NODES_PER_READ = 20_000
# Neo4j's own numbers cross far faster than element ids, and hold for the length of a transaction.
EACH_NODE = "UNWIND $ids AS id MATCH (n) WHERE id(n) = id"


@dataclass(frozen=True)
class Links:
    """The relationships of one type."""

    # [2, relationships]: the places of their start and end nodes.
    ends: np.ndarray
    # What each one's split property says.
    parts: np.ndarray


@dataclass(frozen=True)
class Selected:
    """A node is its place in `ids`. Each label's nodes lie together."""

    graph: Graph
    definition: Definition
    ids: np.ndarray
    spans: dict[str, slice]
    links: dict[str, Links]

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def kinds(self) -> np.ndarray:
        """Each node's label, as a place in `spans`."""
        return np.repeat(np.arange(len(self.spans)), [each.stop - each.start for each in self.spans.values()])

    @cached_property
    def element_ids(self) -> list[str]:
        return self.read("elementId(n)", slice(None))

    def values(self, key: str, nodes: slice | np.ndarray = slice(None)) -> list[Any]:
        return self.read("n[$key]", nodes, key=key)

    def read(self, expression: str, nodes: slice | np.ndarray, **parameters: object) -> list[Any]:
        query = f"{EACH_NODE} RETURN collect([{expression}]) AS values"
        return [
            value
            for ids in in_steps("Reading properties", self.ids[nodes])
            for (value,) in self.graph.read(query, ids=ids, **parameters)[0]["values"]
        ]

    def describe(self, node: int) -> str:
        label = list(self.spans)[self.kinds[node]]
        return f"the {label} node with the element id '{self.read('elementId(n)', np.array([node]))[0]}'"


def select(graph: Graph, definition: Definition, labels: Sequence[str] | None = None) -> Selected:
    """A node with several of the labels counts under the first of `labels`, by default the rarest."""
    sizes = {label: _count(graph, f"(:{quoted(label)})") for label in definition.nodes}
    _limit("nodes", max(sizes.values()), MAX_NODES)
    total = sum(_count(graph, f"()-[:{quoted(each)}]->()") for each in definition.types)
    _limit("relationships", total, MAX_RELATIONSHIPS)
    ids, spans = np.empty(0, dtype=np.int64), {}
    for label in labels or sorted(sizes, key=lambda label: (sizes[label], label)):
        progress.report("Reading nodes")
        (row,) = graph.read(f"MATCH (n:{quoted(label)}) RETURN collect(id(n)) AS ids")
        new = np.setdiff1d(np.array(row["ids"], dtype=np.int64), ids)
        spans[label] = slice(len(ids), len(ids) + len(new))
        ids = np.concatenate([ids, new])
        _limit("nodes", len(ids), MAX_NODES)
    return Selected(graph, definition, ids, spans, _links(graph, definition, ids))


def require_content(selected: Selected) -> None:
    graph = selected.graph
    for label, span in selected.spans.items():
        if span.start == span.stop and not _count(graph, f"(:{quoted(label)})"):
            known = _listed(graph.read("CALL db.labels()"))
            raise NosographError(f"No node has the label '{label}'. The labels in use are: {known}.")
    for kind, links in selected.links.items():
        if not len(links.parts):
            found = graph.read(
                f"MATCH (a)-[:{quoted(kind)}]->(b) RETURN labels(a) AS start, labels(b) AS end LIMIT 1"
            )
            if found:
                start, end = (":".join(found[0][each]) for each in ("start", "end"))
                raise NosographError(
                    f"No '{kind}' relationship joins two of the selected nodes. One leads from (:{start}) "
                    f"to (:{end}): add both labels to 'nodes'."
                )
            known = _listed(graph.read("CALL db.relationshipTypes()"))
            raise NosographError(f"No relationship has the type '{kind}'. The types in use are: {known}.")


def in_steps(task: str, ids: np.ndarray, size: int = NODES_PER_READ) -> Iterator[np.ndarray]:
    for start in range(0, len(ids), size):
        progress.report(task, start, len(ids))
        yield ids[start : start + size]


def _links(graph: Graph, definition: Definition, ids: np.ndarray) -> dict[str, Links]:
    query = (
        f"{EACH_NODE} MATCH (n)-[r:{'|'.join(map(quoted, definition.types))}]->(other) "
        "RETURN type(r) AS type, CASE WHEN type(r) IN $divided THEN r[$split] END AS part, "
        "collect(id) AS starts, collect(id(other)) AS ends"
    )
    divided = definition.link_targets if definition.split else []
    order = ids.argsort()
    found = {kind: [np.empty((3, 0), dtype=np.int64)] for kind in definition.types}
    for step in in_steps("Reading relationships", ids):
        for row in graph.read(query, ids=step, divided=divided, split=definition.split or "split"):
            part = TRAIN if row["part"] is None else part_named(row["part"])
            if part is None:
                raise NosographError(
                    f"A '{row['type']}' relationship has {row['part']!r} in '{definition.split}'. "
                    "A split property holds 'train', 'val' or 'test'."
                )
            ends = np.array([row["starts"], row["ends"]], dtype=np.int64)
            places = order[np.searchsorted(ids, ends, sorter=order) % len(ids)]
            places = places[:, ids[places[1]] == ends[1]]
            found[row["type"]].append(np.vstack([places, np.full(places.shape[1], part)]))
    tables = {kind: np.hstack(each) for kind, each in found.items()}
    return {kind: Links(table[:2], table[2]) for kind, table in tables.items()}


def _count(graph: Graph, pattern: str) -> int:
    return int(graph.read(f"MATCH {pattern} RETURN count(*) AS count")[0]["count"])


def _limit(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise NosographError(
            f"The definition selects {count:,} {what}, and the limit is {limit:,}. "
            "Give a part of the graph a label or type of its own, and select that."
        )


def _listed(rows: list[dict[str, Any]]) -> str:
    return ", ".join(sorted(name for row in rows for name in row.values())[:50]) or "none"

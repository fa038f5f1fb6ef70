"""Mappings and their runs in the graph."""

import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import orjson

from nosograph import progress
from nosograph.graph import Graph, NewLink
from nosograph.graph.edits import delete_links, update_links
from nosograph.mapping.predicates import IN_FORCE, MAPPING_TYPES

ANY_MAPPING = "|".join(MAPPING_TYPES)
# The `origin` of what noso.map.write made, which alone a later run may replace.
MACHINE = "map.write"
PROPERTIES = ("predicate", "confidence", "method", "rationale", "run", "reviewedBy", "origin")
_PREDICATE_OF_TYPE = {kind: predicate for predicate, kind in reversed(IN_FORCE.items())}


@dataclass(slots=True)
class StoredMapping:
    subject: str
    type: str
    object: str
    element_id: str
    properties: dict[str, Any]

    @property
    def predicate(self) -> str | None:
        return predicate_of(self.type, self.properties.get("predicate"))

    @property
    def reviewed(self) -> bool:
        return "reviewedBy" in self.properties

    @property
    def by_machine(self) -> bool:
        return self.properties.get("origin") == MACHINE and not self.reviewed


def predicate_of(kind: str, stated: str | None) -> str | None:
    """The type decides, since a mapping made in plain Cypher may state no predicate."""
    return stated if IN_FORCE.get(stated or "") == kind else _PREDICATE_OF_TYPE.get(kind, stated)


def mappings_from(graph: Graph, subjects: Collection[str]) -> list[StoredMapping]:
    found = []
    for batch in progress.batches("Reading mappings", list(subjects), 20_000):
        rows = graph.read(
            f"""
            UNWIND $ids AS id MATCH (:Concept {{id: id}})-[r:{ANY_MAPPING}]->(o:Concept)
            RETURN [id, type(r), o.id, elementId(r), properties(r)] AS mapping
            """,
            ids=batch,
        )
        found += [StoredMapping(*row["mapping"]) for row in rows]
    return found


def replace_mappings(graph: Graph, old: Sequence[StoredMapping], new: Sequence[NewLink]) -> None:
    """A mapping that stays is updated in place, and so keeps any properties that users gave it."""
    reusable = {(each.subject, each.type, each.object): each.element_id for each in old}
    updates, created = {}, []
    for subject, kind, target, properties in new:
        if element_id := reusable.pop((subject, kind, target), None):
            updates[element_id] = {**dict.fromkeys(PROPERTIES), **properties}
        else:
            created.append((subject, kind, target, properties))
    delete_links(graph, [each.element_id for each in old if each.element_id not in updates])
    update_links(graph, list(updates.items()))
    graph.create_links(created)


def new_run_id() -> str:
    return str(uuid.uuid4())


def record_run(graph: Graph, run: str, user: str, config: object, **facts: object) -> None:
    graph.write(
        "CREATE (run:MappingRun {id: $id, at: datetime()}) SET run += $facts",
        id=run,
        facts={"user": user, "config": orjson.dumps(config).decode(), **facts},
    )


def describe_mappings_touching(graph: Graph, ids: Collection[str]) -> list[str]:
    if not ids:
        return []
    rows = graph.read(
        f"""
        UNWIND $ids AS id MATCH (:Concept {{id: id}})-[r:{ANY_MAPPING}]-() WHERE NOT r:REJECTED_MATCH
        RETURN DISTINCT startNode(r).id + ' ' + type(r) + ' ' + endNode(r).id AS line ORDER BY line
        """,
        ids=list(ids),
    )
    return [row["line"] for row in rows]

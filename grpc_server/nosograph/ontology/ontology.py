"""An ontology as the graph holds it now."""

from collections.abc import Iterable
from dataclasses import fields
from difflib import get_close_matches
from functools import cached_property
from typing import Any

from pydantic.alias_generators import to_camel

from nosograph.errors import NosographError
from nosograph.graph import Graph
from nosograph.graph.snapshots import Selection, Snapshot
from nosograph.ontology.identifiers import IdIndex, prefix_key, readings
from nosograph.ontology.release import IS_A, Concept

# The node property of each field of Concept but its id.
PROPERTIES = {field.name: to_camel(field.name) for field in fields(Concept) if field.name != "id"}
LIST_FIELDS = frozenset(field.name for field in fields(Concept) if field.type == list[str])
_NOTHING: list[str] = []


class Ontology:
    """Read-only, and shared between calls. Concepts are known by their position in id order."""

    def __init__(self, name: str, snapshot: Snapshot) -> None:
        content = snapshot.content()
        self.name = name
        self.snapshot = snapshot
        self.concepts = _concepts(content["concepts"])
        self.position = {concept.id: index for index, concept in enumerate(self.concepts)}
        self.ids = IdIndex(name, self.concepts)
        self.parents: list[list[int]] = [[] for _ in self.concepts]
        for start, _, end in content["links"]:
            if end in self.position:
                self.parents[self.position[start]].append(self.position[end])
        self._ancestors: dict[int, frozenset[int]] = {}

    @cached_property
    def live(self) -> list[int]:
        return [index for index, concept in enumerate(self.concepts) if not concept.obsolete]

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.concepts]
        for child, parents in enumerate(self.parents):
            for parent in parents:
                children[parent].append(child)
        return children

    def ancestors(self, index: int) -> frozenset[int]:
        if index not in self._ancestors:
            self._ancestors[index] = frozenset(_reachable([index], self.parents))
        return self._ancestors[index]

    def descendants(self, index: int) -> set[int]:
        return _reachable([index], self.children)

    def stem(self, index: int) -> int:
        """The concept that this one merely adds a seventh character to, or else itself."""
        parents = self.parents[index]
        return parents[0] if self.concepts[index].qualifier and len(parents) == 1 else index

    def require(self, text: str) -> int:
        """The position of the live concept that an id, however typed, stands for."""
        concept = self.ids.find(text)
        if concept is None:
            raise NosographError(
                f"{self.name} has no concept '{text}'. "
                f"Find its id with noso.search(text, {{ontology: '{self.name}'}})."
            )
        if concept.obsolete:
            advice = (
                f"Consider {', '.join(concept.consider)}"
                if concept.consider
                else "Find another with noso.search"
            )
            raise NosographError(f"{concept.id} is obsolete and has no single replacement. {advice}.")
        return self.position[concept.id]


def _reachable(starts: Iterable[int], neighbours: list[list[int]]) -> set[int]:
    """Safe on the cycles that plain Cypher can make."""
    found: set[int] = set()
    pending = list(starts)
    while pending:
        fresh = [each for each in neighbours[pending.pop()] if each not in found]
        found.update(fresh)
        pending += fresh
    return found


def as_texts(value: Any) -> list[str]:
    """A list property, which plain Cypher may have set to one text, or to numbers."""
    if value is None:
        return _NOTHING
    return [str(each) for each in value] if isinstance(value, list) else [str(value)]


def _concepts(rows: list[list[Any]]) -> list[Concept]:
    if not rows:
        return []
    ids, *columns = zip(*rows, strict=True)
    typed: list[Iterable[Any]] = []
    for field, column in zip(PROPERTIES, columns, strict=True):
        if field in LIST_FIELDS:
            typed.append(map(as_texts, column))
        elif field == "obsolete":
            typed.append([value is True for value in column])
        else:
            typed.append([None if value is None else str(value) for value in column])
    return list(map(Concept, ids, *typed, strict=True))


def census(graph: Graph) -> dict[str, int]:
    """The number of concepts of each ontology."""
    counts: dict[str, int] = graph.snapshot(Selection()).content()
    return counts


def loaded_name(graph: Graph, name: str) -> str | None:
    """The name under which the graph holds an ontology, however it is typed."""
    names = census(graph)
    if name in names:
        return name
    alike = [each for each in names if prefix_key(each) == prefix_key(name)]
    return alike[0] if len(alike) == 1 else None


def required_name(graph: Graph, name: str) -> str:
    if found := loaded_name(graph, name):
        return found
    names = list(census(graph))
    close = get_close_matches(name.upper(), names, n=1)
    hint = f" Did you mean '{close[0]}'?" if close else ""
    raise NosographError(
        f"No ontology '{name}' is loaded.{hint} Loaded: {', '.join(names) or 'none'}. "
        "Load one with noso.ontology.load(file)."
    )


def open_ontology(graph: Graph, name: str) -> Ontology:
    name = required_name(graph, name)
    snapshot = graph.snapshot(Selection(name, tuple(PROPERTIES.values()), (IS_A,)))
    return snapshot.derive(Ontology, lambda: Ontology(name, snapshot))


def ontology_with(graph: Graph, text: str) -> Ontology:
    """The one loaded ontology that has a concept with this id, however it is typed."""
    named = (loaded_name(graph, prefix) for prefix, _ in readings(text) if prefix)
    if name := next(filter(None, named), None):
        return open_ontology(graph, name)
    holders = [each for name in census(graph) if (each := open_ontology(graph, name)).ids.find(text)]
    if not holders:
        raise NosographError(
            f"No loaded ontology has a concept '{text}'. Find its id with noso.search(text)."
        )
    if len(holders) > 1:
        names = " and ".join(each.name for each in holders)
        raise NosographError(
            f"'{text}' is in {names}. Give it with its prefix, as in {holders[0].name}:{text}."
        )
    return holders[0]

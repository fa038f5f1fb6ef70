"""Where a cascade starts. Messages never quote a seed, which may be a patient's finding."""

from collections.abc import Sequence
from typing import Any

from nosograph.arguments import text_list
from nosograph.errors import NosographError
from nosograph.graph import Graph
from nosograph.ontology.ontology import ontology_with


def seed_list(name: str, values: Any) -> list[str]:
    """One seed or a list of them. The plugin has put each node's element id in its place."""
    if not values:
        raise NosographError(f"The argument '{name}' is null or empty. Give it nodes or concept ids.")
    return text_list(name, values if isinstance(values, list) else [values])


def element_ids(graph: Graph, seeds: Sequence[str]) -> list[str]:
    found = _find(graph, seeds)
    return [found.get(seed) or _however_typed(graph, index, seed) for index, seed in enumerate(seeds)]


def _find(graph: Graph, seeds: Sequence[str]) -> dict[str, str]:
    rows = graph.read(
        "UNWIND $seeds AS seed MATCH (n) WHERE elementId(n) = seed RETURN seed, elementId(n) AS node UNION "
        "UNWIND $seeds AS seed MATCH (n:Concept {id: seed}) RETURN seed, elementId(n) AS node",
        seeds=seeds,
    )
    return {row["seed"]: row["node"] for row in rows}


def _however_typed(graph: Graph, index: int, seed: str) -> str:
    try:
        ontology = ontology_with(graph, seed)
        curie = ontology.concepts[ontology.require(seed)].id
    except NosographError:
        raise NosographError(
            f"seeds[{index}] is not a node, an element id or the id of one concept. "
            "MATCH the node, or find its id with noso.search(text)."
        ) from None
    return _find(graph, [curie])[curie]

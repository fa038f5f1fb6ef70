"""Reads the part of the graph that a cascade can reach."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Literal

import numpy as np
from pydantic import Field

from nosograph import progress
from nosograph.cascade.simulation import Network
from nosograph.config import Config
from nosograph.errors import NosographError
from nosograph.graph import Graph
from nosograph.graph.proposals import NOT_FACTS, relationship_types

MAX_EDGES = 2_000_000
NODES_PER_QUERY = 2000
DEFAULT_PROBABILITY = 0.1
_PATTERNS = {"out": "(a)-[r]->(b)", "in": "(a)<-[r]-(b)", "both": "(a)-[r]-(b)"}


class ReachConfig(Config):
    relationships: str | list[str] | None = None
    direction: Literal["out", "in", "both"] = "out"
    # With `weight`, for the relationships that lack it.
    probability: float | None = Field(None, ge=0, le=1)
    weight: str | None = Field(None, min_length=1)
    max_steps: int | None = Field(None, ge=1)


@dataclass(frozen=True)
class Reach:
    network: Network
    # Element ids, by position in the network.
    nodes: list[str]
    edges: list[str]


def read_reach(graph: Graph, seeds: Sequence[str], config: ReachConfig) -> Reach:
    """Breadth first from the seeds' element ids, so the rest of the graph costs nothing."""
    statement = (
        f"UNWIND range(0, size($ids) - 1) AS place MATCH {_PATTERNS[config.direction]} "
        "WHERE elementId(a) = $ids[place] AND type(r) IN $types WITH place, r, b LIMIT $room "
        "RETURN collect(place) AS places, collect(elementId(r)) AS edges, collect(elementId(b)) AS targets, "
        + ("collect(coalesce(r[$weight], $fallback, false))" if config.weight else "collect(null)")
        + " AS weights"
    )
    fixed = {"types": _types(graph, config), "weight": config.weight, "fallback": config.probability}
    positions = {each: index for index, each in enumerate(dict.fromkeys(seeds))}
    nodes, seed_count = list(positions), len(positions)
    edges: list[str] = []
    sources: list[int] = []
    targets: list[int] = []
    weights: list[float] = []
    done, step = 0, 0
    while done < len(nodes) and step != config.max_steps:
        step += 1
        for ids in progress.batches("Reading the graph", nodes[done:], NODES_PER_QUERY):
            (found,) = graph.read(statement, ids=ids, room=MAX_EDGES + 1 - len(edges), **fixed)
            edges += found["edges"]
            if len(edges) > MAX_EDGES:
                raise NosographError(
                    f"The seeds can reach more than {MAX_EDGES:,} relationships, which is the limit. "
                    "Give fewer 'relationships', or a 'maxSteps'."
                )
            sources += [done + place for place in found["places"]]
            for target in found["targets"]:
                if target not in positions:
                    positions[target] = len(nodes)
                    nodes.append(target)
                targets.append(positions[target])
            if config.weight:
                weights += _checked(found["weights"], found["edges"], config.weight)
            done += len(ids)
    probability = DEFAULT_PROBABILITY if config.probability is None else config.probability
    chances = np.array(weights, dtype=float) if config.weight else np.full(len(edges), probability)
    starts, ends = (np.array(each, dtype=np.intp) for each in (sources, targets))
    order = np.argsort(starts, kind="stable")
    network = Network(len(nodes), seed_count, starts[order], ends[order], chances[order])
    return Reach(network, nodes, [edges[each] for each in order.tolist()])


def _types(graph: Graph, config: ReachConfig) -> list[str]:
    present = relationship_types(graph)
    if config.relationships is None:
        return [each for each in present if each not in NOT_FACTS]
    wanted = [config.relationships] if isinstance(config.relationships, str) else config.relationships
    if not wanted:
        raise NosographError("Config key 'relationships' is empty. Name a type, or leave it out for all.")
    for name in wanted:
        if name not in present:
            close = get_close_matches(name.upper(), present, n=1)
            hint = f" Did you mean '{close[0]}'?" if close else ""
            raise NosographError(f"The graph has no relationship of type '{name}'.{hint}")
    return wanted


def _checked(values: list[Any], edges: Sequence[str], weight: str) -> list[float]:
    for value, edge in zip(values, edges, strict=True):
        if value is False:
            raise NosographError(
                f"Relationship {edge} has no '{weight}'. Set it, or give a 'probability' for those without."
            )
        if type(value) not in (int, float) or not 0 <= value <= 1:
            raise NosographError(
                f"The '{weight}' of relationship {edge} is not a number from 0 to 1. A weight is the chance "
                "that its relationship carries the cascade: scale it first."
            )
    return values

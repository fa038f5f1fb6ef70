"""noso.cascade and noso.cascade.write"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np
from pydantic import Field

from nosograph import progress
from nosograph.cascade.reach import Reach, ReachConfig, read_reach
from nosograph.cascade.seeds import element_ids
from nosograph.cascade.simulation import Spread, simulate
from nosograph.context import Context
from nosograph.graph import Graph
from nosograph.graph.edits import ROWS_PER_STATEMENT
from nosograph.graph.proposals import CASCADED_TO


class SpreadConfig(ReachConfig):
    runs: int = Field(10_000, ge=1, le=10_000_000)
    seed: int = Field(0, ge=0, lt=2**32)


class CascadeConfig(SpreadConfig):
    min_probability: float = Field(0, ge=0, le=1)
    top_k: int | None = Field(None, ge=1)


class CascadeWriteConfig(SpreadConfig):
    name: str = Field("default", min_length=1, max_length=200)
    min_score: float = Field(0.01, ge=0, le=1)


@dataclass(slots=True)
class Activation:
    # The plugin puts nodes and relationships in place of their element ids.
    node: str
    id: str
    name: str | None
    probability: float
    standard_error: float
    step: float
    edges: list[str]
    from_ids: list[str]
    shares: list[float]


@dataclass
class Enrichment:
    model: str
    reached: int
    expected: float
    written: int
    removed: int


def cascade(context: Context, seeds: Sequence[str], config: CascadeConfig) -> Iterator[Activation]:
    reach, spread = _spread(context.graph, seeds, config)
    network, chances = reach.network, spread.probabilities
    ranked = np.lexsort((spread.steps, -chances))
    ranked = ranked[(chances[ranked] > 0) & (chances[ranked] >= config.min_probability)][: config.top_k]
    carriers = np.flatnonzero((spread.shares > 0) & np.isin(network.targets, ranked))
    carriers = carriers[np.lexsort((-spread.shares[carriers], network.targets[carriers]))]
    bounds = np.searchsorted(network.targets[carriers], np.arange(network.nodes + 1)).tolist()
    labels = _labels(context.graph, reach, np.union1d(ranked, network.sources[carriers]).tolist())
    for node in ranked.tolist():
        chance, edges = float(chances[node]), carriers[bounds[node] : bounds[node + 1]]
        yield Activation(
            reach.nodes[node],
            *labels[node],
            chance,
            sqrt(chance * (1 - chance) / config.runs),
            float(spread.steps[node]),
            [reach.edges[each] for each in edges.tolist()],
            [labels[each][0] for each in network.sources[edges].tolist()],
            spread.shares[edges].tolist(),
        )


def write_cascade(context: Context, seeds: Sequence[str], config: CascadeWriteConfig) -> list[Enrichment]:
    graph, model = context.graph, f"cascade/{config.name}"
    reach, spread = _spread(graph, seeds, config)
    network = reach.network
    # Parallel relationships become one.
    pairs, places = np.unique(network.sources * network.nodes + network.targets, return_inverse=True)
    scores = np.bincount(places, spread.shares)
    kept = (scores > 0) & (scores >= config.min_score)
    sources, targets = np.divmod(pairs[kept], network.nodes)
    rows = [
        (reach.nodes[source], reach.nodes[target], score, spread.probabilities[target])
        for source, target, score in zip(sources, targets, scores[kept], strict=True)
    ]
    (old,) = graph.write(
        f"MATCH ()-[r:{CASCADED_TO} {{model: $model}}]->() DELETE r RETURN count(r) AS count", model=model
    )
    for batch in progress.batches("Writing the cascade", rows, ROWS_PER_STATEMENT):
        graph.write(
            "UNWIND $rows AS row MATCH (a) WHERE elementId(a) = row[0] MATCH (b) WHERE elementId(b) = row[1] "
            f"CREATE (a)-[:{CASCADED_TO} {{model: $model, score: row[2], probability: row[3]}}]->(b)",
            rows=batch,
            model=model,
        )
    chances = spread.probabilities
    return [Enrichment(model, int((chances > 0).sum()), float(chances.sum()), len(rows), old["count"])]


def _spread(graph: Graph, seeds: Sequence[str], config: SpreadConfig) -> tuple[Reach, Spread]:
    reach = read_reach(graph, element_ids(graph, seeds), config)
    return reach, simulate(reach.network, config.runs, config.max_steps, config.seed)


def _labels(graph: Graph, reach: Reach, nodes: Sequence[int]) -> dict[int, tuple[str, str | None]]:
    """Each node's `id` property, or else its element id, and its `name`."""
    labels: dict[int, tuple[str, str | None]] = {}
    for batch in progress.batches("Reading names", nodes, ROWS_PER_STATEMENT):
        # A node that another transaction has just deleted keeps its row.
        rows = graph.read(
            "UNWIND $nodes AS node OPTIONAL MATCH (n) WHERE elementId(n) = node[1] RETURN node[0] AS place, "
            "coalesce(toStringOrNull(n.id), node[1]) AS id, toStringOrNull(n.name) AS name",
            nodes=[(each, reach.nodes[each]) for each in batch],
        )
        labels |= {row["place"]: (row["id"], row["name"]) for row in rows}
    return labels

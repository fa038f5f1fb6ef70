"""noso.gnn.generate"""

from collections.abc import Iterator
from dataclasses import dataclass
from heapq import nlargest
from itertools import count
from typing import Any, Literal

import numpy as np
import xxhash
from pydantic import Field
from scipy.special import logit

from nosograph.config import Config
from nosograph.context import Context
from nosograph.errors import NosographError
from nosograph.gnn.models import Opened
from nosograph.gnn.ranking import Link, once_each, rankers
from nosograph.gnn.small_graphs import SmallGraph, adjacency_of, neighbourhoods
from nosograph.graph.proposals import PREDICTED_LINK

MAX_COUNT = 10_000
# The fewest candidates of each node that links are drawn from.
CANDIDATES = 10
MOST_SOURCES = 2000


class GenerateConfig(Config):
    kind: Literal["graphs", "links"] | None = None
    count: int = Field(10, ge=1, le=MAX_COUNT)
    seed: int = Field(0, ge=0, lt=2**32)


@dataclass(slots=True)
class Generated:
    graph: int | None
    # As VirtualPath.java reads it.
    path: dict[str, Any]
    from_id: str
    type: str
    to_id: str
    score: float | None


def generate(context: Context, name: str, config: GenerateConfig) -> Iterator[Generated]:
    model = Opened.named(context, name)
    encoder = model.stored.card["encoder"]
    kinds = {"graphrnn": ["graphs"], "vgae": ["graphs", "links"]}.get(encoder, ["links"])
    kind = config.kind or kinds[0]
    if model.definition.task == "nodeClassification" or kind not in kinds:
        raise NosographError(
            f"'{name}' cannot generate {config.kind or 'anything'}. Graphs need the encoder graphrnn or vgae, "
            "and links a model of the task 'linkPrediction'."
        )
    # Negative, as virtual ids are, apart from other calls', and exact as a JavaScript number.
    numbers = count(-2 - (xxhash.xxh32_intdigest(f"{model.stored.checksum}{config}".encode()) << 20), -1)
    random = np.random.default_rng(config.seed)
    if kind == "links":
        elements = model.selected.element_ids
        for link in proposed_links(model, config.count, random):
            facts = {"type": link.type, "score": link.score, "model": name}
            ends = {"start": {"stored": elements[link.source]}, "end": {"stored": elements[link.target]}}
            path = ends | {"id": next(numbers), "type": PREDICTED_LINK, "properties": facts}
            yield Generated(
                None, path, model.names[link.source], link.type, model.names[link.target], link.score
            )
        return
    if encoder == "graphrnn":
        graphs = model.family.draw_graphs(model.stored, config.count, random)
    else:
        graphs = _redrawn_neighbourhoods(model, config.count, random)
    for index, graph in enumerate(graphs):
        yield from _drawn(model, index, graph, numbers)


def proposed_links(model: Opened, wanted: int, random: np.random.Generator) -> list[Link]:
    """New links, drawn in proportion to their odds among some nodes' best candidates."""
    scorer = model.family.scorer(model.context, model.stored, model.selected, random)
    top_k = max(CANDIDATES, 4 * wanted // min(MOST_SOURCES, len(model.selected) or 1))
    links = (
        link
        for each in rankers(model, scorer, None)
        for link in each.best_of_sample(MOST_SOURCES, top_k, random)
    )
    drawn = nlargest(wanted, once_each(model, links), key=lambda link: logit(link.score) + random.gumbel())
    return sorted(drawn, key=lambda link: -link.score)


def _redrawn_neighbourhoods(model: Opened, wanted: int, random: np.random.Generator) -> Iterator[SmallGraph]:
    """Nodes from the VGAE's posterior around a stored node, with as many links as there, drawn by their odds."""
    scorer = model.family.scorer(model.context, model.stored, model.selected, random)
    (ranker,), adjacency = rankers(model, scorer, None), adjacency_of(model.selected)
    if not adjacency.nnz:
        raise NosographError(f"A VGAE draws around stored '{ranker.type}' relationships, and none is left.")
    for nodes in neighbourhoods(adjacency, wanted, random, repeat=True):
        logits = ranker.logits(nodes, nodes)
        upper = np.triu_indices(len(nodes), 1)
        draws = np.maximum(logits, logits.T)[upper] + random.gumbel(size=len(upper[0]))
        chosen = np.argsort(-draws)[: min(adjacency[nodes][:, nodes].nnz // 2, np.isfinite(draws).sum())]
        links = np.zeros(logits.shape, dtype=bool)
        links[upper[0][chosen], upper[1][chosen]] = True
        yield SmallGraph(model.selected.kinds[nodes], links | links.T)


def _drawn(model: Opened, index: int, graph: SmallGraph, numbers: Iterator[int]) -> Iterator[Generated]:
    """A link takes the commonest type and direction between its labels."""
    card = model.stored.card
    joins = {frozenset((each["start"], each["end"])): each for each in reversed(card["joins"])}
    nodes = [
        {
            "id": next(numbers),
            "label": card["labels"][kind],
            "properties": {"id": f"{index}.{place}", "graph": index},
        }
        for place, kind in enumerate(graph.kinds)
    ]
    for first, second in np.argwhere(np.triu(graph.adjacency)):
        start, end = nodes[first], nodes[second]
        join = joins[frozenset((start["label"], end["label"]))]
        if start["label"] != join["start"]:
            start, end = end, start
        facts = {"id": next(numbers), "type": join["type"], "properties": {"model": model.stored.name}}
        names = [each["properties"]["id"] for each in (start, end)]
        yield Generated(index, {"start": start, "end": end} | facts, names[0], join["type"], names[1], None)

"""noso.gnn.stream"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from nosograph.config import Config
from nosograph.context import Context
from nosograph.errors import NosographError
from nosograph.gnn.definition import Names
from nosograph.gnn.models import NodeName, Opened
from nosograph.gnn.ranking import Link, Scorer, rankers

LINK_KEYS = frozenset(
    {"sources", "targets", "pairs", "types", "top_k", "include_existing", "generate", "seed"}
)
CLASS_KEYS = frozenset({"nodes", "property"})


class ApplyConfig(Config):
    nodes: list[NodeName] | None = None
    sources: list[NodeName] | None = None
    targets: list[NodeName] | None = None
    pairs: list[Annotated[list[NodeName], Field(min_length=2, max_length=2)]] | None = None
    types: Names | None = None
    top_k: int = Field(10, ge=1)
    min_score: float = Field(0, ge=0, le=1)


class PredictConfig(ApplyConfig):
    include_existing: bool = False


@dataclass(slots=True)
class ClassRow:
    # The plugin puts nodes in place of their element ids.
    node: str
    node_id: str
    predicted: Any
    probability: float


@dataclass(slots=True)
class LinkRow:
    source: str
    source_id: str
    type: str
    target: str
    target_id: str
    score: float
    rank: int | None
    existing: bool


def stream_predictions(context: Context, name: str, config: PredictConfig) -> Iterator[ClassRow | LinkRow]:
    model = open_predictor(context, name, config)
    elements, names = model.selected.element_ids, model.names
    if model.definition.task == "nodeClassification":
        classified = model.family.classify(context, model.stored, model.selected)
        for node, predicted, probability in predicted_classes(model, classified, config):
            yield ClassRow(elements[node], names[node], predicted, probability)
        return
    scorer = model.family.scorer(context, model.stored, model.selected)
    for link in predicted_links(model, scorer, config, config.include_existing):
        start, end = ((elements[node], names[node]) for node in (link.source, link.target))
        yield LinkRow(*start, link.type, *end, link.score, link.rank, link.existing)


def open_predictor(context: Context, name: str, config: ApplyConfig) -> Opened:
    model = Opened.named(context, name)
    if model.stored.card["encoder"] == "graphrnn":
        raise NosographError(f"'{name}' makes new graphs and predicts nothing. Call noso.gnn.generate.")
    classes = model.definition.task == "nodeClassification"
    fields = type(config).model_fields
    foreign = LINK_KEYS if classes else CLASS_KEYS
    for key in sorted(config.model_fields_set & foreign):
        own = ", ".join(str(field.alias) for each, field in fields.items() if each not in foreign)
        raise NosographError(
            f"Config key '{fields[key].alias}' does not apply to '{name}', which predicts "
            f"{'classes' if classes else 'links'}. The keys for it are: {own}."
        )
    if config.pairs is not None and config.model_fields_set & {"sources", "targets", "top_k", "generate"}:
        raise NosographError(
            "'pairs' scores the given pairs and no others. Remove it, or the keys that search."
        )
    return model


def predicted_classes(
    model: Opened, classified: Any, config: ApplyConfig
) -> Iterator[tuple[int, Any, float]]:
    card = model.stored.card
    wanted = model.having(card["classified"])
    nodes = np.flatnonzero(wanted & classified.known)
    if config.nodes is not None:
        nodes = model.find("nodes", config.nodes, wanted, classified.known)
        for index in np.flatnonzero(~wanted[nodes])[:1]:
            raise NosographError(
                f"nodes[{index}] is {model.selected.describe(int(nodes[index]))}, but the model classifies "
                f"{', '.join(card['classified'])} only. Leave it out."
            )
    for node in nodes[classified.probabilities[nodes] >= config.min_score].tolist():
        yield node, card["classes"][classified.answers[node]], float(classified.probabilities[node])


def predicted_links(
    model: Opened, scorer: Scorer, config: ApplyConfig, include_existing: bool
) -> Iterator[Link]:
    for ranker in rankers(model, scorer, config.types):
        if config.pairs is None:
            links = ranker.best(config.sources, config.targets, config.top_k, include_existing)
        else:
            links = ranker.given(config.pairs)
        yield from (each for each in links if each.score >= config.min_score)

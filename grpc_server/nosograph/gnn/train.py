"""noso.gnn.train"""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from nosograph.context import Context
from nosograph.errors import NosographError
from nosograph.gnn.definition import ENCODERS, TRIPLE_MODELS, Definition, TrainConfig
from nosograph.gnn.models import family
from nosograph.gnn.selection import Selected, require_content, select
from nosograph.learning.store import Trained, save_model

MAX_NAME_LENGTH = 200
MAX_CONVOLVED_TYPES = 64


@dataclass
class TrainedModel:
    name: str
    task: str
    encoder: str
    metric: str
    score: float
    metrics: dict[str, float]
    nodes: int
    relationships: int
    seconds: float


def train_model(
    context: Context, name: str, definition: Definition, config: TrainConfig
) -> list[TrainedModel]:
    started = time.monotonic()
    _require_free(context, name, config)
    config = config.model_copy(update={"encoder": _encoder(definition, config)})
    selected = select(context.graph, definition)
    require_content(selected)
    trained: Trained = family(definition.task, config.encoder).train(context, selected, config)
    metrics = _flat(trained.card["metrics"])
    sizes = {
        "nodes": len(selected),
        "relationships": sum(len(each.parts) for each in selected.links.values()),
    }
    card = trained.card | {
        "metrics": metrics,
        "definition": definition.model_dump(by_alias=True, exclude_defaults=True),
        "config": config.model_dump(by_alias=True, exclude_defaults=True, exclude={"replace"}),
        "seed": config.seed,
        "labels": list(selected.spans),
        "joins": _joins(selected),
        **sizes,
    }
    # Another call may have taken the name meanwhile.
    _require_free(context, name, config)
    save_model(context, name, Trained(trained.weights, card))
    (metric, score), *_ = metrics.items()
    seconds = round(time.monotonic() - started, 2)
    encoder = trained.card["encoder"]
    return [TrainedModel(name, definition.task, encoder, metric, score, metrics, **sizes, seconds=seconds)]


def _require_free(context: Context, name: str, config: TrainConfig) -> None:
    if "/" in name or len(name) > MAX_NAME_LENGTH:
        raise NosographError(
            f"A model's name has up to {MAX_NAME_LENGTH} characters and no '/', which marks Nosograph's own."
        )
    if not config.replace and context.graph.read("MATCH (m:Model {name: $name}) RETURN 1", name=name):
        raise NosographError(
            f"The name '{name}' is in use: a model of that name exists already. "
            "Choose another, or pass {replace: true}."
        )


def _encoder(definition: Definition, config: TrainConfig) -> str | None:
    """None leaves the choice to validation."""
    task, several = definition.task, len(definition.link_targets) > 1
    defaults = {"linkPrediction": "complex" if several else "gcn", "graphGeneration": "graphrnn"}
    encoder = config.encoder or defaults.get(task)
    if encoder and encoder not in ENCODERS[task]:
        raise NosographError(
            f"The encoder '{encoder}' cannot do {task}. These can: {', '.join(ENCODERS[task])}."
        )
    if encoder in (*TRIPLE_MODELS, "graphrnn"):
        if definition.inputs:
            remedy = "use {encoder: 'vgae'}" if encoder == "graphrnn" else "use {encoder: 'gcn'}"
            raise NosographError(
                f"The encoder '{encoder}' learns from relationships alone. Remove the features, or name one "
                f"'target' type and {remedy}."
            )
    elif several:
        raise NosographError(
            f"The encoder '{encoder}' predicts one relationship type. Name it as the 'target', "
            f"or predict several with {' or '.join(TRIPLE_MODELS)}."
        )
    elif len(definition.types) > MAX_CONVOLVED_TYPES:
        raise NosographError(f"A GNN takes up to {MAX_CONVOLVED_TYPES} relationship types. Name fewer.")
    return encoder


def _flat(metrics: dict[str, dict[str, float]]) -> dict[str, float]:
    """The test scores under their plain names, and then the others, as in `valAccuracy`."""
    return {
        name if part == "test" else f"{part}{name[0].upper()}{name[1:]}": round(float(value), 4)
        for part in ("test", "val")
        for name, value in metrics.get(part, {}).items()
    }


def _joins(selected: Selected) -> list[dict[str, Any]]:
    """The labels that each target type leads from and to, the commonest first."""
    labels, joins = list(selected.spans), []
    for kind in selected.definition.link_targets:
        starts, ends = selected.kinds[selected.links[kind].ends]
        for pair, count in zip(*np.unique(starts * len(labels) + ends, return_counts=True), strict=True):
            start, end = divmod(pair, len(labels))
            joins.append({"type": kind, "start": labels[start], "end": labels[end], "count": int(count)})
    return sorted(joins, key=lambda each: -each["count"])

"""noso.gnn.write"""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np
from pydantic import Field

from nosograph import progress
from nosograph.context import Context
from nosograph.embedding.vectors import MAX_NUMBERS, OWN_PROPERTIES, VECTORS_PER_STATEMENT
from nosograph.errors import NosographError
from nosograph.gnn.definition import Name
from nosograph.gnn.generate import MAX_COUNT, proposed_links
from nosograph.gnn.models import Opened
from nosograph.gnn.ranking import Scorer, once_each
from nosograph.gnn.stream import ApplyConfig, open_predictor, predicted_classes, predicted_links
from nosograph.graph.edits import write_rows
from nosograph.graph.names import quoted
from nosograph.graph.predictions import CLASS_LABEL, delete_predictions
from nosograph.graph.proposals import PREDICTED_CLASS, PREDICTED_LINK

# What one transaction holds in the default heap.
MAX_WRITTEN = 250_000
_NODE = "MATCH (n) WHERE id(n) = row[0]"


class StoreConfig(ApplyConfig):
    generate: int | None = Field(None, ge=1, le=MAX_COUNT)
    seed: int = Field(0, ge=0, lt=2**32)
    property: Name | None = None
    embedding_property: Name | None = None
    predictions: bool = True


@dataclass
class Stored:
    name: str
    type: str
    written: int
    removed: int
    embeddings: int
    skipped: int
    seconds: float


def write_predictions(context: Context, name: str, config: StoreConfig) -> list[Stored]:
    """Replaces what the model wrote before."""
    started, model = time.monotonic(), open_predictor(context, name, config)
    if config.generate and config.model_fields_set & {"sources", "targets", "types", "top_k"}:
        raise NosographError(
            "'generate' draws links from the whole graph. Remove it, or the keys that search."
        )
    # The lock keeps two calls from each replacing what neither has committed.
    context.graph.write("MATCH (m:Model {name: $name}) SET m.writtenAt = datetime()", name=name)
    for key in filter(None, (config.property, config.embedding_property)):
        _claim(model, key, config)
    classes = model.definition.task == "nodeClassification"
    outcome = (model.family.classify if classes else model.family.scorer)(
        context, model.stored, model.selected
    )
    written = removed = embeddings = 0
    if config.predictions:
        written, removed = (_write_classes if classes else _write_links)(model, outcome, config)
    if config.embedding_property:
        embeddings = _write_vectors(model, config.embedding_property, outcome.vectors, outcome.known)
    kind, skipped = PREDICTED_CLASS if classes else PREDICTED_LINK, int((~outcome.known).sum())
    return [Stored(name, kind, written, removed, embeddings, skipped, round(time.monotonic() - started, 2))]


def _write_classes(model: Opened, classified: object, config: StoreConfig) -> tuple[int, int]:
    graph, name, ids = model.context.graph, model.stored.name, model.selected.ids.tolist()
    predicted = _limited(predicted_classes(model, classified, config), "nodes or minScore")
    removed = delete_predictions(graph, name)
    rows = graph.write(
        f"UNWIND $values AS value MERGE (c:{CLASS_LABEL} {{model: $model, value: value}}) RETURN value, id(c) AS id",
        values=list({value for _, value, _ in predicted}),
        model=name,
    )
    classes = {row["value"]: row["id"] for row in rows}
    write_rows(
        graph,
        "Writing classes",
        f"{_NODE} MATCH (c) WHERE id(c) = row[1] "
        f"CREATE (n)-[:{PREDICTED_CLASS} {{score: row[2], model: c.model}}]->(c)"
        + (f" SET n.{quoted(config.property)} = c.value" if config.property else ""),
        [(ids[node], classes[value], score) for node, value, score in predicted],
    )
    return len(predicted), removed


def _write_links(model: Opened, scorer: Scorer, config: StoreConfig) -> tuple[int, int]:
    graph, name, ids = model.context.graph, model.stored.name, model.selected.ids.tolist()
    if config.generate:
        found = iter(proposed_links(model, config.generate, np.random.default_rng(config.seed)))
    else:
        found = once_each(model, predicted_links(model, scorer, config, include_existing=False))
    new = (each for each in found if not each.existing and each.score > 0 and each.score >= config.min_score)
    links = _limited(new, "sources, topK or minScore")
    removed = delete_predictions(graph, name)
    write_rows(
        graph,
        "Writing links",
        f"{_NODE} MATCH (other) WHERE id(other) = row[1] "
        f"CREATE (n)-[:{PREDICTED_LINK} {{type: row[2], score: row[3], model: row[4]}}]->(other)",
        [(ids[each.source], ids[each.target], each.type, each.score, name) for each in links],
    )
    return len(links), removed


def _write_vectors(model: Opened, key: str, vectors: np.ndarray, known: np.ndarray) -> int:
    if vectors[known].size > MAX_NUMBERS:
        raise NosographError(
            f"The embeddings come to {vectors[known].size:,} numbers, and one transaction takes {MAX_NUMBERS:,}. "
            "Train with fewer 'dimensions'."
        )
    # Neo4j refuses a vector of zeros, which has no direction.
    vectors = np.where(vectors.any(axis=1, keepdims=True), vectors, np.float32(1e-12))
    rows = list(zip(model.selected.ids[known].tolist(), vectors[known], strict=True))
    for batch in progress.batches("Writing embeddings", rows, VECTORS_PER_STATEMENT):
        model.context.graph.write(
            f"UNWIND $rows AS row {_NODE} CALL db.create.setNodeVectorProperty(n, $key, row[1])",
            rows=batch,
            key=key,
        )
    return len(rows)


def _claim(model: Opened, key: str, config: StoreConfig) -> None:
    """A model writes only to a property that is new, or that it has written before, and clears it first."""
    graph, name, definition = model.context.graph, model.stored.name, model.definition
    if config.property == config.embedding_property:
        raise NosographError("'property' and 'embeddingProperty' are the same. Choose two names.")
    (row,) = graph.read("MATCH (m:Model {name: $name}) RETURN coalesce(m.properties, []) AS own", name=name)
    curated = key in {*definition.inputs, *definition.target, definition.split, *OWN_PROPERTIES}
    holders = np.flatnonzero(model.selected.read("n[$key] IS NOT NULL", slice(None), key=key))
    if curated or (len(holders) and key not in row["own"]):
        raise NosographError(
            f"The property '{key}' holds values that '{name}' did not write. Choose another name, or "
            "remove the property."
        )
    write_rows(
        graph, "Clearing", f"{_NODE} REMOVE n.{quoted(key)}", model.selected.ids[holders, None].tolist()
    )
    graph.write(
        "MATCH (m:Model {name: $name}) SET m.properties = $own", name=name, own=sorted({key, *row["own"]})
    )


def _limited[T](predictions: Iterable[T], keys: str) -> list[T]:
    taken = list(islice(predictions, MAX_WRITTEN + 1))
    if len(taken) > MAX_WRITTEN:
        raise NosographError(f"One call writes up to {MAX_WRITTEN:,} predictions. Ask for fewer with {keys}.")
    return taken

"""noso.embeddings.write and noso.embeddings.index"""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from nosograph import progress
from nosograph.config import Config
from nosograph.context import Context
from nosograph.errors import NosographError
from nosograph.graph.names import quoted
from nosograph.mapping.pipeline import Pipeline, PipelineConfig, stage_module, trained_pairs
from nosograph.ontology.catalog import lock_ontologies
from nosograph.ontology.merge import label_of
from nosograph.ontology.ontology import PROPERTIES, Ontology, open_ontology, required_name

DEFAULT_PROPERTIES = {"text": "embedding", "graph": "graphEmbedding"}
OWN_PROPERTIES = frozenset({"id", "ontology", "origin", "supplied", *PROPERTIES.values()})
# A transaction holds all its vectors in the heap, which is 2 GB by default.
MAX_NUMBERS = 40_000_000
VECTORS_PER_STATEMENT = 500
_EACH_CONCEPT = "UNWIND $ids AS id MATCH (c:Concept {id: id})"


class VectorConfig(Config):
    kind: Literal["text", "graph"] = "text"
    # Cypher reads escapes even between backticks, so a name with a backslash cannot be quoted.
    property: str | None = Field(None, pattern=r"^[^\\\x00-\x1f]{1,200}$")


class WriteVectorsConfig(VectorConfig):
    ids: list[str] | None = None
    # The other ontology of the pair whose GNN makes graph vectors.
    paired_with: str | None = None


@dataclass
class WrittenVectors:
    property: str
    written: int
    skipped: int
    dimensions: int
    seconds: float


@dataclass
class VectorIndex:
    index: str
    label: str
    property: str
    concepts: int
    dimensions: int
    created: bool


def write_vectors(context: Context, ontology: str, config: WriteVectorsConfig) -> list[WrittenVectors]:
    started, graph, key = time.monotonic(), context.graph, _property(config)
    if config.paired_with and config.kind == "text":
        raise NosographError("Config key 'pairedWith' applies to graph vectors. Add {kind: 'graph'}.")
    opened = open_ontology(graph, ontology)
    asked = range(len(opened.concepts)) if config.ids is None else set(map(opened.require, config.ids))
    named = [each for each in sorted(asked) if opened.concepts[each].name]
    positions = [each for each in named if not opened.concepts[each].obsolete]
    dimensions = context.resources.encoder().dimensions
    if len(positions) * dimensions > MAX_NUMBERS:
        raise NosographError(
            f"{len(positions):,} vectors of {dimensions} numbers are too many for one transaction, "
            f"which takes {MAX_NUMBERS // dimensions:,}. Write them in parts, with {{ids: [...]}}."
        )
    ids = {each: opened.concepts[each].id for each in asked}
    _refuse_other_values(context, list(ids.values()), key)
    if config.kind == "text":
        names = [opened.concepts[each].name or "" for each in positions]
        vectors = context.resources.embeddings.embed(
            context.resources.encoder(), names, f"Embedding {opened.name}", opened.snapshot.uncommitted
        )
    else:
        vectors = _graph_vectors(context, opened, config.paired_with)[positions]

    lock_ontologies(graph, [opened.name])
    rows = list(zip(map(ids.pop, positions), vectors, strict=True))
    for batch in progress.batches("Writing vectors", rows, VECTORS_PER_STATEMENT):
        # SET would store doubles, at twice the size.
        graph.write(
            "UNWIND $rows AS row MATCH (c:Concept {id: row[0]}) "
            "CALL db.create.setNodeVectorProperty(c, $key, row[1])",
            rows=batch,
            key=key,
        )
    # A retired concept must not be found by the vector that it once had.
    graph.write(f"{_EACH_CONCEPT} REMOVE c.{quoted(key)}", ids=list(ids.values()))
    return [WrittenVectors(key, len(rows), len(ids), dimensions, round(time.monotonic() - started, 2))]


def index_vectors(context: Context, ontology: str, config: VectorConfig) -> list[VectorIndex]:
    graph, key = context.graph, _property(config)
    opened = open_ontology(graph, ontology)
    found = graph.read(
        f"{_EACH_CONCEPT} WHERE c[$key] IS :: LIST<FLOAT> NOT NULL "
        "RETURN size(c[$key]) AS dimensions, labels(c) AS labels, count(*) AS concepts",
        ids=[concept.id for concept in opened.concepts],
        key=key,
    )
    sizes = {row["dimensions"] for row in found}
    if len(sizes) != 1:
        raise NosographError(
            f"{opened.name} has {'vectors of several sizes' if sizes else 'no vectors'} in '{key}'. Run: "
            f"CALL noso.embeddings.write({opened.name!r}, {{kind: '{config.kind}', property: {key!r}}})"
        )
    (dimensions,) = sizes
    # An index covers a whole label, so the narrower one keeps other kinds of concept out.
    kind = label_of(opened.name)
    label = kind if kind and all(kind in row["labels"] for row in found) else "Concept"
    existing = graph.read(
        "SHOW VECTOR INDEXES YIELD name, labelsOrTypes, properties, options "
        "WHERE labelsOrTypes = [$label] AND properties = [$key] "
        "RETURN name, options.indexConfig['vector.dimensions'] AS dimensions",
        label=label,
        key=key,
    )
    name = existing[0]["name"] if existing else f"noso_{label}_{key}"
    if not existing:
        graph.write(
            f"CREATE VECTOR INDEX {quoted(name)} FOR (c:{label}) ON c.{quoted(key)} OPTIONS {{indexConfig: "
            f"{{`vector.dimensions`: {dimensions}, `vector.similarity_function`: 'cosine'}}}}"
        )
    elif existing[0]["dimensions"] not in (None, dimensions):
        raise NosographError(
            f"The index '{name}' takes vectors of {existing[0]['dimensions']} numbers, and these have "
            f"{dimensions}. Run DROP INDEX {quoted(name)} and try again."
        )
    return [VectorIndex(name, label, key, sum(row["concepts"] for row in found), dimensions, not existing)]


def _property(config: VectorConfig) -> str:
    key = config.property or DEFAULT_PROPERTIES[config.kind]
    if key in OWN_PROPERTIES:
        raise NosographError(f"'{key}' is one of a concept's own properties. Choose another for vectors.")
    return key


def _refuse_other_values(context: Context, ids: Sequence[str], key: str) -> None:
    taken = context.graph.read(
        f"{_EACH_CONCEPT} WHERE NOT c[$key] IS :: LIST<FLOAT> RETURN id LIMIT 1", ids=ids, key=key
    )
    if taken:
        raise NosographError(
            f"{taken[0]['id']} has a property '{key}' that is no vector. Choose another, or remove it."
        )


def _graph_vectors(context: Context, ontology: Ontology, partner: str | None) -> np.ndarray:
    partner = partner and required_name(context.graph, partner)
    pairs = [
        pair
        for pair in trained_pairs(context, "gnn")
        if ontology.name in pair and (partner is None or set(pair) == {ontology.name, partner})
    ]
    if not pairs:
        raise NosographError(
            f"Graph vectors need a GNN that was trained on {ontology.name}. Run: CALL noso.map.train("
            f"{repr(partner) if partner else 'source'}, '{ontology.name}', {{stages: ['gnn']}})"
        )
    partners = sorted({name for pair in pairs for name in pair} - {ontology.name})
    if len(partners) > 1:
        raise NosographError(
            f"{ontology.name} has GNNs with {' and '.join(partners)}. "
            f"Choose one: {{pairedWith: '{partners[0]}'}}."
        )
    pipeline = Pipeline.between(context, *pairs[0]).configured(PipelineConfig())
    vectors: np.ndarray = stage_module("gnn").vectors_of(pipeline, ontology)
    return vectors

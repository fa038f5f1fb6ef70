"""noso.docs.load"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import Field

from nosograph import progress
from nosograph.context import Context
from nosograph.documents.catalog import delete_chunks, lock_collection
from nosograph.documents.chunking import chunks
from nosograph.documents.collection import MENTIONS, SIMILAR, Chunk, mentions_in, stored_chunks, vectors_of
from nosograph.documents.reading import ReadConfig, Text, read_texts
from nosograph.errors import NosographError
from nosograph.graph import Graph
from nosograph.graph.edits import ROWS_PER_STATEMENT, require_heap, write_rows
from nosograph.ontology.ontology import census, required_name

# Each new chunk is compared with every other.
MAX_CHUNKS = 100_000
NEIGHBOURS = 5
LEAST_SIMILARITY = 0.5
SCORES_PER_STEP = 10_000_000


class DocumentsLoadConfig(ReadConfig):
    ontology: str | list[str] | None = None
    chunk_size: int = Field(1000, ge=100, le=10_000)
    replace: bool = False


@dataclass
class Loaded:
    collection: str
    documents: int
    chunks: int
    replaced: int
    mentions: int
    similarities: int
    notes: list[str]


def load_documents(context: Context, collection: str, file: str, config: DocumentsLoadConfig) -> list[Loaded]:
    if not re.fullmatch(r"\w[\w .-]{0,99}", collection):
        raise NosographError("A collection's name has up to 100 letters, digits, spaces, dots and dashes.")
    graph, notes = context.graph, list[str]()
    wanted = [config.ontology] if isinstance(config.ontology, str) else config.ontology
    ontologies = [required_name(graph, each) for each in (census(graph) if wanted is None else wanted)]
    source = graph.file(file)
    new = [chunk for text in read_texts(source, config, notes) for chunk in _chunks(text, config.chunk_size)]
    if not new:
        raise NosographError(f"{source.name} has no text. Check that it was saved in full.")
    lock_collection(graph, collection)
    documents = {each.document for each in new}
    element_ids, replaced = _make_room(graph, collection, source.name, documents, config.replace)
    old = [each for each in stored_chunks(graph, collection) if each.id in element_ids]
    if len(old) + len(new) > MAX_CHUNKS:
        raise NosographError(
            f"The collection would have {len(old) + len(new):,} chunks, and the limit is {MAX_CHUNKS:,}. "
            f"Load {source.name} into another."
        )
    found = mentions_in(context, ontologies, [each.in_context for each in new])
    mentions = list(dict.fromkeys((len(old) + each.index, each.id) for each in found))
    require_heap(graph, source.name, len(new), NEIGHBOURS * len(new) + len(mentions))
    similar = list(_similar_pairs(vectors_of(context, old + new, uncommitted=True)[0], len(old)))

    nodes = [element_ids[each.id] for each in old] + _create(graph, collection, source.name, new)
    find = "MATCH (a) WHERE elementId(a) = row[0]"
    write_rows(
        graph,
        "Linking concepts",
        f"{find} MATCH (b:Concept {{id: row[1]}}) CREATE (a)-[:{MENTIONS}]->(b)",
        [(nodes[row], id_) for row, id_ in mentions],
    )
    write_rows(
        graph,
        "Linking chunks",
        f"{find} MATCH (b) WHERE elementId(b) = row[1] CREATE (a)-[:{SIMILAR} {{score: row[2]}}]->(b)",
        [(nodes[start], nodes[end], score) for start, end, score in similar],
    )
    return [Loaded(collection, len(documents), len(new), replaced, len(mentions), len(similar), notes)]


def _chunks(text: Text, size: int) -> Iterator[Chunk]:
    progress.check()
    pieces = ((section, each) for section, content in text.sections for each in chunks(content, size))
    for position, (section, piece) in enumerate(pieces):
        yield Chunk(f"{text.id}#{position}", text.id, position, text.title, section, piece, text.url)


def _make_room(
    graph: Graph, collection: str, file: str, documents: set[str], replace: bool
) -> tuple[dict[str, str], int]:
    """Deletes what the file supplied before. Gives the element ids of what stays, and how many documents went."""
    stored = graph.read(
        "MATCH (c:Chunk {collection: $name}) "
        "RETURN c.id AS id, c.document AS document, c.file AS file, elementId(c) AS node",
        name=collection,
    )
    going = [each for each in stored if each["file"] == file or each["document"] in documents]
    if not replace and (taken := next((each for each in going if each["file"] != file), None)):
        raise NosographError(
            f"The collection has a document '{taken['document']}' from {taken['file']}. Give the one in "
            f"{file} another id, or add {{replace: true}}."
        )
    gone = {each["node"] for each in going}
    delete_chunks(graph, list(gone))
    return {each["id"]: each["node"] for each in stored if each["node"] not in gone}, len(
        {each["document"] for each in going}
    )


def _similar_pairs(vectors: np.ndarray, first_new: int) -> Iterator[tuple[int, int, float]]:
    """Each new chunk with its nearest others, and each pair once."""
    seen = set()
    count, size = min(NEIGHBOURS + 1, len(vectors)), max(1, SCORES_PER_STEP // len(vectors))
    for start in range(first_new, len(vectors), size):
        progress.report("Comparing chunks", start - first_new, len(vectors) - first_new)
        cosines = vectors[start : start + size] @ vectors.T
        for row, nearest in enumerate(np.argpartition(cosines, -count)[:, -count:].tolist()):
            for other in nearest:
                pair = frozenset((start + row, other))
                if len(pair) == 2 and cosines[row, other] >= LEAST_SIMILARITY and pair not in seen:
                    seen.add(pair)
                    yield start + row, other, round(min(float(cosines[row, other]), 1), 4)


def _create(graph: Graph, collection: str, file: str, new: Sequence[Chunk]) -> list[str]:
    nodes: dict[str, Any] = {}
    for batch in progress.batches("Writing chunks", new, ROWS_PER_STATEMENT):
        rows = graph.write(
            "UNWIND $rows AS row CREATE (c:Chunk {collection: $name, file: $file}) SET c += row "
            "RETURN c.id AS id, elementId(c) AS node",
            rows=batch,
            name=collection,
            file=file,
        )
        nodes |= {row["id"]: row["node"] for row in rows}
    return [nodes[each.id] for each in new]

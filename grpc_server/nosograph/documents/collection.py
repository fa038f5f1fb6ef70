"""A collection as the graph holds it now, with what its search needs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nosograph.context import Context
from nosograph.documents.abbreviations import Abbreviations
from nosograph.documents.catalog import require_collection
from nosograph.documents.chunking import sentences
from nosograph.documents.lexical import WordIndex, incidence
from nosograph.graph import Graph
from nosograph.graph.snapshots import Selection, Snapshot
from nosograph.ontology.ontology import open_ontology
from nosograph.ontology.release import prefix_of
from nosograph.retrieval.convolution import convolution
from nosograph.text.reader import Mention, Reader

MENTIONS, SIMILAR = "MENTIONS", "SIMILAR_TO"
_PROPERTIES = ("document", "position", "title", "section", "text", "url")


@dataclass(slots=True)
class Chunk:
    id: str
    document: str
    position: int
    title: str | None
    section: str | None
    text: str
    url: str | None

    def under_headings(self, *texts: str) -> str:
        return ". ".join(filter(None, (self.title, self.section, *texts)))

    @property
    def in_context(self) -> str:
        return self.under_headings(self.text)

    @property
    def opening(self) -> str:
        """Its headings and first sentence, which tend to say what it is for."""
        return self.under_headings(*sentences(self.text)[:1])


class Collection:
    """Read-only, and shared between calls."""

    def __init__(self, context: Context, snapshot: Snapshot) -> None:
        content = snapshot.content()
        self.chunks = _chunks(content)
        self.vectors, self.openings = vectors_of(context, self.chunks, snapshot.uncommitted)
        rows = {chunk.id: row for row, chunk in enumerate(self.chunks)}
        self.concepts: list[list[str]] = [[] for _ in self.chunks]
        neighbours: list[list[int]] = [[] for _ in self.chunks]
        for start, kind, end in content["links"]:
            if kind == MENTIONS and start in rows:
                self.concepts[rows[start]].append(end)
            elif start in rows and end in rows:
                neighbours[rows[start]].append(rows[end])
        self.convolution = convolution(incidence(neighbours, len(rows)))
        self.ontologies = sorted({prefix_of(id_) for ids in self.concepts for id_ in ids})
        self.document_of = np.unique([each.document for each in self.chunks], return_inverse=True)[1]
        self.documents_naming: dict[str, list[int]] = {}
        for ids, document in zip(self.concepts, self.document_of.tolist(), strict=True):
            for id_ in ids:
                self.documents_naming.setdefault(id_, []).append(document)
        texts = [each.in_context for each in self.chunks]
        self.words = WordIndex(texts, self.document_of)
        self.abbreviations = Abbreviations(texts, [each.opening for each in self.chunks])
        sections = {(each.document, each.position + 1): each.section for each in self.chunks}
        # Of its document or its section.
        self.is_first = np.array(
            [sections.get((each.document, each.position), "") != each.section for each in self.chunks]
        )
        self.log_lengths = np.log([len(each.text) / 1000 for each in self.chunks])


def open_collection(context: Context, name: str) -> Collection:
    require_collection(context.graph, name)
    snapshot = context.graph.snapshot(Selection(name, _PROPERTIES, (MENTIONS, SIMILAR), of_chunks=True))
    return snapshot.derive(Collection, lambda: Collection(context, snapshot))


def stored_chunks(graph: Graph, name: str) -> list[Chunk]:
    return _chunks(graph.snapshot(Selection(name, _PROPERTIES, of_chunks=True)).content())


def _chunks(content: Any) -> list[Chunk]:
    """Plain Cypher may have left a property out, or given it another type."""

    def text_of(value: object) -> str | None:
        return None if value is None else str(value)

    return [
        Chunk(
            id_,
            str(document or id_),
            at if isinstance(at, int) else 0,
            text_of(title),
            text_of(section),
            str(text),
            text_of(url),
        )
        for id_, document, at, title, section, text, url in content["concepts"]
        if text and str(text).strip()
    ]


def vectors_of(context: Context, chunks: Sequence[Chunk], uncommitted: bool) -> tuple[np.ndarray, np.ndarray]:
    """Of the chunks, and of their openings."""
    texts = [each.in_context for each in chunks] + [each.opening for each in chunks]
    resources = context.resources
    vectors = resources.embeddings.embed(resources.encoder(), texts, "Embedding documents", uncommitted)
    return vectors[: len(chunks)], vectors[len(chunks) :]


def mentions_in(context: Context, ontologies: Sequence[str], texts: Sequence[str]) -> Iterator[Mention]:
    """Whether the texts affirm them or not."""
    for name in ontologies:
        reader = Reader(open_ontology(context.graph, name), context.resources, "lexical")
        yield from (each for each in reader.read(texts) if not each.nested)

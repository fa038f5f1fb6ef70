"""noso.docs.search"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from pydantic import Field

from nosograph.arguments import MAX_QUESTION_LENGTH, limit_length
from nosograph.context import Context
from nosograph.documents.collection import Collection, open_collection
from nosograph.documents.ranking import Scores, Weights, scores_for


class DocumentsSearchConfig(Weights):
    top_k: int = Field(10, ge=1, le=1000)
    per_document: int = Field(1000, ge=1)


@dataclass
class Passage:
    rank: int
    id: str
    document: str
    title: str | None
    section: str | None
    text: str
    url: str | None
    score: float
    semantic: float
    graph: float
    lexical: float
    concepts: list[str]


def search_documents(
    context: Context, collection: str, query: str, config: DocumentsSearchConfig
) -> Iterator[Passage]:
    limit_length("The query", query, MAX_QUESTION_LENGTH)
    opened = open_collection(context, collection)
    if not query.strip():
        return
    scores = scores_for(context, opened, query, config)
    for rank, row in enumerate(islice(_best_first(opened, scores, config.per_document), config.top_k), 1):
        chunk = opened.chunks[row]
        parts = (
            round(float(each[row]), 4)
            for each in (scores.total, scores.semantic, scores.graph, scores.lexical)
        )
        total, semantic, graph, lexical = parts
        yield Passage(
            rank,
            chunk.id,
            chunk.document,
            chunk.title,
            chunk.section,
            chunk.text,
            chunk.url,
            total,
            semantic,
            graph,
            lexical,
            opened.concepts[row],
        )


def _best_first(collection: Collection, scores: Scores, per_document: int) -> Iterator[int]:
    taken: Counter[str] = Counter()
    for row in np.argsort(-scores.total, kind="stable").tolist():
        document = collection.chunks[row].document
        taken[document] += 1
        if taken[document] <= per_document:
            yield row

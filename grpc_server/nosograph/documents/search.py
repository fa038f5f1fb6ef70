"""noso.docs.search"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from pydantic import Field

from nosograph.arguments import MAX_QUESTION_LENGTH, limit_length
from nosograph.context import Context
from nosograph.documents.collection import open_collection
from nosograph.documents.ranking import Match, Weights, best_first
from nosograph.documents.reranking import RERANKED, rerank


class DocumentsSearchConfig(Weights):
    top_k: int = Field(10, ge=1, le=1000)
    per_document: int = Field(1000, ge=1)
    rerank: int = Field(RERANKED, ge=0, le=100)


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
    matches = best_first(context, opened, query, config)
    reranked = [each for each, _ in rerank(context, list(islice(matches, config.rerank)))]
    kept = _few_per_document(chain(reranked, matches), config.per_document)
    for rank, match in enumerate(islice(kept, config.top_k), 1):
        chunk = match.chunk
        yield Passage(
            rank,
            chunk.id,
            chunk.document,
            chunk.title,
            chunk.section,
            chunk.text,
            chunk.url,
            score=round(match.score, 4),
            semantic=round(match.semantic, 4),
            graph=round(match.graph, 4),
            lexical=round(match.lexical, 4),
            concepts=opened.concepts[match.row],
        )


def _few_per_document(matches: Iterable[Match], most: int) -> Iterator[Match]:
    taken: Counter[str] = Counter()
    for match in matches:
        taken[match.chunk.document] += 1
        if taken[match.chunk.document] <= most:
            yield match

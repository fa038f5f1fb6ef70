"""Scores every chunk of a collection for a query.

A query has a subject, in its rare words, and an aspect, in the rest: "Is Costeff syndrome inherited?". An
embedding is ruled by the subject, so it finds the right topic and then the wrong passage on it. Hence the aspect
is scored alone as well.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from pydantic import Field

from nosograph.config import Config
from nosograph.context import Context
from nosograph.documents.collection import Chunk, Collection, mentions_in
from nosograph.documents.lexical import terms_of
from nosograph.ontology.ontology import loaded_name
from nosograph.retrieval.trigrams import plain

# Beside 1 for meaning.
OPENING_WEIGHT, ASPECT_WEIGHT = 0.2, 0.7
FIRST_CHUNK_WEIGHT, LENGTH_WEIGHT = 0.18, 0.02
# What a chunk loses if it matches only by a guess at what some initials stand for.
GUESS_COST = 0.05
# Of the lexical score. The rest is whether the document has the words at all.
BM25_SHARE = 0.1
# A word in fewer than about one document in seven belongs to the subject.
SUBJECT_RARITY = 2.0
# So many of the closest chunks show which words form one name.
CHUNKS_CONSULTED = 10


class Weights(Config):
    graph_weight: float = Field(0.55, ge=0, le=1)
    lexical_weight: float = Field(0.35, ge=0, le=100)


class Match(NamedTuple):
    """A chunk, and its scores for the wording of the query that suits it best."""

    row: int
    chunk: Chunk
    query: str
    score: float
    semantic: float
    graph: float
    lexical: float


def best_first(
    context: Context, collection: Collection, query: str, weights: Weights, may_guess: bool = True
) -> Iterator[Match]:
    known = [query, *collection.abbreviations.rewordings(query)]
    wordings = known + (collection.abbreviations.guesses(query) if may_guess else [])
    # Straight to the encoder: the embedding cache is for documents.
    encoder = context.resources.encoder()
    vectors = encoder.embed(wordings)
    # Each is [wordings, chunks].
    semantic = vectors @ collection.vectors.T
    graph = (collection.convolution @ semantic.T).T
    lexical = np.array([_lexical(context, collection, each) for each in wordings])
    aspects = encoder.embed([_aspect(collection, *each) for each in zip(wordings, semantic, strict=True)])
    total = (
        (1 - weights.graph_weight) * semantic
        + weights.graph_weight * graph
        + weights.lexical_weight * lexical
        + OPENING_WEIGHT * (vectors @ collection.openings.T)
        + ASPECT_WEIGHT * (aspects @ collection.vectors.T + aspects @ collection.openings.T) / 2
        + FIRST_CHUNK_WEIGHT * collection.is_first
        + LENGTH_WEIGHT * collection.log_lengths
    )
    total[len(known) :] -= GUESS_COST
    for row in np.argsort(-total.max(axis=0), kind="stable").tolist():
        best = total[:, row].argmax()
        scores = (float(each[best, row]) for each in (total, semantic, graph, lexical))
        yield Match(row, collection.chunks[row], wordings[best], *scores)


def _aspect(collection: Collection, query: str, cosines: np.ndarray) -> str:
    """The query less its subject: its rare words, and what the closest chunks write beside them."""
    words = query.split()
    rarities = [max(map(collection.words.rarity, terms_of(each)), default=0) for each in words]
    rare = [at for at, each in enumerate(rarities) if each > SUBJECT_RARITY]
    if not rare:
        return query
    closest = np.argsort(-cosines)[:CHUNKS_CONSULTED]
    written = f" {plain(' '.join(collection.chunks[row].in_context for row in closest))} "

    def is_phrase(at: int) -> bool:
        return f" {plain(' '.join(words[at : at + 2]))} " in written

    start, end = rare[0], rare[-1] + 1
    while start and rarities[start - 1] and is_phrase(start - 1):
        start -= 1
    while end < len(words) and rarities[end] and is_phrase(end - 1):
        end += 1
    return " ".join(words[:start] + words[end:]) or query


def _lexical(context: Context, collection: Collection, query: str) -> np.ndarray:
    holders = holders_of(context, collection, query)
    covered = np.zeros(len(collection.chunks))
    for term, documents in holders.items():
        covered[documents] += collection.words.rarity(term)
    shares = covered[collection.document_of] / max(sum(map(collection.words.rarity, holders)), 1e-9)
    scores: np.ndarray = BM25_SHARE * collection.words.scores(list(holders)) + (1 - BM25_SHARE) * shares
    return scores


def holders_of(context: Context, collection: Collection, query: str) -> dict[str, np.ndarray]:
    """By term, the documents that have it, or that mention its concept by any other name."""
    holders = {term: collection.words.documents_with(term) for term in terms_of(query)}
    ontologies = list(filter(None, (loaded_name(context.graph, each) for each in collection.ontologies)))
    for mention in mentions_in(context, ontologies, [query]):
        naming = np.array(collection.documents_naming.get(mention.id, []), dtype=np.intp)
        for term in holders.keys() & terms_of(mention.text):
            holders[term] = np.union1d(holders[term], naming)
    return holders

"""Scores every chunk of a collection for a query.

A query has a subject, in its rare words, and an aspect, in the rest: "Is Costeff syndrome inherited?". An
embedding is ruled by the subject, so it finds the right topic and then the wrong passage on it. Hence the aspect
is scored alone as well.
"""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from nosograph.config import Config
from nosograph.context import Context
from nosograph.documents.collection import Collection, mentions_in
from nosograph.documents.lexical import terms_of
from nosograph.ontology.ontology import loaded_name

# Beside 1 for meaning.
OPENING_WEIGHT, ASPECT_WEIGHT = 0.2, 0.65
FIRST_CHUNK_WEIGHT, LENGTH_WEIGHT = 0.12, 0.02
# Of the lexical score. The rest is whether the document has the words at all.
BM25_SHARE = 0.25
# A word in fewer than about one document in seven belongs to the subject.
SUBJECT_RARITY = 2.0


class Weights(Config):
    graph_weight: float = Field(0.7, ge=0, le=1)
    lexical_weight: float = Field(0.35, ge=0, le=100)


@dataclass(frozen=True)
class Scores:
    """Each is [chunks]."""

    total: np.ndarray
    semantic: np.ndarray
    graph: np.ndarray
    lexical: np.ndarray
    aspect: np.ndarray
    # Of the query's words by their rarity, the share that the chunk's document has.
    covered: np.ndarray


def scores_for(context: Context, collection: Collection, query: str, weights: Weights) -> Scores:
    # Straight to the encoder: the embedding cache is for documents.
    whole, asked = context.resources.encoder().embed([query, _aspect(collection, query)])
    semantic = collection.vectors @ whole
    graph = collection.convolution @ semantic
    aspect = (collection.vectors @ asked + collection.openings @ asked) / 2
    terms = list(dict.fromkeys(terms_of(query)))
    covered = _covered(context, collection, query, terms)
    lexical = BM25_SHARE * collection.words.scores(terms) + (1 - BM25_SHARE) * covered
    total = (
        (1 - weights.graph_weight) * semantic
        + weights.graph_weight * graph
        + weights.lexical_weight * lexical
        + OPENING_WEIGHT * (collection.openings @ whole)
        + ASPECT_WEIGHT * aspect
        + FIRST_CHUNK_WEIGHT * collection.is_first
        + LENGTH_WEIGHT * collection.log_lengths
    )
    return Scores(total, semantic, graph, lexical, aspect, covered)


def _aspect(collection: Collection, query: str) -> str:
    def is_common(word: str) -> bool:
        return all(collection.words.rarity(each) <= SUBJECT_RARITY for each in terms_of(word))

    return " ".join(filter(is_common, query.split())) or query


def _covered(context: Context, collection: Collection, query: str, terms: list[str]) -> np.ndarray:
    """A document also has the words of a concept that it mentions by any other name."""
    holders = {term: collection.words.documents_with(term) for term in terms}
    ontologies = list(filter(None, (loaded_name(context.graph, each) for each in collection.ontologies)))
    for mention in mentions_in(context, ontologies, [query]):
        for term in holders.keys() & terms_of(mention.text):
            holders[term] = np.union1d(holders[term], collection.documents_naming.get(mention.id, []))
    covered = np.zeros(len(collection.chunks))
    for term, documents in holders.items():
        covered[documents.astype(np.intp)] += collection.words.rarity(term)
    shares: np.ndarray = covered[collection.document_of] / max(sum(map(collection.words.rarity, terms)), 1e-9)
    return shares

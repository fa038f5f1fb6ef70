"""The phenotype that a phrase means without naming it."""

from collections.abc import Sequence

import numpy as np

from nosograph.context import Context
from nosograph.mapping.decision.words import contradict
from nosograph.reasoning.ask.facts import Facts
from nosograph.reasoning.ask.names import stems_in, words_of
from nosograph.retrieval.index import ConceptIndex, Queries

LEAST_SCORE = 0.72
# The cosine that each word of the phrase needs with one of the name, and the other way round.
SIMILAR_WORD = 0.45
CANDIDATES = 3
MOST_PHRASES = 200


def paraphrased(context: Context, facts: Facts, phrases: Sequence[str]) -> list[str | None]:
    found: list[str | None] = [None] * len(phrases)
    phrases = phrases[:MOST_PHRASES]
    if not facts.hpo or not phrases:
        return found
    encoder = context.resources.encoder()
    index = ConceptIndex.of(facts.hpo, encoder, context.resources.embeddings)
    queries = Queries(phrases, encoder.embed(phrases), np.arange(len(phrases)), np.ones(len(phrases)))
    nearest = index.nearest(queries, CANDIDATES, "Linking phrases")
    for row, rank in np.argwhere(nearest.scores >= LEAST_SCORE).tolist():
        id_ = facts.hpo.concepts[nearest.concepts[row, rank]].id
        name = index.names.gists[nearest.name_rows[row, rank]]
        if not found[row] and facts.is_finding(id_) and _agree(context, phrases[row].split(), words_of(name)):
            found[row] = id_
    return found


def _agree(context: Context, phrase: list[str], name: list[str]) -> bool:
    """Whether neither says the opposite of the other, nor anything more."""
    ours, theirs = ([word for word in words if stems_in([word])] for words in (phrase, name))
    # Only the first argument is cached.
    if not ours or not theirs or contradict(set(stems_in(theirs)), set(stems_in(ours))):
        return False
    vectors = context.resources.encoder().embed([*ours, *theirs])
    cosines = vectors[: len(ours)] @ vectors[len(ours) :].T
    return bool(min(cosines.max(axis=0).min(), cosines.max(axis=1).min()) >= SIMILAR_WORD)

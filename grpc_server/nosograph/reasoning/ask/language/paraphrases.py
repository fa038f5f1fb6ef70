"""The phenotype that a phrase means without naming it."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

import numpy as np

from nosograph.context import Context
from nosograph.mapping.decision.words import contradict
from nosograph.reasoning.ask.facts import Facts
from nosograph.reasoning.ask.language.linking import BREAKS, mention_of
from nosograph.reasoning.ask.language.names import stems_in, words_of
from nosograph.reasoning.ask.language.question import Question
from nosograph.reasoning.ask.language.vocabulary import Cue
from nosograph.retrieval.index import ConceptIndex, Queries

LEAST_SCORE = 0.72
# The cosine that each word of the phrase needs with one of the name, and the other way round.
SIMILAR_WORD = 0.45
CANDIDATES = 3
LONGEST_PHRASE = 6
MOST_PHRASES = 200
# Embeddings put opposites close together, and "slow" is the opposite of "rapid" and of "elevated" alike.
_DIRECTIONS = {
    "up": re.compile(
        r"high|rais|elevat|increas|excess|fast|rapid|racing|quick|big|large|enlarg|hyper|tachy|macro"
    ),
    "down": re.compile(r"low(?!er$)|reduc|decreas|diminish|deficien|slow|small|tiny|hypo|brady|micro"),
}


def link_paraphrases(context: Context, facts: Facts, question: Question) -> None:
    """Tries the words that are left, with the names beside them, as other words for a phenotype."""
    spans = list(islice(_spans(question), MOST_PHRASES))
    phrases = [" ".join(each.word for each in question.tokens[at:end]) for at, end in spans]
    linked = zip(spans, _paraphrased(context, facts, phrases), strict=True)
    for (at, end), found in sorted(linked, key=lambda each: each[0][0] - each[0][1]):
        if found and any(each.is_free for each in question.tokens[at:end]):
            question.add(mention_of(facts, question, at, end, [found]))


def _spans(question: Question) -> Iterator[tuple[int, int]]:
    """Runs of words with an unknown one, that cut through no name and hold nothing that asks."""
    tokens = question.tokens
    named = {at for each in question.mentions if not each.is_id for at in range(each.at, each.end)}
    content = named | {at for at in question.unknown if tokens[at].word.isalpha()}
    inner = {at for at in question.places(Cue.BEYOND, Cue.FILLER) if tokens[at].word not in {*BREAKS, "and"}}
    cuts = {at for each in question.mentions for at in range(each.at + 1, each.end)}
    for at in sorted(content - cuts):
        for last in takewhile((content | inner).__contains__, range(at, at + LONGEST_PHRASE)):
            # The "slow" of "slow heart rate" is no finding of its own.
            is_modifier = at == last and last + 1 in named
            if (
                not is_modifier
                and last in content
                and last + 1 not in cuts
                and any(each.is_free for each in tokens[at : last + 1])
            ):
                yield at, last + 1


def _paraphrased(context: Context, facts: Facts, phrases: Sequence[str]) -> list[str | None]:
    found: list[str | None] = [None] * len(phrases)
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


def _directions(words: list[str]) -> set[str]:
    return {way for way, pattern in _DIRECTIONS.items() if any(map(pattern.match, words))}


def _agree(context: Context, phrase: list[str], name: list[str]) -> bool:
    """Whether neither says the opposite of the other, nor anything more."""
    ours, theirs = ([word for word in words if stems_in([word])] for words in (phrase, name))
    # Only the first argument is cached.
    if not ours or not theirs or contradict(set(stems_in(theirs)), set(stems_in(ours))):
        return False
    if len(_directions([*phrase, *name])) > max(len(_directions(phrase)), len(_directions(name))):
        return False
    vectors = context.resources.encoder().embed([*ours, *theirs])
    cosines = vectors[: len(ours)] @ vectors[len(ours) :].T
    return bool(min(cosines.max(axis=0).min(), cosines.max(axis=1).min()) >= SIMILAR_WORD)

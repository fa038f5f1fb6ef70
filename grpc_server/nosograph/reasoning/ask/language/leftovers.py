"""The words that are neither a concept nor a cue, and whether an answer may pass over them."""

import numpy as np

from nosograph.context import Context
from nosograph.reasoning.ask.facts import Facts
from nosograph.reasoning.ask.language.names import NameFinder
from nosograph.reasoning.ask.language.question import Question
from nosograph.reasoning.ask.language.vocabulary import (
    AGE_GROUPS,
    AUXILIARIES,
    KINDS,
    QUALIFYING,
    WORDS,
    Cue,
    cue_of,
)
from nosograph.reasoning.ask.result import Declined
from nosograph.text.tokens import word_set

SAME_MEANING = 0.6
MOST_PASSED_OVER = 3
_GUESSED = (*KINDS[:3], Cue.HAVE, Cue.CAUSE, Cue.DEFINE, Cue.BEYOND)
_KNOWN = sorted(WORDS)
# What follows one of these is a thing that was asked about.
_BEFORE_A_THING = word_set("of with and or for in about have has cause causes which what , without")
_ARTICLES = word_set("a an the")


def guess_cues(context: Context, facts: Facts, question: Question) -> None:
    """A word that means nearly what a cue means is that cue."""
    tokens = [
        each
        for at in question.unknown
        if (each := question.tokens[at]).text.isalpha() and each.text.islower()
    ]
    if not tokens:
        return
    encoder = context.resources.encoder()
    known = context.resources.loaded.get(guess_cues, lambda: encoder.embed(_KNOWN))
    for token, cosines in zip(tokens, encoder.embed([each.word for each in tokens]) @ known.T, strict=True):
        cue = cue_of(_KNOWN[int(np.argmax(cosines))])
        if (
            cosines.max() >= SAME_MEANING
            and cue in _GUESSED
            and not NameFinder(facts).is_in_a_name(token.word)
        ):
            token.cue = cue


def passed_over(question: Question, is_strict: bool = False) -> list[str]:
    """Declines a question in which such a word may be what it is about."""
    words = _age_groups(question) + _adjectives(question)
    for at in question.unknown:
        token = question.tokens[at]
        qualifies = token.word in QUALIFYING and any(each.at == at + 1 for each in question.mentions)
        if not qualifies and (is_strict or _may_be_the_subject(question, at)):
            raise Declined(f"It has no concept or relation for '{token.text}'.")
        words.append(token.text)
    if len(words) > MOST_PASSED_OVER:
        raise Declined(f"It has no concept or relation for '{words[0]}' and other words.")
    return words


def _age_groups(question: Question) -> list[str]:
    """The graph does not say what holds "in adults". But "in adults with X" only leads to X."""
    return [
        token.text
        for at, token in enumerate(question.tokens)
        if token.word in AGE_GROUPS
        and (question.word_at(at - 1) == "in" or question.word_at(at - 2) in ("in", "as"))
        and question.word_at(at + 1) not in ("with", "who")
        and question.says(token.word)
    ]


def _adjectives(question: Question) -> list[str]:
    """These say nothing in "a quick question" or "common signs", but do in "a quick pulse" or "common causes"."""
    before = (question.word_at(each.at - 1) for each in question.mentions if each.can_be(Cue.PHENOTYPE))
    kinds = (question.word_at(at - 1) for at in question.places(Cue.DISEASE, Cue.CAUSE))
    return [word for word in before if word in ("quick", "few", "good", "brief")] + [
        word for word in kinds if word in ("common", "frequent", "usual")
    ]


def _may_be_the_subject(question: Question, at: int) -> bool:
    token = question.tokens[at]
    if (
        not token.word.isalpha()
        or token.number
        or (at and token.text[0].isupper() and not question.text.isupper())
    ):
        return True
    if token.word.endswith("ly") and token.word not in QUALIFYING:
        return False
    # Who is "unable to sweat" does not sweat.
    if question.word_at(at + 1) in ("to", "of", "in") and any(
        each.at == at + 2 and each.can_be(Cue.PHENOTYPE) for each in question.mentions
    ):
        return True
    if token.word.endswith("ing") and any(
        each.end == at and each.can_be(Cue.PHENOTYPE) for each in question.mentions
    ):
        return True
    before = next((each for each in reversed(question.tokens[:at]) if each.word not in _ARTICLES), None)
    after = question.tokens[at + 1] if at + 1 < len(question.tokens) else None
    # "Lethal disorders", "her second visit" and "symptoms that are reversible" are only some of them.
    is_participle = token.word.endswith(("ing", "ed"))
    if after and after.cue in (*KINDS, Cue.ENCOUNTER):
        return not (is_participle and token.is_ordinary)
    if before and before.word in ("is", "are") and not is_participle:
        return True
    if before and (
        before.word in _BEFORE_A_THING or (before is question.tokens[0] and before.word in AUXILIARIES)
    ):
        return True
    is_verb = is_participle or bool(before and (before.cue in KINDS or before.taken))
    return any(each.at == at + 1 for each in question.mentions) and not is_verb

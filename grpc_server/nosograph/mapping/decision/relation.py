"""A predicate and a confidence for any candidate, whether or not the words settle it."""

import math
from collections.abc import Sequence

from nosograph.mapping.decision.implied import Implications, Match, denies
from nosograph.mapping.decision.statement import Statement, read_title
from nosograph.mapping.decision.subjects import not_a_finding
from nosograph.mapping.decision.words import QUALIFIERS
from nosograph.mapping.predicates import BROAD, EXACT, NARROW, NO_MATCH, RELATED
from nosograph.mapping.ranking import Candidate
from nosograph.retrieval.names import Kind

# Likeness of names alone never reaches the default minConfidence.
LIKENESS_AT_MOST = 0.84
# The score at which a best candidate is as often right as wrong, and how fast that changes.
EVEN_SCORE = 0.66
SCORE_SPREAD = 0.09
# From here on, different words are taken for a paraphrase.
PARAPHRASE = 0.72
LISTED_UNDER = 0.93
NOT_THE_NEAREST = 0.8


def relate(
    implications: Implications, subject: int, candidate: Candidate, rivals: Sequence[Candidate]
) -> Match:
    """`rivals` are the subject's first few candidates."""
    match = _by_words_and_hierarchy(implications, subject, candidate, rivals)
    if candidate.verdict is not None and not implications.is_known(subject, candidate.object):
        match = _with_verdict(match, candidate.verdict)
    if candidate.evidence:
        match = match._replace(rationale=" ".join([match.rationale, *candidate.evidence]))
    return match


def _by_words_and_hierarchy(
    implications: Implications, subject: int, candidate: Candidate, rivals: Sequence[Candidate]
) -> Match:
    source, target = implications.subjects.ontology, implications.objects.ontology
    found = candidate.object
    if stated := implications.stated(subject, found):
        return stated
    implied = implications.of(subject)
    if same := next((match for match in implied if match.object == found), None):
        return same

    ours, theirs = candidate.subject_name, candidate.object_name
    alike = f"The {ours.kind.word} '{ours.text}' is like the {theirs.kind.word} '{theirs.text}'"
    # A candidate far behind the best is seldom the right one, however alike it is.
    likely = _likeness(candidate.score) * math.exp((candidate.score - rivals[0].score) / SCORE_SPREAD)
    about = not_a_finding(source, subject)
    if about and about != not_a_finding(target, found):
        return Match(found, RELATED, likely / 2, f"{alike}, but the subject is about {about}.")
    for match in implied:
        if match.sure and found in target.ancestors(match.object):
            rationale = f"It lies above {target.concepts[match.object].id}. {implications.explain(match)}"
            return Match(found, BROAD, match.confidence * NOT_THE_NEAREST, rationale)

    title = implications.subjects.title(subject)
    name = implications.objects.title(found)
    our_words = title if ours.kind is Kind.NAME else read_title(ours.text)
    their_words = name if theirs.kind is Kind.NAME else read_title(theirs.text)
    if denies(title, name) and denies(title, their_words):
        return Match(found, RELATED, likely / 2, f"{alike}, but the titles rule each other out.")
    listed = ours.kind in (Kind.INCLUSION, Kind.CROSS_NOTE)
    equal = our_words.key == their_words.key
    confidence = LISTED_UNDER if listed and equal else likely
    for match in implied:
        if match.sure and match.predicate == EXACT and match.object in target.ancestors(found):
            rationale = f"It lies below {target.concepts[match.object].id}. {implications.explain(match)}"
            return Match(found, NARROW, confidence, rationale)
    if listed and equal:
        return Match(found, NARROW, confidence, f"{alike}, and is one of the things that the code covers.")
    # Short of that, a listed example says little of how the title relates.
    predicate, reason = _by_words(
        title if listed else our_words, name if listed else their_words, name, candidate.similarity
    )
    if predicate == RELATED or (listed and predicate == EXACT):
        below = (
            each
            for each in rivals
            if each.score >= candidate.score and found in target.ancestors(each.object)
        )
        if nearer := next(below, None):
            predicate, reason = BROAD, f", and lies above the closer {target.concepts[nearer.object].id}"
        elif listed and candidate.similarity >= PARAPHRASE:
            predicate, reason = NARROW, ", and is one of the things that the code covers"
    return Match(found, predicate, likely, f"{alike}{reason}.")


def _by_words(
    ours: Statement, theirs: Statement, their_name: Statement, similarity: float
) -> tuple[str, str]:
    extra, lacking = ours.words - theirs.words, theirs.words - ours.words
    certain = frozenset().union(*(clause.words for clause in ours.clauses))
    if (their_name.words - ours.words) & QUALIFIERS and similarity >= PARAPHRASE:
        return NARROW, ", which is more specific"
    if extra and not lacking:
        if theirs.words <= certain:
            return BROAD, ", which says less"
        return NARROW, ", which is one of its alternatives"
    if (lacking and not extra) or (their_name.words > ours.words):
        return NARROW, ", which says more"
    if extra and similarity < PARAPHRASE:
        return RELATED, ""
    if ours.residual or ours.denied - theirs.denied or len(ours.key) > len(theirs.key) or extra & QUALIFIERS:
        return BROAD, ", and is more specific"
    if lacking & QUALIFIERS or len(theirs.key) > len(ours.key):
        return NARROW, ", which is more specific"
    return EXACT, ""


def _likeness(score: float) -> float:
    return LIKENESS_AT_MOST / (1 + math.exp((EVEN_SCORE - score) / SCORE_SPREAD))


def _with_verdict(match: Match, verdict: str) -> Match:
    """A language model has one vote: it can confirm what the words suggest, or raise a doubt."""
    if verdict == NO_MATCH:
        return match._replace(confidence=match.confidence * 0.8)
    agrees = verdict == match.predicate or {verdict, match.predicate} == {EXACT, BROAD}
    if not agrees:
        return match._replace(confidence=match.confidence * 0.9)
    predicate = BROAD if BROAD in (verdict, match.predicate) and not match.sure else match.predicate
    return match._replace(
        predicate=predicate, confidence=match.confidence + (1 - match.confidence) * match.confidence / 2
    )

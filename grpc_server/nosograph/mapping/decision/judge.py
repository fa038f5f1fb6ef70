"""Turns a pipeline's ranking into typed rows, and into what is true enough to write."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from nosograph import progress
from nosograph.mapping.decision.implied import Implications, Known, Match
from nosograph.mapping.decision.relation import relate
from nosograph.mapping.decision.subjects import not_a_finding
from nosograph.mapping.decision.terms import Terms
from nosograph.mapping.decision.twins import find_twins, share_a_domain
from nosograph.mapping.pipeline import Pipeline
from nosograph.mapping.predicates import BROAD, EXACT, RELATED
from nosograph.mapping.ranking import Ranking, retrieve

# A weaker candidate is not worth a reviewer's time.
WORTH_REVIEW = 0.4
RIVALS = 5


@dataclass(slots=True)
class MappingRow:
    subject_id: str
    subject_name: str | None
    rank: int
    object_id: str
    object_name: str | None
    predicate: str
    confidence: float
    method: str
    rationale: str


class Judge:
    def __init__(self, pipeline: Pipeline, subjects: Sequence[int], top_k: int, known: Known) -> None:
        self._pipeline = pipeline
        self._subjects = subjects
        self._method = "+".join(pipeline.stages)
        source, target = pipeline.source, pipeline.target
        self._ranking = pipeline.rank(sorted(set(map(source.stem, subjects))), top_k)
        self._implications = Implications(Terms.of(source), Terms.of(target), known)
        if share_a_domain(self._implications):
            self._implications.add_twins(find_twins(self._implications, self._ranking, self._rank_back))
        self._related: tuple[int, list[Match]] = (-1, [])

    def _rank_back(self, objects: Sequence[int]) -> Ranking:
        pipeline = self._pipeline
        return retrieve(
            pipeline.context, self._ranking.encoder, pipeline.target, pipeline.source, objects, 1, False
        )

    def ranked(self) -> Iterator[MappingRow]:
        for subject in self._each_subject():
            for rank, match in enumerate(self._candidates(subject), 1):
                yield self._row(subject, rank, match)

    def decided(self, min_confidence: float) -> Iterator[tuple[MappingRow, bool]]:
        """Rows to put in force (true) and to propose (false)."""
        source, findings = self._pipeline.source, self._implications.objects.findings
        for subject in self._each_subject():
            implied = self._implications.of(subject)
            candidates = [match for match in self._candidates(subject) if match.object in findings]
            holding = [match for match in implied + candidates if match.predicate in (EXACT, BROAD)]
            sure = self._implications.nearest(holding, min_confidence)
            sure = [match for match in sure if match.confidence >= min_confidence]
            for rank, match in enumerate(sure, 1):
                yield self._row(subject, rank, match), True
            # The stem of a seventh-character code is reviewed in its place.
            if source.stem(subject) == subject and not not_a_finding(source, subject):
                for match in self._worth_review(implied + candidates, sure):
                    yield self._row(subject, len(sure) + 1, match), False

    def _worth_review(self, matches: Iterable[Match], sure: list[Match]) -> list[Match]:
        if any(match.predicate == EXACT for match in sure):
            return []
        ancestors = self._pipeline.target.ancestors
        settled = {each for match in sure for each in (match.object, *ancestors(match.object))}
        doubtful = [
            match for match in matches if match.object not in settled and match.confidence >= WORTH_REVIEW
        ]
        # With a broader term in force, only a nearer true one would be news.
        doubtful = [match for match in doubtful if not sure or match.predicate in (EXACT, BROAD)]
        return [max(doubtful, key=lambda match: match.confidence)] if doubtful else []

    def _each_subject(self) -> Iterator[int]:
        for batch in progress.batches("Deciding relations", self._subjects, 500):
            yield from batch

    def _candidates(self, subject: int) -> list[Match]:
        source = self._pipeline.source
        stem = source.stem(subject)
        # A stem and its seventh-character codes come one after the other.
        if self._related[0] != stem:
            found = self._ranking.candidates.get(stem, [])
            self._related = stem, [relate(self._implications, stem, each, found[:RIVALS]) for each in found]
        matches = self._related[1]
        if stem == subject:
            return matches
        about = not_a_finding(source, subject)
        return [
            self._implications.stated(subject, match.object) or _for_variant(match, about)
            for match in matches
        ]

    def _row(self, subject: int, rank: int, match: Match) -> MappingRow:
        ours, theirs = self._pipeline.source.concepts[subject], self._pipeline.target.concepts[match.object]
        confidence, rationale = round(match.confidence, 4), self._implications.explain(match)
        return MappingRow(
            ours.id,
            ours.name,
            rank,
            theirs.id,
            theirs.name,
            match.predicate,
            confidence,
            self._method,
            rationale,
        )


def _for_variant(match: Match, about: str | None) -> Match:
    """What a stem's match means for a code that adds a seventh character."""
    if match.predicate == RELATED:
        return match
    if about:
        rationale = f"{match.rationale} But the subject is about {about}."
        return match._replace(predicate=RELATED, confidence=match.confidence / 2, rationale=rationale)
    return match._replace(predicate=BROAD) if match.predicate == EXACT else match

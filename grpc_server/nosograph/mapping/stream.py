"""noso.map.stream"""

from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import Field

from nosograph.context import Context
from nosograph.mapping.pipeline import Pipeline, PipelineConfig
from nosograph.mapping.predicates import BROAD, EXACT, NARROW, RELATED
from nosograph.mapping.ranking import Candidate
from nosograph.retrieval.names import Kind, gist
from nosograph.retrieval.trigrams import plain


class StreamConfig(PipelineConfig):
    ids: list[str] | None = None
    top_k: int = Field(5, ge=1, le=100)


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


def stream_mappings(context: Context, source: str, target: str, config: StreamConfig) -> Iterator[MappingRow]:
    pipeline = Pipeline.between(context, source, target).configured(config)
    subjects, objects = pipeline.source, pipeline.target
    wanted = subjects.live if config.ids is None else list(dict.fromkeys(map(subjects.require, config.ids)))
    stems = sorted(set(map(subjects.stem, wanted)))
    ranking = pipeline.rank(stems, config.top_k)
    for position in wanted:
        subject = subjects.concepts[position]
        for rank, candidate in enumerate(ranking.candidates.get(subjects.stem(position), []), 1):
            found = objects.concepts[candidate.object]
            ours, theirs = candidate.subject_name, candidate.object_name
            predicate = _predicate(candidate)
            yield MappingRow(
                subject.id,
                subject.name,
                rank,
                found.id,
                found.name,
                BROAD if predicate == EXACT and subject.qualifier else predicate,
                round(candidate.score, 4),
                "+".join(pipeline.stages),
                f"The {ours.kind.word} '{ours.text}' is closest to the {theirs.kind.word} '{theirs.text}'.",
            )


def _predicate(candidate: Candidate) -> str:
    ours, theirs = candidate.subject_name, candidate.object_name
    if plain(gist(ours.text)) != plain(gist(theirs.text)) or theirs.kind not in (Kind.NAME, Kind.SYNONYM):
        return RELATED
    return EXACT if ours.kind in (Kind.NAME, Kind.SYNONYM) else NARROW

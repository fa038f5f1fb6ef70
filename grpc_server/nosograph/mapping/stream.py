"""noso.map.stream"""

from collections.abc import Iterator, Sequence

from pydantic import Field

from nosograph.context import Context
from nosograph.mapping.decision.judge import Judge, MappingRow
from nosograph.mapping.pipeline import Pipeline, PipelineConfig
from nosograph.ontology.ontology import Ontology

CANDIDATES_AT_ONCE = 1_000_000


class StreamConfig(PipelineConfig):
    ids: list[str] | None = None
    top_k: int = Field(5, ge=1, le=1000)

    def subjects(self, source: Ontology) -> list[int]:
        return source.live if self.ids is None else list(dict.fromkeys(map(source.require, self.ids)))


def stream_mappings(context: Context, source: str, target: str, config: StreamConfig) -> Iterator[MappingRow]:
    pipeline = Pipeline.between(context, source, target).configured(config)
    return ranked_rows(pipeline, config.subjects(pipeline.source), config.top_k)


def ranked_rows(pipeline: Pipeline, subjects: Sequence[int], top_k: int) -> Iterator[MappingRow]:
    """The pipeline's own opinion, whatever mappings the graph has."""
    # Memory is bounded by the candidates of one part, however many are asked for.
    size = max(1, CANDIDATES_AT_ONCE // top_k)
    for start in range(0, len(subjects), size):
        yield from Judge(pipeline, subjects[start : start + size], top_k, known={}).ranked()

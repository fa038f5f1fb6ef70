"""noso.map.train"""

import time
from dataclasses import dataclass, replace
from typing import Literal

import orjson
from pydantic import Field

from nosograph.config import Config
from nosograph.context import Context
from nosograph.learning.store import save_model
from nosograph.mapping.pipeline import DEFAULT_STAGES, LEARNING_STAGES, Pipeline, PipelineConfig, stage_module
from nosograph.mapping.predicates import CLOSE, CROSS_REFERENCE, EXACT, PROPOSED, REJECTED
from nosograph.mapping.store import mappings_from


class TrainConfig(Config):
    stages: list[Literal["adapted", "gnn", "gretriever"]] | None = Field(None, min_length=1)
    seed: int = Field(0, ge=0, lt=2**32)
    max_examples: int | None = Field(None, ge=8)


@dataclass(frozen=True)
class TrainingJob:
    # The default stages that come before the one in training.
    pipeline: Pipeline
    # Target positions by source position, from files and reviewers. Both are often empty.
    accepted: dict[int, set[int]]
    rejected: dict[int, set[int]]
    seed: int
    # None leaves it to the stage.
    max_examples: int | None


@dataclass
class TrainedStage:
    stage: str
    model: str
    labels: int
    seconds: float
    card: str


def train_mapping(context: Context, source: str, target: str, config: TrainConfig) -> list[TrainedStage]:
    pipeline = Pipeline.between(context, source, target)
    accepted, rejected = labels_of(pipeline)
    labels = sum(map(len, [*accepted.values(), *rejected.values()]))
    rows = []
    for index, stage in enumerate(LEARNING_STAGES):
        if stage not in (config.stages or DEFAULT_STAGES):
            continue
        started = time.monotonic()
        before = [
            each for each in LEARNING_STAGES[:index] if each in DEFAULT_STAGES and each in pipeline.models
        ]
        earlier = pipeline.configured(PipelineConfig(stages=before))
        trained = stage_module(stage).train(
            TrainingJob(earlier, accepted, rejected, config.seed, config.max_examples)
        )
        model = save_model(context, pipeline.model_prefix + stage, trained)
        pipeline = replace(pipeline, models={**pipeline.models, stage: model})
        card = orjson.dumps(model.card, option=orjson.OPT_SERIALIZE_NUMPY).decode()
        rows.append(TrainedStage(stage, model.name, labels, round(time.monotonic() - started, 1), card))
    return rows


def labels_of(pipeline: Pipeline) -> tuple[dict[int, set[int]], dict[int, set[int]]]:
    """The pipeline's own unreviewed output is no label."""
    source, target = pipeline.source, pipeline.target
    accepted: dict[int, set[int]] = {}
    rejected: dict[int, set[int]] = {}
    for mapping in mappings_from(pipeline.context.graph, [source.concepts[each].id for each in source.live]):
        found = target.position.get(mapping.object)
        if found is None or target.concepts[found].obsolete or mapping.by_machine:
            continue
        subject = source.stem(source.position[mapping.subject])
        if mapping.type == REJECTED:
            rejected.setdefault(subject, set()).add(found)
        elif mapping.predicate == CROSS_REFERENCE or (
            mapping.type != PROPOSED and (mapping.reviewed or mapping.predicate in (EXACT, CLOSE))
        ):
            accepted.setdefault(subject, set()).add(found)
    return accepted, {
        subject: rest for subject, all_ in rejected.items() if (rest := all_ - accepted.get(subject, set()))
    }

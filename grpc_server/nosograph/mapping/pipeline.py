"""Chooses the stages for a pair of ontologies, and runs them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any, Literal, get_args

from nosograph.config import Config
from nosograph.context import Context
from nosograph.embedding.encoders import Encoder
from nosograph.errors import NosographError
from nosograph.learning.store import StoredModel, find_models
from nosograph.mapping.ranking import Ranking, retrieve
from nosograph.ontology.ontology import Ontology, open_ontology

Stage = Literal["retrieval", "adapted", "gnn", "gretriever", "llm"]
STAGES: tuple[Stage, ...] = get_args(Stage)
LEARNING_STAGES: tuple[Stage, ...] = ("adapted", "gnn", "gretriever")
# What noso.map.train trains, and what later calls then use, unless told otherwise.
DEFAULT_STAGES: tuple[Stage, ...] = ("adapted",)
RERANKERS: tuple[Stage, ...] = ("gnn", "gretriever", "llm")
# A reranker sees this many candidates, however few are asked for.
RERANKED = 10
MODELS = "map/"


class PipelineConfig(Config):
    stages: list[Stage] | None = None
    titles_only: bool = False


def stage_module(stage: Stage) -> Any:
    return import_module(f"nosograph.mapping.stages.{stage}")


def other_embedding_model(context: Context, model: StoredModel) -> NosographError:
    source, target, stage = model.name.removeprefix(MODELS).rsplit("/", 2)
    return NosographError(
        f"The stage '{stage}' was trained with the embedding model '{model.card['embeddingModel']}', and "
        f"the one now set, '{context.resources.settings.embedding_model}', differs. Set it back, or map with "
        f"{{stages: ['retrieval']}}, or run: CALL noso.map.train('{source}', '{target}', "
        f"{{stages: ['{stage}']}})"
    )


def trained_pairs(context: Context, stage: Stage) -> list[tuple[str, str]]:
    """Source and target of every model of a stage."""
    names = sorted(name.split("/") for name in find_models(context, MODELS))
    return [(name[0], name[1]) for name in names if name[2:] == [stage]]


@dataclass(frozen=True)
class Pipeline:
    context: Context
    source: Ontology
    target: Ontology
    # In the order of STAGES, with retrieval always first.
    stages: tuple[Stage, ...] = ("retrieval",)
    models: dict[str, StoredModel] = field(default_factory=dict)
    titles_only: bool = False

    @classmethod
    def between(cls, context: Context, source: str, target: str) -> Pipeline:
        """Retrieval alone, with the pair's trained models at hand."""
        pipeline = cls(context, open_ontology(context.graph, source), open_ontology(context.graph, target))
        if pipeline.source.name == pipeline.target.name:
            raise NosographError(f"Source and target are both {pipeline.source.name}. Give two ontologies.")
        return replace(pipeline, models=find_models(context, pipeline.model_prefix))

    @property
    def model_prefix(self) -> str:
        return f"{MODELS}{self.source.name}/{self.target.name}/"

    def configured(self, config: PipelineConfig) -> Pipeline:
        trained_defaults = [stage for stage in DEFAULT_STAGES if stage in self.models]
        wanted = trained_defaults if config.stages is None else config.stages
        for stage in wanted:
            if stage in LEARNING_STAGES and stage not in self.models:
                raise NosographError(
                    f"The stage '{stage}' is not trained for this pair. Run: CALL noso.map.train("
                    f"'{self.source.name}', '{self.target.name}', {{stages: ['{stage}']}})"
                )
        stages = tuple(stage for stage in STAGES if stage == "retrieval" or stage in wanted)
        return replace(self, stages=stages, titles_only=config.titles_only)

    def encoder(self) -> Encoder:
        if "adapted" not in self.stages:
            return self.context.resources.encoder()
        adapted: Encoder = stage_module("adapted").encoder(self.context, self.models["adapted"])
        return adapted

    def rank(self, subjects: Sequence[int], count: int) -> Ranking:
        """Subjects without any name get no entry."""
        context, encoder = self.context, self.encoder()
        rerankers = [stage for stage in self.stages if stage in RERANKERS]
        retrieved = max(count, RERANKED) if rerankers else count
        ranking = retrieve(context, encoder, self.source, self.target, subjects, retrieved, self.titles_only)
        for stage in rerankers:
            stage_module(stage).rerank(context, self.models.get(stage), ranking)
        for candidates in ranking.candidates.values():
            del candidates[count:]
        return ranking

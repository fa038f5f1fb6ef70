"""What to learn, from which part of the graph, and how."""

import re
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from nosograph.config import Config
from nosograph.errors import NosographError

Task = Literal["nodeClassification", "linkPrediction", "graphGeneration"]
Encoder = Literal["gcn", "sage", "gat", "gae", "vgae", "transe", "complex", "graphrnn"]

CONVOLUTIONS = ("gcn", "sage", "gat")
AUTOENCODERS = ("gae", "vgae")
TRIPLE_MODELS = ("transe", "complex")
ENCODERS: dict[Task, tuple[str, ...]] = {
    "nodeClassification": CONVOLUTIONS,
    "linkPrediction": (*CONVOLUTIONS, *AUTOENCODERS, *TRIPLE_MODELS),
    "graphGeneration": ("graphrnn", "vgae"),
}
EXAMPLES = (
    "{task: 'nodeClassification', nodes: {Paper: {features: ['words']}}, relationships: ['CITES'], "
    "target: 'topic'} or {task: 'linkPrediction', nodes: ['Drug', 'Protein'], target: 'BINDS'}"
)

Name = Annotated[str, Field(min_length=1)]
# One name stands for a list of one.
Names = Annotated[
    list[Name],
    BeforeValidator(lambda names: [names] if isinstance(names, str) else names),
    AfterValidator(lambda names: list(dict.fromkeys(names))),
]


class NodeType(Config):
    features: Names = Field(default_factory=list)
    # Properties whose values, or whose lists' items, are codes and not amounts or prose.
    categories: Names = Field(default_factory=list)


class Definition(Config):
    task: Task
    nodes: dict[Name, NodeType] = Field(min_length=1)
    relationships: Names = Field(default_factory=list)
    target: Names = Field(default_factory=list)
    split: Name | None = None
    directed: bool = False
    examples: Literal["components", "neighbourhoods"] | None = None

    @model_validator(mode="before")
    @classmethod
    def _shape(cls, values: dict[str, Any]) -> dict[str, Any]:
        for key in values:
            if key in map(_alias, TrainConfig.model_fields):
                raise NosographError(f"'{key}' belongs in the config map, which follows the definition.")
        if missing := [key for key in ("task", "nodes") if not values.get(key)]:
            tasks = ", ".join(get_args(Task))
            raise NosographError(
                f"The definition has no '{missing[0]}'. It reads like {EXAMPLES}. The tasks are: {tasks}."
            )
        return values

    @field_validator("nodes", mode="before")
    @classmethod
    def _bare_labels(cls, nodes: Any) -> Any:
        nodes = [nodes] if isinstance(nodes, str) else nodes
        if isinstance(nodes, list) and all(isinstance(label, str) for label in nodes):
            return {label: {} for label in nodes}
        if isinstance(nodes, dict) and all(isinstance(each, dict | None) for each in nodes.values()):
            return {label: each or {} for label, each in nodes.items()}
        raise ValueError("it should be a list of labels, or a map such as {Paper: {features: ['words']}}")

    @model_validator(mode="after")
    def _fits_the_task(self) -> Self:
        if not self.types:
            raise NosographError("The definition names no relationship type. Add relationships: ['TYPE'].")
        if self.task == "nodeClassification":
            if len(self.target) != 1:
                raise NosographError("Node classification needs one 'target': the property with the class.")
            if self.target[0] in self.inputs:
                raise NosographError(
                    f"'{self.target[0]}' is both the target and a feature, which gives the answer away. "
                    "Remove it from the features."
                )
        if self.examples and self.task != "graphGeneration":
            raise NosographError("'examples' applies to the task 'graphGeneration' only. Remove it.")
        return self

    @property
    def link_targets(self) -> list[str]:
        return [] if self.task == "nodeClassification" else self.target or self.relationships

    @property
    def types(self) -> list[str]:
        return list(dict.fromkeys([*self.link_targets, *self.relationships]))

    @property
    def inputs(self) -> set[str]:
        return {name for each in self.nodes.values() for name in (*each.features, *each.categories)}


class TrainConfig(Config):
    """What is None is left to the encoder."""

    encoder: Encoder | None = None
    seed: int = Field(0, ge=0, lt=2**32)
    replace: bool = False
    epochs: int | None = Field(None, ge=1, le=100_000)
    patience: int | None = Field(None, ge=1)
    dimensions: int | None = Field(None, ge=8, le=512, multiple_of=8)
    layers: int = Field(2, ge=1, le=4)
    dropout: float | None = Field(None, ge=0, lt=1)
    learning_rate: float | None = Field(None, gt=0, le=1)
    class_weights: bool = True
    batch_size: int | None = Field(None, ge=1, le=65_536)
    neighbours: int = Field(10, ge=1, le=1000)

    @field_validator("encoder", mode="before")
    @classmethod
    def _as_papers_spell_it(cls, name: Any) -> Any:
        if not isinstance(name, str):
            return name
        return re.sub(r"[-_ ]", "", name.lower()).replace("graphsage", "sage")


def _alias(field: str) -> str | None:
    return TrainConfig.model_fields[field].alias

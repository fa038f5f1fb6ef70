"""noso.verify.train"""

from dataclasses import dataclass

import orjson
from pydantic import Field

from nosograph.config import Config
from nosograph.context import Context
from nosograph.learning.store import save_model
from nosograph.reasoning.verify.facts import open_facts
from nosograph.reasoning.verify.verify import MODEL, ReviewerKind


class ReviewerConfig(Config):
    # The language model's reviewer is trained on top of the embeddings', and both are kept.
    reviewer: ReviewerKind = "embeddings"
    max_examples: int = Field(4000, ge=8)
    epochs: int = Field(100, ge=1, le=10_000)
    dimensions: int = Field(64, ge=2, le=1024)
    seed: int = Field(0, ge=0, lt=2**32)


@dataclass
class TrainedReviewer:
    reviewer: str
    auroc: float | None
    is_default: bool
    relationships: int
    seconds: float
    model: str
    card: str


def train_reviewer(context: Context, config: ReviewerConfig) -> list[TrainedReviewer]:
    from nosograph.reasoning.verify.training import trained_reviewers

    trained = trained_reviewers(open_facts(context.graph), context.resources.settings, config)
    card = save_model(context, MODEL, trained).card
    text = orjson.dumps(card).decode()
    return [
        TrainedReviewer(
            kind, own["auroc"], kind == card["default"], card["relationships"], own["seconds"], MODEL, text
        )
        for kind, own in card["reviewers"].items()
    ]

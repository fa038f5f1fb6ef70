"""noso.diagnose.next"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.special import entr, softmax

from nosograph.context import Context
from nosograph.diagnosis.diagnose import FindingsConfig, typed_profile
from nosograph.diagnosis.knowledge import HIGHEST_FREQUENCY
from nosograph.diagnosis.likelihood import Floats, contradicted_by
from nosograph.diagnosis.ranking import leading, open_ranker

# A disease may well have a finding that it is not annotated with.
LOWEST_FREQUENCY = 0.02


class NextConfig(FindingsConfig):
    ontology: str | None = None
    top_k: Annotated[int, Field(ge=1, le=1000)] = 10
    diagnoses: Annotated[int, Field(ge=2, le=100)] = 10


@dataclass
class Question:
    rank: int
    id: str
    name: str
    score: float
    probability: float
    if_present: list[str]
    if_absent: list[str]


def next_findings(context: Context, observed: list[str], config: NextConfig) -> list[Question]:
    """Ranks findings by the information that the answer is expected to give about the leading diseases."""
    ranker = open_ranker(context.graph)
    knowledge, span = ranker.knowledge, ranker.span(context.graph, config.ontology)
    lineage = knowledge.lineage
    profile = typed_profile(knowledge, observed, config)
    scores = ranker.likelihood.scores(profile)[span]
    order = leading(scores, config.diagnoses)
    belief = softmax(scores[order])
    leaders = [knowledge.diseases[span.start + index] for index in order]
    annotated = {
        term for each in leaders for term in each.frequencies.keys() - contradicted_by(each, profile.sex)
    }
    terms = sorted(t for t in annotated - profile.present if lineage[t].isdisjoint(profile.excluded))
    chances = knowledge.expected[terms][:, order + span.start].toarray()
    chances = chances.clip(LOWEST_FREQUENCY, HIGHEST_FREQUENCY)
    overall = chances @ belief
    gains = _bits(overall) - _bits(chances) @ belief

    questions: list[Question] = []
    asked: list[int] = []
    for row in np.argsort(-gains, kind="stable"):
        term = terms[row]
        if len(asked) == config.top_k or gains[row] < 1e-4:
            break
        # A broader or narrower form of an earlier question would mostly repeat it.
        if any(term in lineage[other] or other in lineage[term] for other in asked):
            continue
        asked.append(term)
        favoured = chances[row] > overall[row]
        questions.append(
            Question(
                len(asked),
                knowledge.hpo.concepts[term].id,
                knowledge.names[term],
                float(gains[row]),
                float(overall[row]),
                [each.name for each, likelier in zip(leaders, favoured, strict=True) if likelier],
                [each.name for each, likelier in zip(leaders, favoured, strict=True) if not likelier],
            )
        )
    return questions


def _bits(chance: Floats) -> Floats:
    """The entropy of a yes or no."""
    return np.asarray((entr(chance) + entr(1 - chance)) / np.log(2))

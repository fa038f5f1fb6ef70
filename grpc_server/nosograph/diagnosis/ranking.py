"""The leading diseases of a profile, each with its reasons."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from nosograph.config import Config
from nosograph.diagnosis.knowledge import PHENOTYPES, Knowledge, Sex, annotation_snapshots, live_names
from nosograph.diagnosis.likelihood import Floats, Likelihood, Weights, contradicted_by, row_of
from nosograph.diagnosis.profile import Profile
from nosograph.diagnosis.relatives import relatives
from nosograph.errors import NosographError
from nosograph.graph import Graph
from nosograph.graph.derived import derive_from
from nosograph.ontology.ontology import open_ontology, required_name


class RankingConfig(Config):
    ontology: str | None = None
    top_k: Annotated[int, Field(ge=1, le=100_000)] = 10
    order_by: Literal["score", "likelihood", "coverage", "covered"] = "score"
    max_missing: Annotated[int, Field(ge=0)] | None = None


@dataclass(slots=True)
class Diagnosis:
    rank: int
    disease_id: str
    disease_name: str
    score: float
    probability: float
    coverage: float
    covered: int
    total: int
    matched: list[str]
    missing: list[str]
    unexplained: list[str]
    against: list[str]
    vague: bool
    patient_id: str | None = None


@dataclass(frozen=True, slots=True)
class _Picture:
    """A disease in patients of one sex."""

    # Its findings with their names, the most telling first.
    findings: dict[int, str]
    implied: frozenset[int]
    contradictions: set[int]


class Ranker:
    def __init__(self, likelihood: Likelihood) -> None:
        self.likelihood = likelihood
        self.knowledge = likelihood.knowledge
        self._pictures: dict[tuple[int, Sex | None], _Picture] = {}
        self._sex_limited = [index for index, each in enumerate(self.knowledge.diseases) if each.only_in]

    def span(self, graph: Graph, ontology: str | None) -> slice:
        """The diseases to rank."""
        spans = self.knowledge.spans
        if ontology is None:
            return slice(0, len(self.knowledge.diseases))
        name = required_name(graph, ontology)
        if name not in spans:
            raise NosographError(
                f"{name} has no diseases with phenotypes. Set `ontology` to one of: {', '.join(spans)}."
            )
        return spans[name]

    def rank(self, profile: Profile, span: slice, config: RankingConfig) -> list[Diagnosis]:
        scores = self.likelihood.scores(profile)[span]
        if config.order_by in ("coverage", "covered"):
            covered, totals = (each[span] for each in self._counts(profile))
            first = covered if config.order_by == "covered" else covered / np.maximum(totals, 1)
            order = np.lexsort((-scores, -first))[: config.top_k]
        else:
            order = leading(scores, config.top_k)
        odds = np.exp(scores - scores.max())
        leaders = zip(
            order.tolist(), scores[order].tolist(), (odds[order] / odds.sum()).tolist(), strict=True
        )
        return [
            self._explain(profile, span.start + index, rank, score, probability, config.max_missing)
            for rank, (index, score, probability) in enumerate(leaders, 1)
        ]

    def _counts(self, profile: Profile) -> tuple[Floats, Floats]:
        """Of every disease, the covered annotations and all."""
        totals = self.likelihood.totals.copy()
        covered = np.zeros_like(totals)
        for term in profile.present:
            covered[row_of(self.knowledge.annotated, term)[0]] += 1
        for index in self._sex_limited:
            findings = self._picture(index, profile.sex).findings
            covered[index], totals[index] = len(findings.keys() & profile.present), len(findings)
        return covered, totals

    def _explain(
        self, profile: Profile, index: int, rank: int, score: float, probability: float, most: int | None
    ) -> Diagnosis:
        disease, lineage, names = self.knowledge.diseases[index], self.knowledge.lineage, self.knowledge.names
        picture, present = self._picture(index, profile.sex), profile.present
        findings, implied = picture.findings, picture.implied
        had = list(filter(present.__contains__, findings))
        missing = findings.copy()
        matched = list(map(missing.pop, had))
        against = [names[term] for term in sorted(picture.contradictions & present)]
        against += [f"No {names[term]}" for term in profile.excluded if term in implied]
        return Diagnosis(
            rank,
            disease.id,
            disease.name,
            score,
            probability,
            round(100 * len(had) / max(len(findings), 1), 1),
            len(had),
            len(findings),
            matched,
            list(missing.values())[:most],
            [names[t] for t in profile.observed if t not in implied and lineage[t].isdisjoint(had)],
            against,
            profile.vague,
        )

    def _picture(self, index: int, sex: Sex | None) -> _Picture:
        knowledge = self.knowledge
        disease = knowledge.diseases[index]
        key = (index, sex if disease.only_in else None)
        if key not in self._pictures:
            contradictions = contradicted_by(disease, sex)
            terms = list(disease.frequencies.keys() - (contradictions - disease.lacks))
            telling = knowledge.information[terms] * [disease.frequencies[term] for term in terms]
            order = sorted(zip((-telling).tolist(), terms, strict=True))
            findings = {term: knowledge.names[term] for _, term in order}
            self._pictures[key] = _Picture(findings, knowledge.closure(terms), contradictions)
        return self._pictures[key]


def leading(scores: Floats, count: int) -> NDArray[np.intp]:
    """The positions of the best scores, best first. Of equal ones the earlier leads."""
    count = min(count, len(scores))
    contenders = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return contenders[np.argsort(-scores[contenders], kind="stable")[:count]]


def open_ranker(graph: Graph) -> Ranker:
    hpo = open_ontology(graph, PHENOTYPES)
    annotations, names = annotation_snapshots(graph)

    def build() -> Ranker:
        knowledge = Knowledge(hpo, annotations, live_names(names))
        return Ranker(Likelihood(knowledge, relatives(knowledge.diseases), Weights()))

    return derive_from([hpo.snapshot, *annotations.values(), *names], Ranker, build)

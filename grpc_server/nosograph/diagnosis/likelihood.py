"""How much likelier a patient's findings are under each disease than in rare diseases at large."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nosograph.diagnosis.knowledge import Disease, Knowledge, Sex
from nosograph.diagnosis.profile import Profile

Floats = NDArray[np.float32]

CACHED_BYTES = 128 << 20
X_LINKED_RECESSIVE, Y_LINKED = "HP:0001419", "HP:0001450"
AUTOSOMAL_OR_DOMINANT = {"HP:0000006", "HP:0000007", "HP:0001423"}
# Abnormal genitalia, and abnormal reproductive physiology.
ORGANS: dict[Sex, tuple[str, ...]] = {
    "MALE": ("HP:0010461", "HP:0012874"),
    "FEMALE": ("HP:0010460", "HP:0030012"),
}
# These three are set, not fitted. Case reports mostly deny the findings that are typical of the true
# disease, so a fit would count a denied hallmark in its favour.
EXCLUSION_TRUST = 0.15
CONTRADICTION = 0.5
UNLIKELY_SEX = 0.1


@dataclass(frozen=True)
class Weights:
    """Fitted by `python -m benchmarks.diagnosis_fit`."""

    # A finding is explained by an annotation of that term, of a narrower one, of a broader one, or of
    # one that shares ancestors with it; or by what the disease's relatives have.
    same: float = 0.131
    narrower: float = 0.058
    broader: float = 0.269
    nearby: float = 0.095
    borrowed: float = 1.003
    # A finding's vote, and the powers by which it shrinks with redundancy, number and rarity.
    vote: float = 1.437
    redundancy: float = 1.109
    number: float = 0.205
    rarity: float = 0.054
    # The prior: powers of the number of annotations, and of the findings that a patient should show.
    described: float = 0.681
    demanding: float = 0.861


class Likelihood:
    def __init__(self, knowledge: Knowledge, relatives: csr_array, weights: Weights) -> None:
        self.knowledge = knowledge
        self.relatives = relatives
        self.weights = weights
        diseases = knowledge.diseases
        self.totals = np.array([len(each.frequencies) for each in diseases], np.float32)
        self.sizes = knowledge.annotated.sum(axis=0) + 1
        self._priors = {None: self.prior(weights)} | {
            sex: self.prior(weights) + self._fit_to_sex(sex) for sex in ORGANS
        }
        self._contradictions = {
            sex: knowledge.by_term([dict.fromkeys(contradicted_by(each, sex), 1.0) for each in diseases])
            for sex in self._priors
        }
        self._contradicted = {
            sex: frozenset(np.flatnonzero(np.diff(terms.indptr)).tolist())
            for sex, terms in self._contradictions.items()
        }
        self._exclusions = np.log1p(-EXCLUSION_TRUST * knowledge.expected.data**2)
        self._evidence: dict[int, Floats] = {}
        self._lock = threading.Lock()

    def scores(self, profile: Profile) -> Floats:
        """The log odds of every disease, up to a constant."""
        scores = self._priors[profile.sex].copy()
        # A matrix product would copy the rows, and wake BLAS's threads for microseconds of work.
        for vote, evidence in zip(
            self.votes(profile, self.weights), self._evidence_of(profile.observed), strict=True
        ):
            scores += vote * evidence
        for term in profile.excluded:
            diseases, span = row_of(self.knowledge.expected, term)
            np.add.at(scores, diseases, self._exclusions[span])
        for term in sorted(profile.present & self._contradicted[profile.sex]):
            scores[row_of(self._contradictions[profile.sex], term)[0]] += np.log(CONTRADICTION)
        return scores

    def prior(self, weights: Weights) -> Floats:
        prior = weights.described * np.log(self.totals) - weights.demanding * np.log(self.sizes)
        return np.asarray(prior - prior.mean(), np.float32)

    def votes(self, profile: Profile, weights: Weights) -> Floats:
        rarity = self.knowledge.information[profile.observed] - 5
        votes = weights.vote * len(profile.observed) ** -weights.number * np.exp(-weights.rarity * rarity)
        return np.asarray(votes * profile.redundancy**-weights.redundancy, np.float32)

    def support(self, term: int, weights: Weights) -> Floats:
        """How well each disease's own annotations explain a finding, against its frequency at large."""
        knowledge = self.knowledge
        support = np.zeros(len(knowledge.diseases), np.float32)
        lineage = knowledge.lineage[term]
        for each in sorted(lineage):
            direct, implied = (
                (weights.same, weights.narrower)
                if each == term
                else (weights.broader, weights.nearby / (len(lineage) - 1))
            )
            for frequencies, weight in ((knowledge.annotated, direct), (knowledge.expected, implied)):
                diseases, span = row_of(frequencies, each)
                support[diseases] += frequencies.data[span] * (weight / knowledge.background[each])
        # A long profile explains more by chance.
        support *= np.sqrt(10 / self.sizes)
        return support

    def _evidence_of(self, terms: Sequence[int]) -> list[Floats]:
        """For each term, by disease. Never below 0, so that an unrelated finding rules nothing out."""
        with self._lock:
            rows = {term: self._evidence.pop(term) for term in terms if term in self._evidence}
            self._evidence |= rows
        if fresh := [term for term in terms if term not in rows]:
            for term in fresh:
                own = self.support(term, self.weights)
                rows[term] = np.log1p(own + self.weights.borrowed * (self.relatives @ own))
            with self._lock:
                self._evidence |= rows
                while len(self._evidence) * self.totals.nbytes > CACHED_BYTES:
                    del self._evidence[next(iter(self._evidence))]
        return [rows[term] for term in terms]

    def _fit_to_sex(self, sex: Sex) -> Floats:
        """The log of the share of each disease that a patient of this sex can show."""
        hpo = self.knowledge.hpo
        organs = [hpo.position.get(each) for other in ORGANS if other != sex for each in ORGANS[other]]
        foreign = {term for top in organs if top is not None for term in (top, *hpo.descendants(top))}
        shares = []
        for disease in self.knowledge.diseases:
            lost = (foreign & disease.frequencies.keys()) | (contradicted_by(disease, sex) - disease.lacks)
            share = 1 - sum(disease.frequencies[term] for term in lost) / sum(disease.frequencies.values())
            linked = disease.traits & {X_LINKED_RECESSIVE, Y_LINKED}
            spared = sex == "FEMALE" and linked and not disease.traits & AUTOSOMAL_OR_DOMINANT
            shares.append(UNLIKELY_SEX if spared else max(share, UNLIKELY_SEX))
        return np.log(np.array(shares, np.float32))


def contradicted_by(disease: Disease, sex: Sex | None) -> set[int]:
    """The findings that the disease lacks, or has only in the other sex."""
    return disease.lacks | {term for term, only in disease.only_in.items() if sex and only != sex}


def row_of(rows: csr_array, row: int) -> tuple[NDArray[np.int32], slice]:
    """A row's columns, and where its values lie. Indexing the matrix costs a hundred times more."""
    span = slice(rows.indptr[row], rows.indptr[row + 1])
    return rows.indices[span], span

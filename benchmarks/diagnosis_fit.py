"""Fits the weights of the likelihood on the solved cases, and scores that cross-validated by disease."""

from collections import Counter
from dataclasses import asdict, astuple, replace

import numpy as np
import orjson
from scipy.optimize import minimize
from scipy.special import log_softmax

from benchmarks.diagnosis_cases import accuracy, disease_weights, mean_rank, read_cases
from nosograph.cli.demo import public_files
from nosograph.diagnosis.likelihood import Likelihood, Weights
from nosograph.diagnosis.profile import make_profile
from nosograph.diagnosis.ranking import leading, open_ranker
from nosograph.diagnosis.sex import sex_of
from nosograph.files import LocalFile
from nosograph.graph.snapshots import Snapshot
from nosograph.ontology.ontology import PROPERTIES
from nosograph.ontology.readers import ReadConfig, read_release
from nosograph.ontology.release import prefix_of

FOLDS = 5
CASES_A_DISEASE = 8
RIVALS = 300
KINDS = ("same", "narrower", "broader", "nearby")
# Every fit starts here, so that no fold has seen the cases that score it.
NEUTRAL = Weights(
    *[0.2] * 4, borrowed=1, vote=1, redundancy=1, number=0.1, rarity=0.1, described=0.5, demanding=0.5
)


class FileGraph:
    """The snapshots that a graph with these files would give."""

    def __init__(self, paths):
        releases = [read_release(LocalFile(path), ReadConfig(), lambda _: {}) for path in paths]
        self.concepts = sorted((c for release in releases for c in release.concepts), key=lambda c: c.id)
        self.links = sorted((link for release in releases for link in release.links), key=lambda k: k[:3])

    def snapshot(self, selection):
        fields = {stored: field for field, stored in PROPERTIES.items()}
        content = Counter(prefix_of(each.id) for each in self.concepts)
        if selection.ontology:
            concepts = [
                [each.id, *(getattr(each, fields[name]) for name in selection.properties)]
                for each in self.concepts
                if prefix_of(each.id) == selection.ontology
            ]
            links = [
                [*link[:3], *map((link.properties or {}).get, selection.link_properties)]
                for link in self.links
                if link.type in selection.link_types and prefix_of(link.start) == selection.ontology
            ]
            content = {"concepts": concepts, "links": links}
        return Snapshot(selection.key, orjson.dumps(content))


class Contest:
    """One case's true disease and its closest rivals, with the evidence of each kind kept apart."""

    def __init__(self, neutral, span, case):
        self.case, self.profile = case, case["profile"]
        scores = neutral.scores(self.profile)
        rivals = leading(scores[span], RIVALS) + span.start
        self.diseases = np.array([case["truth"], *rivals[rivals != case["truth"]]])
        alone = [replace(NEUTRAL, **{kind: float(kind == one) for kind in KINDS}) for one in KINDS]
        own = np.array([[neutral.support(term, each) for each in alone] for term in self.profile.observed])
        borrowed = (neutral.relatives[self.diseases] @ own.reshape(-1, own.shape[2]).T).T
        self.evidence = np.hstack([own[..., self.diseases], borrowed.reshape(len(own), len(KINDS), -1)])
        self.likelihood = neutral
        self.unfitted = scores[self.diseases] - self.fitted(NEUTRAL, neutral.prior(NEUTRAL))

    def fitted(self, weights, prior):
        mixture = np.outer([1, weights.borrowed], [getattr(weights, kind) for kind in KINDS])
        evidence = np.log1p(mixture.ravel().astype(np.float32) @ self.evidence)
        return self.likelihood.votes(self.profile, weights) @ evidence + prior[self.diseases]


def fit(contests):
    shares = disease_weights([each.case for each in contests])
    start = np.log(astuple(NEUTRAL))

    def loss(logs):
        weights = Weights(*np.exp(logs).tolist())
        prior = contests[0].likelihood.prior(weights)
        surprises = [-log_softmax(each.fitted(weights, prior) + each.unfitted)[0] for each in contests]
        return shares @ surprises + 0.002 * np.square(logs - start).sum()

    best = minimize(loss, start, method="L-BFGS-B", options={"eps": 1e-3, "maxiter": 20})
    return Weights(*np.exp(best.x).round(3).tolist())


def prepared_cases(knowledge):
    hpo = knowledge.hpo
    position = {disease.id: index for index, disease in enumerate(knowledge.diseases)}
    cases = read_cases(hpo.position.__contains__)
    for case in cases:
        observed, excluded = (map(hpo.require, case[key]) for key in ("observed", "excluded"))
        case["profile"] = make_profile(knowledge, observed, excluded, sex_of(case["sex"]))
        case["truth"] = position[case["diseases"][0]]
    return cases


def rank_of(likelihood, span, case):
    if not case["profile"].observed:
        return np.inf
    scores = likelihood.scores(case["profile"])
    return mean_rank(scores[span], scores[case["truth"]])


def main():
    files = public_files()
    shipped = open_ranker(FileGraph([files["HP"], files["ORPHA"], files["NCBIGene"]])).likelihood
    knowledge, span = shipped.knowledge, shipped.knowledge.spans["OMIM"]
    cases = prepared_cases(knowledge)
    neutral = Likelihood(knowledge, shipped.relatives, NEUTRAL)
    seen, contests = Counter(), []
    for case in cases:
        seen[case["truth"]] += 1
        if seen[case["truth"]] <= CASES_A_DISEASE and case["profile"].observed:
            contests.append(Contest(neutral, span, case))
    fold_of = {disease: index % FOLDS for index, disease in enumerate(sorted(seen))}
    ranks = {}
    for fold in range(FOLDS):
        weights = fit([each for each in contests if fold_of[each.case["truth"]] != fold])
        model = Likelihood(knowledge, shipped.relatives, weights)
        ranks |= {c["id"]: rank_of(model, span, c) for c in cases if fold_of[c["truth"]] == fold}
    print(f"{len(cases)} cases of {len(seen)} diseases")
    print("Before any fit:", accuracy(cases, [rank_of(neutral, span, case) for case in cases]))
    print(f"Cross-validated in {FOLDS} folds:", accuracy(cases, [ranks[case["id"]] for case in cases]))
    print("Fitted on all:", asdict(fit(contests)))


if __name__ == "__main__":
    main()

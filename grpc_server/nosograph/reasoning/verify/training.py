"""Trains the reviewers, and scores them on relationships that they have not seen."""

import time
from typing import Any

import numpy as np
import orjson
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler

from nosograph.diagnosis.knowledge import LACKS
from nosograph.errors import NosographError
from nosograph.hub import model_folder
from nosograph.learning import kge
from nosograph.learning.store import Trained
from nosograph.reasoning.verify.examples import Examples, with_negatives, withhold
from nosograph.reasoning.verify.facts import Facts
from nosograph.reasoning.verify.reviewer import KIND
from nosograph.reasoning.verify.signals import Signals, Vocabulary, affinity
from nosograph.reasoning.verify.train import ReviewerConfig
from nosograph.settings import Settings

PATIENCE = 2
# An AUROC from fewer triples is noise.
FEWEST_SCORED = 20
# A relation that the reviewer cannot tell better than this stays unknown.
LOWEST_AUROC = 0.6
MOST_COMPARED = 1000


def trained_reviewers(facts: Facts, settings: Settings, config: ReviewerConfig) -> Trained:
    training = _Training(facts, config)
    training.blend_signals()
    if config.reviewer == "languageModel":
        training.tune_language_model(settings)
    scores = {kind: own["auroc"] or 0 for kind, own in training.card["reviewers"].items()}
    return Trained(training.weights, training.card | {"default": max(scores, key=scores.__getitem__)})


class _Training:
    def __init__(self, facts: Facts, config: ReviewerConfig) -> None:
        self._started = time.monotonic()
        self._facts, self._config = facts, config
        self._random = np.random.default_rng(config.seed)
        links = [facts.links(each) for each in facts.relations]
        concepts = sorted({end for each in links for head, tails in each.items() for end in (head, *tails)})
        self._vocabulary = Vocabulary.of(concepts, facts.relations)
        self._known = self._vocabulary.triples(facts)
        self._withheld, self._seen = self._split()
        every = Examples(np.concatenate([each.halves()[0].triples for each in self._withheld.values()]))
        fitted = kge.train(
            self._seen,
            len(concepts),
            len(facts.relations),
            kge.Training(KIND, config.dimensions, config.epochs, PATIENCE, seed=config.seed),
            lambda model: float(roc_auc_score(every.truths, affinity(model, every.triples))),
        )
        self._embeddings = fitted.embeddings
        vocabulary = np.frombuffer(orjson.dumps([concepts, facts.relations]), dtype=np.uint8)
        self.weights = fitted.embeddings.weights() | {"vocabulary": vocabulary}
        self.card: dict[str, Any] = {
            "task": "review",
            "encoder": KIND,
            "seed": config.seed,
            "concepts": len(concepts),
            "relationships": len(self._seen),
            "epochs": fitted.epochs,
            "relations": {},
            "reviewers": {},
        }

    def _split(self) -> tuple[dict[str, Examples], np.ndarray]:
        """Withheld examples by relation, and the triples to learn from."""
        withheld, is_seen = {}, np.ones(len(self._known), dtype=bool)
        for relation, number in self._vocabulary.relations.items():
            # What a disease is said to lack looks just like what it has.
            if relation != LACKS:
                rows = withhold(self._known, number, self._random)
                examples = with_negatives(self._known[rows], self._known, self._random)
                if len(examples.halves()[0].triples):
                    withheld[relation], is_seen[rows] = examples, False
        if not withheld:
            raise NosographError(
                f"The graph's {len(self._known)} relationships between concepts are too few to learn from: "
                "several concepts need two or more of one type. Load more, such as phenotype.hpoa."
            )
        return withheld, self._known[is_seen]

    def blend_signals(self) -> None:
        """Half of the withheld examples set the blend of each relation, and the other half score it."""
        signals = Signals(self._facts, self._vocabulary, self._seen, self._embeddings)
        scored, odds = [], []
        for relation, examples in self._withheld.items():
            tuning, test = examples.halves()
            blend = _logistic(signals.of(tuning.triples), tuning.truths)
            scored.append(test.triples)
            odds.append(signals.of(test.triples) @ blend[1:] + blend[0])
            auroc = _auroc(test, odds[-1])
            self.weights[f"blend.{self._vocabulary.relations[relation]}"] = blend
            self.card["relations"][relation] = {
                "auroc": auroc,
                "embeddingsAloneAuroc": _auroc(test, affinity(self._embeddings, test.triples)),
                "ends": self._ends(relation) if auroc is None or auroc >= LOWEST_AUROC else [],
            }
        # The reviewers are compared on the same pairs, few enough for a language model.
        pairs = self._random.permutation(sum(map(len, scored)) // 2)[: MOST_COMPARED // 2]
        rows = [row for pair in pairs.tolist() for row in (2 * pair, 2 * pair + 1)]
        self._compared = Examples(np.concatenate(scored)[rows])
        self._record("embeddings", np.concatenate(odds)[rows])

    def tune_language_model(self, settings: Settings) -> None:
        from nosograph.reasoning.verify.aligned import AlignedReviewer, cases_of

        config, parts = self._config, (self._facts, self._vocabulary, self._embeddings)
        reviewed = [self._vocabulary.relations[each] for each in self._withheld]
        true = self._random.permutation(self._seen[np.isin(self._seen[:, 1], reviewed)])
        examples = with_negatives(true[: config.max_examples // 2], self._known, self._random)
        model = AlignedReviewer(
            model_folder(settings.reviewer_model, settings.home), config.dimensions, config.seed
        )
        losses = model.learn(cases_of(*parts, examples.triples), examples.truths, config.seed)
        self.weights |= model.weights()
        self.card |= {"languageModel": settings.reviewer_model, "examples": len(examples.triples), **losses}
        self._record("languageModel", model.log_odds(cases_of(*parts, self._compared.triples)))

    def _ends(self, relation: str) -> list[tuple[str, str]]:
        """The pairs of ontologies that the relation joins."""
        homes = self._facts.homes
        links = self._facts.links(relation).items()
        return sorted({(homes[head].name, homes[tail].name) for head, tails in links for tail in tails})

    def _record(self, kind: str, odds: np.ndarray) -> None:
        started, self._started = self._started, time.monotonic()
        seconds = round(self._started - started, 1)
        self.card["reviewers"][kind] = {"auroc": _auroc(self._compared, odds), "seconds": seconds}


def _logistic(signals: np.ndarray, truths: np.ndarray) -> np.ndarray:
    """The intercept and then the weights, for signals as they come."""
    scale = StandardScaler().fit(signals)
    model = LogisticRegression(max_iter=1000).fit(scale.transform(signals), truths)
    weights = model.coef_[0] / scale.scale_
    return np.concatenate([model.intercept_ - weights @ scale.mean_, weights])


def _auroc(examples: Examples, odds: np.ndarray) -> float | None:
    return round(float(roc_auc_score(examples.truths, odds)), 4) if len(odds) >= FEWEST_SCORED else None

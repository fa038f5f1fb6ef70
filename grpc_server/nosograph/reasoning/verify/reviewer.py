"""The trained reviewer at work."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import orjson
from scipy.special import expit

from nosograph.context import Context
from nosograph.hub import model_folder
from nosograph.learning import kge
from nosograph.learning.store import StoredModel, loaded
from nosograph.once import Once
from nosograph.reasoning.verify.facts import Facts
from nosograph.reasoning.verify.signals import Signals, Vocabulary
from nosograph.reasoning.verify.triples import Triple

KIND: kge.Kind = "transE"


class _Parts:
    """What a stored model holds. Shared between calls."""

    def __init__(self, model: StoredModel) -> None:
        self.weights = model.weights()
        self.vocabulary = Vocabulary.of(*orjson.loads(self.weights["vocabulary"].tobytes()))
        self.embeddings = kge.Embeddings.from_weights(KIND, self.weights)
        self.extras = Once()


class Reviewer:
    """Lives for one call."""

    def __init__(self, context: Context, facts: Facts, model: StoredModel, kind: str | None) -> None:
        self.kind = kind or model.card["default"]
        self._context, self._facts, self._model = context, facts, model
        self._parts = loaded(context, model, lambda: _Parts(model))

    def scores(self, triples: Sequence[Triple]) -> list[float | None]:
        """For triples of ids, the chance of being true where half are. None for one unlike all that it learnt from."""
        vocabulary, homes = self._parts.vocabulary, self._facts.homes
        known, relations = vocabulary.concepts, self._model.card["relations"]
        places = defaultdict(list)
        for place, (head, relation, tail) in enumerate(triples):
            ends = [homes[head].name, homes[tail].name]
            if (
                head != tail
                and head in known
                and tail in known
                and ends in relations.get(relation, {}).get("ends", ())
            ):
                places[relation].append(place)
        scores: dict[int, float] = {}
        for relation, alike in places.items():
            number = vocabulary.relations[relation]
            numbered = np.array(
                [(known[triples[each].head], number, known[triples[each].tail]) for each in alike]
            )
            odds = (
                self._from_signals(numbered) if self.kind == "embeddings" else self._from_language(numbered)
            )
            scores.update(zip(alike, expit(odds).tolist(), strict=True))
        return [scores.get(place) for place in range(len(triples))]

    def _from_signals(self, triples: np.ndarray) -> np.ndarray:
        blend = self._parts.weights[f"blend.{triples[0, 1]}"]
        return np.asarray(self._signals.of(triples) @ blend[1:] + blend[0])

    @cached_property
    def _signals(self) -> Signals:
        facts, parts = self._facts, self._parts
        return facts.derive(Signals, lambda: Once(1)).get(
            self._model.checksum,
            lambda: Signals(facts, parts.vocabulary, parts.vocabulary.triples(facts), parts.embeddings),
        )

    def _from_language(self, triples: np.ndarray) -> np.ndarray:
        from nosograph.reasoning.verify.aligned import AlignedReviewer, cases_of

        parts, home = self._parts, self._context.resources.settings.home

        def load() -> AlignedReviewer:
            folder = model_folder(self._model.card["languageModel"], home)
            return AlignedReviewer(folder, parts.embeddings.entities.shape[1]).restore(parts.weights)

        cases = cases_of(self._facts, parts.vocabulary, parts.embeddings, triples)
        return parts.extras.get(AlignedReviewer, load).log_odds(cases)

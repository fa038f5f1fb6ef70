"""The inputs of a network: properties, scaled as they were in training."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from nosograph.context import Context
from nosograph.errors import NosographError
from nosograph.gnn import properties
from nosograph.gnn.properties import Kind
from nosograph.gnn.selection import Selected

# A list with fewer non-zeros than this is a bag of words or codes.
SPARSE_BELOW = 0.25


@dataclass
class Feature:
    """One property of one label. A learnt embedding is the feature 'identity', a category for each node."""

    label: str
    key: str | None
    kind: Kind
    # Filled by the first graph that it reads: `vocabulary`, or `scale` and for dense values `shift`.
    fitted: dict[str, np.ndarray] = field(default_factory=dict)

    def read(self, context: Context, selected: Selected) -> np.ndarray | sparse.csr_array:
        """[the label's nodes, width]"""
        if self.kind == "identity":
            hashes = properties.identities(selected, self.label, self.key)
            return self._one_hot(selected, np.arange(len(hashes)), hashes)
        assert self.key
        if self.kind == "categories":
            return _unit_rows(self._one_hot(selected, *properties.categories(selected, self.label, self.key)))
        if self.kind == "text":
            return self._scaled(properties.text_vectors(context, selected, self.label, self.key))
        width = len(self.fitted["scale"]) if self.fitted else None
        return self._scaled(properties.numbers(selected, self.label, self.key, width))

    def _one_hot(self, selected: Selected, nodes: np.ndarray, hashes: np.ndarray) -> sparse.csr_array:
        vocabulary = self.fitted.setdefault("vocabulary", np.unique(hashes))
        known, span = np.isin(hashes, vocabulary), selected.spans[self.label]
        places = (nodes[known], np.searchsorted(vocabulary, hashes[known]))
        return sparse.csr_array(
            (np.ones(known.sum(), "f"), places), (span.stop - span.start, len(vocabulary))
        )

    def _scaled(self, table: np.ndarray) -> np.ndarray | sparse.csr_array:
        """Each property comes to a length of about 1, so that none drowns another."""
        width = table.shape[1]
        if not self.fitted and width > 1 and np.count_nonzero(table) < SPARSE_BELOW * table.size:
            self.fitted["scale"] = 1 / np.maximum(np.maximum(table.max(0), -table.min(0)), 1e-12)
        elif not self.fitted:
            spread = table.std(0, dtype=np.float64)
            scale = np.divide(width**-0.5, spread, out=np.zeros(width), where=spread > 0)
            self.fitted = {"scale": scale.astype("f"), "shift": table.mean(0, dtype=np.float64).astype("f")}
        if "shift" in self.fitted:
            table -= self.fitted["shift"]
            table *= self.fitted["scale"]
            return table
        rows, columns = np.divmod(np.flatnonzero(table != 0), width)
        values = table[rows, columns] * self.fitted["scale"][columns]
        return _unit_rows(sparse.csr_array((values, (rows, columns)), table.shape))


@dataclass(frozen=True)
class Inputs:
    """Each is [nodes, width], with columns of its own for each feature."""

    dense: np.ndarray
    bags: sparse.csr_array
    # False for a node that would need a learnt embedding and has none.
    known: np.ndarray


def declared_features(selected: Selected) -> list[Feature]:
    def of_label(label: str) -> Iterator[Feature]:
        declared = selected.definition.nodes[label]
        if not (declared.features or declared.categories):
            yield Feature(label, properties.identifying_key(selected, label), "identity")
            return
        yield from (
            Feature(label, key, properties.kind_of(selected, label, key)) for key in declared.features
        )
        yield from (Feature(label, key, "categories") for key in declared.categories)

    return [
        each for label, span in selected.spans.items() if span.stop > span.start for each in of_label(label)
    ]


def read_inputs(context: Context, selected: Selected, features: Sequence[Feature]) -> Inputs:
    nodes = len(selected)
    dense, bags = [], [sparse.csr_array((nodes, 0), dtype="f")]
    known = np.zeros(nodes, dtype=bool)
    for feature in features:
        span, table = selected.spans[feature.label], feature.read(context, selected)
        known[span] = table.sum(axis=1) > 0 if feature.kind == "identity" else True
        if isinstance(table, np.ndarray):
            dense.append((span, table))
            properties.limit_numbers(nodes * sum(each.shape[1] for _, each in dense))
        else:
            starts = np.pad(table.indptr, (span.start, nodes - span.stop), mode="edge")
            bags.append(sparse.csr_array((table.data, table.indices, starts), (nodes, table.shape[1])))
    joined, column = np.zeros((nodes, sum(table.shape[1] for _, table in dense)), dtype="f"), 0
    for span, table in dense:
        joined[span, column : column + table.shape[1]] = table
        column += table.shape[1]
    return Inputs(joined, sparse.hstack(bags, format="csr"), known)


def to_store(context: Context, features: Sequence[Feature]) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """The features' part of a model's weights and of its card."""
    weights = {
        f"feature{index}.{name}": values
        for index, each in enumerate(features)
        for name, values in each.fitted.items()
    }
    card: dict[str, Any] = {"features": [{"label": f.label, "key": f.key, "kind": f.kind} for f in features]}
    if any(each.kind == "text" for each in features):
        card["embeddingModel"] = context.resources.settings.embedding_model
    return weights, card


def from_store(context: Context, weights: Mapping[str, np.ndarray], card: Mapping[str, Any]) -> list[Feature]:
    if "embeddingModel" in card and card["embeddingModel"] != context.resources.settings.embedding_model:
        raise NosographError(
            f"The model was trained with the embedding model {card['embeddingModel']}, and another is set now. "
            "Set that one again, or train anew with {replace: true}."
        )
    return [
        Feature(**each, fitted=under(f"feature{index}.", weights))
        for index, each in enumerate(card["features"])
    ]


def under(prefix: str, weights: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name.removeprefix(prefix): each for name, each in weights.items() if name.startswith(prefix)}


def _unit_rows(table: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(table.power(2).sum(axis=1))
    table.data /= np.repeat(lengths, np.diff(table.indptr))
    return table

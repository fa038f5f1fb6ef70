"""A trained model, opened on the graph as it is now."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np

from nosograph.context import Context
from nosograph.errors import NosographError
from nosograph.gnn.definition import TRIPLE_MODELS, Definition
from nosograph.gnn.properties import identifying_key
from nosograph.gnn.selection import Selected, select
from nosograph.learning.catalog import require_model
from nosograph.learning.store import StoredModel

# A node as users name it: by its element id, or by the property that identifies it.
NodeName = str | int


def family(task: str, encoder: str | None) -> Any:
    """The module that trains and applies such models. It is imported late, as torch takes seconds."""
    if task == "nodeClassification":
        name = "classification"
    else:
        name = "triples" if encoder in TRIPLE_MODELS else "graphrnn" if encoder == "graphrnn" else "links"
    return import_module(f"nosograph.gnn.{name}")


@dataclass(frozen=True)
class Opened:
    context: Context
    stored: StoredModel
    definition: Definition

    @classmethod
    def named(cls, context: Context, name: str) -> Opened:
        stored = require_model(context, name)
        if "definition" not in stored.card:
            raise NosographError(f"'{name}' was not trained by noso.gnn.train. Its own procedures apply it.")
        return cls(context, stored, Definition.parse(stored.card["definition"]))

    @property
    def family(self) -> Any:
        return family(self.definition.task, self.stored.card["encoder"])

    @cached_property
    def selected(self) -> Selected:
        labels = self.stored.card["labels"]
        selected = select(self.context.graph, self.definition, labels)
        if not len(selected):
            raise NosographError(f"No node has one of the model's labels any more: {', '.join(labels)}.")
        return selected

    @cached_property
    def names(self) -> list[str]:
        selected, names = self.selected, list(self.selected.element_ids)
        for label, span in selected.spans.items():
            if span.stop > span.start and (key := identifying_key(selected, label)):
                names[span] = map(str, selected.values(key, span))
        return names

    def having(self, labels: Sequence[str]) -> np.ndarray:
        """A mask of the nodes that count under one of these."""
        return np.isin(self.selected.kinds, [self.stored.card["labels"].index(each) for each in labels])

    def find(self, key: str, wanted: Sequence[NodeName], likely: np.ndarray, known: np.ndarray) -> np.ndarray:
        """The nodes named under a config key. Where labels share a name, the mask `likely` decides."""
        found = []
        for index, name in enumerate(wanted):
            nodes = self._nodes_by_name.get(str(name), [])
            nodes = [each for each in nodes if likely[each]] or nodes
            if len(nodes) != 1:
                raise NosographError(
                    f"{key}[{index}] names {'several' if nodes else 'none'} of the nodes with the labels "
                    f"{', '.join(self.selected.spans)}. Pass the node itself, or its element id."
                )
            if not known[nodes[0]]:
                raise NosographError(
                    f"{key}[{index}], {self.selected.describe(nodes[0])}, is newer than the model, which has "
                    "learnt embeddings for known nodes only. Train it again, or declare features."
                )
            found.append(nodes[0])
        return np.array(found, dtype=np.int64)

    @cached_property
    def _nodes_by_name(self) -> dict[str, list[int]]:
        nodes: dict[str, list[int]] = {}
        for node, names in enumerate(zip(self.names, self.selected.element_ids, strict=True)):
            for name in set(names):
                nodes.setdefault(name, []).append(node)
        return nodes

"""Trained models: weights in a folder under their checksum, and a name and card in the graph."""

import hashlib
import os
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import safetensors.numpy

from nosograph.context import Context
from nosograph.errors import NosographError
from nosograph.once import Once

# Two databases may each have a model of one name.
VERSIONS_LOADED = 2


@dataclass(frozen=True)
class Trained:
    weights: dict[str, np.ndarray]
    # Data, seed, metrics, and whatever it takes to rebuild the model around its weights.
    card: dict[str, Any]


@dataclass(frozen=True)
class StoredModel:
    name: str
    checksum: str
    card: dict[str, Any]
    path: Path
    # In ISO 8601.
    trained_at: str

    def weights(self) -> dict[str, np.ndarray]:
        content = self.path.read_bytes() if self.path.is_file() else None
        if content is None or hashlib.sha256(content).hexdigest() != self.checksum:
            raise NosographError(
                f"The weights of model '{self.name}' are {'missing' if content is None else 'damaged'} at "
                f"{self.path}. Restore the file, or train the model again."
            )
        return safetensors.numpy.load(content)


def save_model(context: Context, name: str, trained: Trained) -> StoredModel:
    """Weights are never overwritten, so an earlier model stays whole unless the transaction commits."""
    content = safetensors.numpy.save(
        {key: np.ascontiguousarray(each) for key, each in trained.weights.items()}
    )
    checksum = hashlib.sha256(content).hexdigest()
    path = _path(context, checksum)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{uuid.uuid4()}.part")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    context.graph.write(
        "MERGE (m:Model {name: $name}) "
        "SET m += {checksum: $checksum, card: $card, trainedAt: datetime($now)}",
        now=(now := datetime.now(UTC).isoformat()),
        name=name,
        checksum=checksum,
        card=orjson.dumps(trained.card, option=orjson.OPT_SERIALIZE_NUMPY).decode(),
    )
    return StoredModel(name, checksum, trained.card, path, now)


def loaded[T](context: Context, model: StoredModel, load: Callable[[], T]) -> T:
    """What `load` makes of a model, kept until newer ones take its name."""
    versions = context.resources.loaded.get(("model", model.name), lambda: Once(VERSIONS_LOADED))
    return versions.get(model.checksum, load)


def find_models(context: Context, prefix: str) -> dict[str, StoredModel]:
    """The models whose name starts so, by the rest of their name."""
    rows = context.graph.read(
        "MATCH (m:Model) WHERE m.name STARTS WITH $prefix AND m.checksum =~ '[0-9a-f]{64}' "
        "RETURN m.name AS name, m.checksum AS checksum, m.card AS card, m.trainedAt AS trainedAt",
        prefix=prefix,
    )
    return {
        row["name"].removeprefix(prefix): StoredModel(
            row["name"],
            row["checksum"],
            orjson.loads(row["card"]),
            _path(context, row["checksum"]),
            row["trainedAt"],
        )
        for row in rows
    }


def _path(context: Context, checksum: str) -> Path:
    return context.resources.settings.home / "models" / f"{checksum}.safetensors"

"""noso.model.list and noso.model.drop"""

from dataclasses import dataclass

import orjson

from nosograph.config import Config
from nosograph.context import Context
from nosograph.errors import NosographError
from nosograph.graph.predictions import delete_predictions
from nosograph.learning.store import StoredModel, find_models


class DropModelConfig(Config):
    predictions: bool = False


@dataclass
class Listed:
    name: str
    kind: str
    trained_at: str
    card: str
    checksum: str
    file: str
    bytes: int | None


def list_models(context: Context) -> list[Listed]:
    return [_listed(model) for _, model in sorted(find_models(context, "").items())]


def drop_model(context: Context, name: str, config: DropModelConfig) -> list[Listed]:
    """The weights stay on disk: the transaction may yet be rolled back, and another database may share them."""
    row = _listed(require_model(context, name))
    if config.predictions:
        delete_predictions(context.graph, name)
    context.graph.write("MATCH (m:Model {name: $name}) DETACH DELETE m", name=name)
    return [row]


def require_model(context: Context, name: str) -> StoredModel:
    if model := find_models(context, name).get(""):
        return model
    names = ", ".join(sorted(find_models(context, ""))[:50]) or "none"
    raise NosographError(f"There is no model '{name}'. The models are: {names}.")


def _listed(model: StoredModel) -> Listed:
    kind = model.name.partition("/")[0] if "/" in model.name else "gnn"
    size = model.path.stat().st_size if model.path.is_file() else None
    card = orjson.dumps(model.card).decode()
    return Listed(model.name, kind, model.trained_at, card, model.checksum, str(model.path), size)

"""What the logic of a procedure works with."""

from dataclasses import dataclass

from nosograph.embedding.cache import EmbeddingCache
from nosograph.embedding.encoders import Encoder, load_encoder
from nosograph.graph import Graph
from nosograph.graph.snapshots import SnapshotStore
from nosograph.llm.model import LanguageModel, load_language_model
from nosograph.once import Once
from nosograph.settings import Settings


class Resources:
    """What all calls to one server share."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.snapshots = SnapshotStore()
        self.embeddings = EmbeddingCache(settings.home / "cache" / "embeddings")
        self.loaded = Once()

    def encoder(self) -> Encoder:
        return self.loaded.get("encoder", lambda: load_encoder(self.settings))

    def llm(self) -> LanguageModel:
        return self.loaded.get("llm", lambda: load_language_model(self.settings))


@dataclass(frozen=True)
class Context:
    """One call."""

    graph: Graph
    resources: Resources
    user: str
    plugin_version: str

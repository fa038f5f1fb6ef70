"""noso.info"""

from dataclasses import dataclass
from importlib.metadata import version

import psutil

from nosograph.context import Context, Resources
from nosograph.errors import NosographError
from nosograph.progress import CORES


@dataclass
class Fact:
    name: str
    value: str


def info(context: Context) -> list[Fact]:
    resources = context.resources
    facts = {
        "pluginVersion": context.plugin_version,
        "serverVersion": version("nosograph"),
        "embeddingModel": resources.settings.embedding_model,
        "embeddingDimensions": _dimensions(resources),
        "embeddingServer": resources.settings.embedding_url or "embedded",
        "llmModel": resources.settings.llm_model,
        "llmServer": resources.settings.llm_url or "embedded",
        "gretrieverModel": resources.settings.gretriever_model,
        "gretrieverServer": resources.settings.gretriever_url or "embedded",
        "textsEmbedded": resources.embeddings.computed,
        "snapshotsHeld": len(resources.snapshots),
        "cores": CORES,
        "memoryMegabytes": psutil.Process().memory_info().rss >> 20,
    }
    return [Fact(name, str(value)) for name, value in facts.items()]


def _dimensions(resources: Resources) -> int | str:
    """The other facts are wanted most when a remote encoder is down."""
    try:
        return resources.encoder().dimensions
    except NosographError as error:
        return f"Unknown. {error}"

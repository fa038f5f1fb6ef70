"""noso.info"""

from dataclasses import dataclass
from importlib.metadata import version

import psutil

from nosograph.context import Context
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
        "embeddingDimensions": resources.encoder().dimensions,
        "textsEmbedded": resources.embeddings.computed,
        "snapshotsHeld": len(resources.snapshots),
        "cores": CORES,
        "memoryMegabytes": psutil.Process().memory_info().rss >> 20,
    }
    return [Fact(name, str(value)) for name, value in facts.items()]

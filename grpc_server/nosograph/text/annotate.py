"""noso.text.annotate"""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import Field

from nosograph.arguments import limit_length
from nosograph.config import Config
from nosograph.context import Context
from nosograph.errors import NosographError
from nosograph.ontology.ontology import open_ontology
from nosograph.text.reader import MAX_NOTE_LENGTH, Depth, Mention, Reader


class AnnotateConfig(Config):
    ontology: str = "HP"
    depth: Depth = "full"
    min_confidence: float = Field(0, ge=0, le=1)
    # By default, wherever a server is configured.
    llm: bool | None = None


def notes(name: str, values: Any) -> list[str]:
    """One note or a list of them. A null is an empty note."""
    values = values if isinstance(values, list) else [values]
    return [note(f"{name}[{index}]", value) for index, value in enumerate(values)]


def note(name: str, value: Any) -> str:
    if not isinstance(value, str | None):
        raise NosographError(f"{name} is not a text. Give a text, or null.")
    limit_length(name, value or "", MAX_NOTE_LENGTH)
    return value or ""


def annotate(context: Context, texts: Sequence[str], config: AnnotateConfig) -> Iterator[Mention]:
    ontology = open_ontology(context.graph, config.ontology)
    if config.llm and config.depth == "lexical":
        raise NosographError("A language model reads only at depth 'full'. Leave out 'llm' or 'depth'.")
    if any(texts):
        use_llm = bool(context.resources.settings.llm_url) if config.llm is None else config.llm
        mentions = Reader(ontology, context.resources, config.depth, use_llm).read(texts)
        yield from (each for each in mentions if each.confidence >= config.min_confidence)

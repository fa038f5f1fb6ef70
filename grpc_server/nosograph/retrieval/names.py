"""Every way in which concepts are named."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np

from nosograph.ontology.ontology import Ontology

_FILLER = re.compile(r",? *\b(?:[Uu]nspecified|NOS|not elsewhere classified|not otherwise specified)\b")


class Kind(Enum):
    """Its word in a rationale, and a weight that lets the surer kind of name win a close call."""

    NAME = ("name", 1.0)
    SYNONYM = ("synonym", 0.995)
    RELATED = ("related synonym", 0.97)
    INCLUSION = ("inclusion term", 0.96)
    CROSS_NOTE = ("cross-reference", 0.92)

    def __init__(self, word: str, weight: float) -> None:
        self.word = word
        self.weight = weight


class Name(NamedTuple):
    concept: int
    kind: Kind
    text: str


def gist(text: str) -> str:
    """The text without the coders' filler, which says nothing of its meaning."""
    return _FILLER.sub("", text).strip(" ,") or text


@dataclass(frozen=True)
class Names:
    """The names of some concepts, each concept's together."""

    rows: list[Name]
    gists: list[str]
    concepts: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, ontology: Ontology, positions: Iterable[int], titles_only: bool = False) -> "Names":
        rows = []
        for position in positions:
            concept = ontology.concepts[position]
            # A seventh-character title repeats its stem's, and would crowd out everything else.
            if concept.name and ontology.stem(position) == position:
                rows.append(Name(position, Kind.NAME, concept.name))
            if titles_only:
                continue
            for kind, texts in (
                (Kind.SYNONYM, concept.synonyms),
                (Kind.RELATED, concept.related_synonyms),
                (Kind.INCLUSION, concept.inclusions),
                (Kind.CROSS_NOTE, concept.cross_notes),
            ):
                if texts:
                    rows += [Name(position, kind, text) for text in texts if text.strip()]
        return cls(
            rows,
            [gist(row.text) for row in rows],
            np.array([row.concept for row in rows], dtype=np.intp),
            np.array([row.kind.weight for row in rows], dtype=np.float32),
        )

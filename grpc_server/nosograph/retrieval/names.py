"""Every way in which concepts are named."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np

from nosograph.ontology.merge import label_of
from nosograph.ontology.ontology import Ontology

_FILLER = re.compile(r",? *\b(?:[Uu]nspecified|NOS|not elsewhere classified|not otherwise specified)\b")
_UNSPECIFIED_PART = re.compile(r", unspecified [\w ]+$")
_BRACKETED = re.compile(r" \[([^][]{5,})\]$")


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
    def of(cls, ontology: Ontology, positions: Iterable[int], titles_only: bool = False) -> Names:
        return cls._of_rows([row for each in positions for row in _own(ontology, each, titles_only)])

    @classmethod
    def of_subjects(cls, ontology: Ontology, positions: Iterable[int], titles_only: bool = False) -> Names:
        """Also the names that a concept only implies, which would crowd an index but help to look one up."""
        rows = []
        # Only in ICD do brackets hold a synonym.
        brackets = label_of(ontology.name) == "IcdCode"
        for position in positions:
            rows += _own(ontology, position, titles_only)
            if brackets and (last := _BRACKETED.search(_title(ontology, position))):
                rows.append(Name(position, Kind.RELATED, last[1]))
            for other in () if titles_only else _said_again(ontology).get(position, ()):
                borrowed = [row for row in _own(ontology, other, False) if row.kind is not Kind.NAME]
                rows += [row._replace(concept=position) for row in borrowed]
        return cls._of_rows(rows)

    @classmethod
    def _of_rows(cls, rows: list[Name]) -> Names:
        return cls(
            rows,
            [gist(row.text) for row in rows],
            np.array([row.concept for row in rows], dtype=np.intp),
            np.array([row.kind.weight for row in rows], dtype=np.float32),
        )


def _title(ontology: Ontology, position: int) -> str:
    """A seventh-character title repeats its stem's, and would crowd out everything else."""
    return (ontology.concepts[position].name or "") if ontology.stem(position) == position else ""


def _own(ontology: Ontology, position: int, titles_only: bool) -> list[Name]:
    concept = ontology.concepts[position]
    title = _title(ontology, position)
    rows = [Name(position, Kind.NAME, title)] if title else []
    if not titles_only:
        for kind, texts in (
            (Kind.SYNONYM, concept.synonyms),
            (Kind.RELATED, concept.related_synonyms),
            (Kind.INCLUSION, concept.inclusions),
            (Kind.CROSS_NOTE, concept.cross_notes),
        ):
            if texts:
                rows += [Name(position, kind, text) for text in texts if text.strip()]
    return rows


def _said_again(ontology: Ontology) -> dict[int, list[int]]:
    """Both ways, the parents and children that differ only by ", unspecified" or ", unspecified eye"."""

    def find() -> dict[int, list[int]]:
        same: dict[int, list[int]] = {}
        for child in ontology.live:
            title = _title(ontology, child)
            if "nspecified" in title:
                short = {gist(title).casefold(), gist(_UNSPECIFIED_PART.sub("", title)).casefold()}
                for parent in ontology.parents[child]:
                    if gist(_title(ontology, parent)).casefold() in short:
                        same.setdefault(child, []).append(parent)
                        same.setdefault(parent, []).append(child)
        return same

    return ontology.snapshot.derive(_said_again, find)

"""What a terminology file says, whatever its format."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

IS_A = "IS_A"


@dataclass(slots=True)
class Concept:
    """One concept. Each field is stored as the node property of the same name in camel case."""

    id: str
    name: str | None = None
    synonyms: list[str] = field(default_factory=list)
    related_synonyms: list[str] = field(default_factory=list)
    inclusions: list[str] = field(default_factory=list)
    # How notes elsewhere cite this code: "pain in neck" for "pain in neck (M54.2)".
    cross_notes: list[str] = field(default_factory=list)
    definition: str | None = None
    # What a seventh character adds to the parent's title: "initial encounter".
    qualifier: str | None = None
    alt_ids: list[str] = field(default_factory=list)
    xrefs: list[str] = field(default_factory=list)
    obsolete: bool = False
    # Set where there is exactly one successor; several, or mere suggestions, go into `consider`.
    replaced_by: str | None = None
    consider: list[str] = field(default_factory=list)


class Link(NamedTuple):
    """A relationship, of which a release has one for each start, type and end."""

    start: str
    type: str
    end: str
    # Where the file states it, for messages: "line 12".
    place: str = ""
    properties: Mapping[str, object] | None = None


@dataclass
class Release:
    """The content of one file, which replaces what the same origin supplied before."""

    # The ontology's name, or a name for annotations of other ontologies, such as "HPOA".
    origin: str
    version: str | None
    concepts: list[Concept]
    links: list[Link]
    # Stored concepts of this origin that the file does not cover, and that must not be retired.
    untouched: frozenset[str] = frozenset()
    # What the user should know about the parts of the file that were left out.
    notes: list[str] = field(default_factory=list)


def prefix_of(curie: str) -> str:
    """The ontology that an id belongs to."""
    return curie.partition(":")[0]

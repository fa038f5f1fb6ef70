"""Collects what a reader finds into a release whose order does not depend on the format."""

import re
from operator import attrgetter

from nosograph.ontology.release import IS_A, Concept, Link, Release
from nosograph.reading.document import DOWNLOAD_AGAIN, Document

_LISTS = ("synonyms", "related_synonyms", "inclusions", "cross_notes", "alt_ids", "xrefs", "consider")
_MAPPING_TYPE = re.compile(r"(EXACT|BROAD|NARROW|RELATED|PROPOSED|REJECTED)_MATCH")
_HIERARCHY_TYPES = {"ISA", "SUBCLASS_OF", "SUB_CLASS_OF", "SUBCLASSOF"}


def link_type(relation: str) -> str:
    """PART_OF for "part of", "part_of" and "partOf". Empty if there is no letter or digit."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", relation))
    name = "_".join(words).upper()
    if name in _HIERARCHY_TYPES:
        return IS_A
    # A file's own claim must not pass for a mapping that is in force.
    return f"STATED_{name}" if _MAPPING_TYPE.fullmatch(name) else name


def squeeze(text: str | None) -> str:
    """The text on one line, with single spaces."""
    return " ".join(text.split()) if text else ""


class ReleaseBuilder:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.concepts: dict[str, Concept] = {}
        self.links: dict[tuple[str, str, str], Link] = {}
        self.notes: list[str] = []
        self._places: dict[str, str] = {}

    def add(self, concept: Concept, place: str) -> Concept:
        if concept.id in self.concepts:
            first = self._places[concept.id]
            raise self.document.error(
                place,
                f"the id {concept.id} is a duplicate{f' of {first}' if first else ''}. "
                "Remove one of the two, or give it an id of its own.",
            )
        self.concepts[concept.id] = concept
        self._places[concept.id] = place
        return concept

    def link(self, start: str, type: str, end: str, place: str) -> None:
        self.links.setdefault((start, type, end), Link(start, type, end, place))

    def build(self, origin: str, version: str | None, untouched: frozenset[str] = frozenset()) -> Release:
        if not self.concepts and not self.links:
            raise self.document.error("", f"there is a header but no concept. {DOWNLOAD_AGAIN}")
        concepts = sorted(self.concepts.values(), key=attrgetter("id"))
        for values in map(attrgetter(*_LISTS), concepts):
            for texts in filter(None, values):
                texts[:] = sorted(set(filter(None, texts)))
        links = [self.links[key] for key in sorted(self.links)]
        return Release(origin, version, concepts, links, untouched, self.notes)

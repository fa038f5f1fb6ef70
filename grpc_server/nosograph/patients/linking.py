"""From a source's codes to the graph's concepts, and on through the mappings in force."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import NamedTuple

from nosograph.diagnosis.knowledge import PHENOTYPES
from nosograph.errors import NosographError
from nosograph.graph import Graph
from nosograph.graph.snapshots import Selection
from nosograph.mapping.predicates import BROAD, EXACT, IN_FORCE
from nosograph.ontology.identifiers import readings
from nosograph.ontology.ontology import Ontology, loaded_name, open_ontology
from nosograph.ontology.release import prefix_of
from nosograph.patients.descriptions import descriptions_of
from nosograph.patients.sources.entry import Coding
from nosograph.patients.systems import ontologies_for

DESCRIBED_IN = (PHENOTYPES, "ICD10CM")
CODINGS_REMEMBERED = 1 << 16
_IMPLYING = {IN_FORCE[predicate]: predicate for predicate in (EXACT, BROAD)}
_PREFIXED = re.compile(r"[A-Za-z][\w-]+:|(?i:HP|MONDO|DOID|Orphanet)_")


class Link(NamedTuple):
    """One way in which a code implies a concept."""

    concept: str
    # The stored concept that the code stands for, which is mapped to `concept` or is that itself.
    origin: str
    by_description: bool
    predicate: str | None = None
    confidence: float | None = None
    # The words of a note that name the concept.
    quote: str | None = None

    @property
    def steps(self) -> str:
        if self.quote:
            return f" '{self.quote}' names {self.concept}"
        described = f" described as {self.origin}" if self.by_description else ""
        return described + (f" {self.predicate} {self.concept}" if self.predicate else "")


@dataclass(frozen=True, slots=True)
class Code:
    # The stored concept's id, or else the system and the code as the source has it.
    id: str
    name: str
    system: str
    links: Sequence[Link]


class Linker:
    """Lives for one call."""

    def __init__(self, graph: Graph, systems: Mapping[str, str]) -> None:
        # The caches do not refer to the linker, so that a patient's codes go when the call ends.
        self.ontology = cache(partial(_loaded, graph))
        mappings = cache(partial(_mappings, graph))
        self.link = lru_cache(CODINGS_REMEMBERED)(partial(_link, self.ontology, mappings, systems))


type Ontologies = Callable[[str], Ontology | None]
type Mappings = Mapping[str, Sequence[tuple[str, str, float | None]]]


def _link(
    ontology_of: Ontologies,
    mappings_of: Callable[[str], Mappings],
    systems: Mapping[str, str],
    coding: Coding,
) -> Code:
    def links(ontology: Ontology, origin: str, by_description: bool) -> list[Link]:
        found = [Link(origin, origin, by_description)]
        for concept, predicate, confidence in mappings_of(ontology.name).get(origin, ()):
            # A mapping to a retired term leads to its successor, or nowhere.
            target = ontology_of(prefix_of(concept))
            live = target.ids.find(concept) if target else None
            if not (live and live.obsolete):
                found.append(
                    Link(live.id if live else concept, origin, by_description, predicate, confidence)
                )
        return found

    prefix, local = readings(coding.code)[0] if _PREFIXED.match(coding.code) else (None, coding.code)
    names = ontologies_for(prefix or coding.system, systems)
    if ontology := next(filter(None, map(ontology_of, names)), None):
        # An ambiguous code is left unlinked.
        with suppress(NosographError):
            if concept := ontology.ids.find(coding.code if prefix == ontology.name else local):
                return Code(concept.id, concept.name or "", ontology.name, links(ontology, concept.id, False))
    described: list[Link] = []
    for each in filter(None, map(ontology_of, DESCRIBED_IN if coding.description else ())):
        if (index := descriptions_of(each).find(coding.description)) is not None:
            described += links(each, each.concepts[index].id, True)
    system = ontology.name if ontology else names[0]
    label = f"{system}:{local}" if system and local else local or coding.description
    return Code(label, coding.description, system, described)


def _loaded(graph: Graph, name: str) -> Ontology | None:
    found = loaded_name(graph, name)
    return open_ontology(graph, found) if found else None


def _mappings(graph: Graph, ontology: str) -> Mappings:
    snapshot = graph.snapshot(Selection(ontology, (), tuple(_IMPLYING), ("confidence",)))

    def by_subject() -> Mappings:
        mappings = defaultdict(list)
        for subject, kind, target, confidence in snapshot.content()["links"]:
            mappings[subject].append((target, _IMPLYING[kind], confidence))
        return mappings

    return snapshot.derive(_mappings, by_subject)

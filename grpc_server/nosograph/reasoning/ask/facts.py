"""The loaded ontologies and the links between their concepts, by id."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

from nosograph.diagnosis.knowledge import CAUSES, HAS, LACKS, PHENOTYPES, PHENOTYPIC_ABNORMALITY
from nosograph.documents.collection import MENTIONS, SIMILAR
from nosograph.graph import Graph
from nosograph.graph.proposals import NOT_FACTS, relationship_types
from nosograph.graph.snapshots import Selection, Snapshot
from nosograph.mapping.predicates import IN_FORCE
from nosograph.ontology.merge import label_of
from nosograph.ontology.ontology import Ontology, census, open_ontology
from nosograph.ontology.release import IS_A, Concept
from nosograph.reasoning.ask.language.vocabulary import Cue

MATCHES = tuple(dict.fromkeys(IN_FORCE.values()))
BUILT_IN = (IS_A, HAS, LACKS, CAUSES, *MATCHES)

LABELS = {Cue.DISEASE: "Disease", Cue.PHENOTYPE: "Phenotype", Cue.GENE: "Gene", Cue.CODE: "IcdCode"}
_KINDS: dict[str | None, Cue] = {label: kind for kind, label in LABELS.items()}


class Link(NamedTuple):
    start: str
    type: str
    end: str
    frequency: float | None = None

    def other(self, end: str) -> str:
        return self.end if end == self.start else self.start


# From a concept back to what the question named.
Path = tuple[Link, ...]
_Links = dict[tuple[str, str], list[Link]]


def _by_ends(snapshot: Snapshot) -> tuple[_Links, _Links]:
    leaving: _Links = defaultdict(list)
    arriving: _Links = defaultdict(list)
    for start, kind, end, frequency in snapshot.content()["links"]:
        frequency = frequency if isinstance(frequency, int | float) else None
        link = Link(start, LACKS if kind == HAS and frequency == 0 else kind, end, frequency)
        leaving[start, link.type].append(link)
        arriving[end, link.type].append(link)
    return leaving, arriving


def kind_of(ontology: str) -> Cue:
    return _KINDS.get(label_of(ontology), Cue.TERM)


class Facts:
    """Lives for one call. Proposals and retired concepts are no facts."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.ontologies = {name: open_ontology(graph, name) for name in census(graph)}
        self.hpo = self.ontologies.get(PHENOTYPES)

    @cached_property
    def types(self) -> list[str]:
        return relationship_types(self._graph)

    @cached_property
    def own_types(self) -> list[str]:
        """The relationship types that the user's ontologies add."""
        known = {*BUILT_IN, *NOT_FACTS, MENTIONS, SIMILAR}
        return [each for each in self.types if each not in known]

    @cached_property
    def _links(self) -> list[tuple[_Links, _Links]]:
        types = (*BUILT_IN[1:], *self.own_types)
        snapshots = (
            self._graph.snapshot(Selection(name, (), types, ("frequency",))) for name in self.ontologies
        )
        return [each.derive(_by_ends, partial(_by_ends, each)) for each in snapshots]

    def ontology_of(self, id_: str) -> Ontology | None:
        usual = self.ontologies.get(id_.partition(":")[0])
        if usual and id_ in usual.position:
            return usual
        return next((each for each in self.ontologies.values() if id_ in each.position), None)

    def concept(self, id_: str) -> Concept:
        ontology = self.ontology_of(id_)
        return ontology.concepts[ontology.position[id_]] if ontology else Concept(id_)

    def named(self, id_: str) -> str:
        name = self.concept(id_).name
        return f"{name} ({id_})" if name else id_

    def kind(self, id_: str) -> Cue:
        ontology = self.ontology_of(id_)
        kind = kind_of(ontology.name) if ontology else Cue.TERM
        return Cue.DISEASE if kind is Cue.TERM and self.leaving(id_, HAS) else kind

    def is_finding(self, id_: str) -> bool:
        """False for HPO's modes of inheritance, onsets and modifiers."""
        hpo = self.hpo
        if not hpo or id_ not in hpo.position or PHENOTYPIC_ABNORMALITY not in hpo.position:
            return True
        return hpo.position[PHENOTYPIC_ABNORMALITY] in hpo.ancestors(hpo.position[id_])

    def leaving(self, id_: str, *types: str) -> list[Link]:
        return list(self._around(id_, types, 0))

    def arriving(self, id_: str, *types: str) -> list[Link]:
        return list(self._around(id_, types, 1))

    def _around(self, id_: str, types: tuple[str, ...], side: int) -> Iterator[Link]:
        for kind in types:
            if kind != IS_A:
                links = [link for each in self._links for link in each[side].get((id_, kind), ())]
            elif ontology := self.ontology_of(id_):
                others = (ontology.children if side else ontology.parents)[ontology.position[id_]]
                ids = (ontology.concepts[each].id for each in others)
                links = [Link(each, IS_A, id_) if side else Link(id_, IS_A, each) for each in ids]
            else:
                continue
            yield from (link for link in links if not self.concept(link.other(id_)).obsolete)

    def above(self, id_: str) -> dict[str, Path]:
        """The concept and its ancestors, nearest first."""
        return self._hierarchy(id_, 0)

    def below(self, id_: str) -> dict[str, Path]:
        """The concept and its descendants, nearest first."""
        return self._hierarchy(id_, 1)

    def _hierarchy(self, id_: str, side: int) -> dict[str, Path]:
        paths: dict[str, Path] = {id_: ()}
        reached = [id_]
        for each in reached:
            for link in self._around(each, (IS_A,), side):
                if (other := link.other(each)) not in paths:
                    paths[other] = (link, *paths[each])
                    reached.append(other)
        return paths

"""What the graph states of its concepts."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cache

from nosograph import progress
from nosograph.diagnosis.knowledge import HAS, LACKS
from nosograph.errors import NosographError
from nosograph.graph import Graph
from nosograph.graph.derived import derive_from
from nosograph.graph.proposals import NOT_FACTS, relationship_types
from nosograph.graph.snapshots import Selection, Snapshot
from nosograph.once import Once
from nosograph.ontology.ontology import Ontology, census, open_ontology
from nosograph.ontology.release import IS_A

# Ids, with a relationship type between each two.
Path = tuple[str, ...]
# For each concept, those at the other end. The inner dict is an ordered set.
Links = dict[str, dict[str, None]]

BACKWARDS = "^"


class Facts:
    """Read-only, and shared between calls. It holds live concepts only."""

    def __init__(self, ontologies: Sequence[Ontology], links: Sequence[Snapshot]) -> None:
        self.ontologies = ontologies
        self.homes = {each.concepts[index].id: each for each in ontologies for index in each.live}
        self._forward: dict[str, Links] = defaultdict(dict)
        self._backward: dict[str, Links] = defaultdict(dict)
        successor = cache(self._successor)
        for snapshot in links:
            for batch in progress.batches("Reading relationships", snapshot.content()["links"], 50_000):
                for start, relation, written_end, frequency in batch:
                    if start in self.homes and (end := successor(written_end)):
                        stated = LACKS if relation == HAS and frequency == 0 else relation
                        self._forward[stated].setdefault(start, {})[end] = None
                        self._backward[stated].setdefault(end, {})[start] = None
        self.relations = sorted(self._forward)
        self._above: dict[str, dict[str, Path]] = {}
        self._derived = Once()

    def _successor(self, curie: str) -> str | None:
        if curie in self.homes:
            return curie
        found = (each.ids.find(curie) for each in self.ontologies if curie in each.position)
        return next((concept.id for concept in found if concept and not concept.obsolete), None)

    def name(self, curie: str) -> str:
        ontology = self.homes[curie]
        return ontology.concepts[ontology.position[curie]].name or curie

    def links(self, relation: str) -> Links:
        return self._forward.get(relation, {})

    def tails(self, head: str, relation: str) -> dict[str, None]:
        return self.links(relation).get(head, {})

    def heads(self, relation: str, tail: str) -> dict[str, None]:
        return self._backward.get(relation, {}).get(tail, {})

    def above(self, curie: str) -> dict[str, Path]:
        """The concept and its ancestors, nearest first, each with a shortest path to it."""
        if curie not in self._above:
            paths: dict[str, Path] = {curie: (curie,)}
            pending = [curie]
            for child in pending:
                for parent in self.tails(child, IS_A):
                    if parent not in paths:
                        paths[parent] = (*paths[child], IS_A, parent)
                        pending.append(parent)
            self._above[curie] = paths
        return self._above[curie]

    def holders(self, relation: str, tail: str) -> set[str]:
        """The heads that have this relation to the tail, or to a kind of it."""
        below, pending = {tail}, [tail]
        for parent in pending:
            pending += (fresh := self.heads(IS_A, parent).keys() - below)
            below |= fresh
        return {head for each in below for head in self.heads(relation, each)}

    def derive[T](self, key: Hashable, build: Callable[[], T]) -> T:
        return self._derived.get(key, build)


def reversed_path(path: Path) -> Path:
    return tuple(BACKWARDS + step if place % 2 else step for place, step in enumerate(path[::-1]))


def open_facts(graph: Graph) -> Facts:
    ontologies = [open_ontology(graph, name) for name in census(graph)]
    if not ontologies:
        raise NosographError("The graph has no concepts. Load some with noso.ontology.load(file).")
    types = tuple(each for each in relationship_types(graph) if each not in NOT_FACTS)
    links = [graph.snapshot(Selection(each.name, (), types, ("frequency",))) for each in ontologies]
    return derive_from(
        [each.snapshot for each in ontologies] + links, Facts, lambda: Facts(ontologies, links)
    )

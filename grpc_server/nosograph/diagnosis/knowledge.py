"""What the graph says of diseases, as matrices of terms by diseases."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from scipy.sparse import csr_array

from nosograph import progress
from nosograph.errors import NosographError
from nosograph.graph import Graph
from nosograph.graph.snapshots import Selection, Snapshot
from nosograph.ontology.ontology import Ontology, census

Sex = Literal["MALE", "FEMALE"]

PHENOTYPES = "HP"
# Onset, inheritance and modifiers lie outside this branch.
PHENOTYPIC_ABNORMALITY = "HP:0000118"
HAS, LACKS, CAUSES = "HAS_PHENOTYPE", "LACKS_PHENOTYPE", "ASSOCIATED_WITH"
UNSTATED_FREQUENCY = 0.5
# No finding is certain, whatever a series of three patients showed.
HIGHEST_FREQUENCY = 0.95


@dataclass
class Disease:
    id: str
    name: str
    # By the term's position in the ontology.
    frequencies: dict[int, float] = field(default_factory=dict)
    only_in: dict[int, Sex] = field(default_factory=dict)
    lacks: set[int] = field(default_factory=set)
    # The ids of its annotations that are no findings, such as its modes of inheritance.
    traits: set[str] = field(default_factory=set)
    genes: list[str] = field(default_factory=list)


class Knowledge:
    """Read-only, and shared between calls. The diseases of one ontology are adjacent."""

    def __init__(self, hpo: Ontology, annotations: dict[str, Snapshot], names: dict[str, str]) -> None:
        progress.report("Reading the annotations")
        self.hpo = hpo
        self.names = [concept.name or concept.id for concept in hpo.concepts]
        root = hpo.position.get(PHENOTYPIC_ABNORMALITY)
        findings = set(hpo.live) if root is None else hpo.descendants(root) | {root}
        # A finding with the broader ones that it implies. Empty for a term that is no finding.
        self.lineage = [
            frozenset((hpo.ancestors(term) & findings) - {root} | {term} if term in findings else ())
            for term in range(len(hpo.concepts))
        ]
        self.diseases: list[Disease] = []
        self.spans: dict[str, slice] = {}
        genes: dict[str, list[str]] = defaultdict(list)
        for ontology, snapshot in annotations.items():
            progress.check()
            if found := self._diseases(snapshot.content()["links"], names, genes):
                self.spans[ontology] = slice(len(self.diseases), len(self.diseases) + len(found))
                self.diseases += found
        if not self.diseases:
            raise NosographError(
                "No disease has phenotypes in the graph. Load them: noso.ontology.load('phenotype.hpoa')."
            )
        for disease in self.diseases:
            disease.genes = genes.get(disease.id, [])

        progress.check()
        # implies[t, a] is 1 if whoever has t has a.
        self.implies = matrix([dict.fromkeys(each, 1.0) for each in self.lineage], len(self.lineage))
        self.annotated = self.by_term([disease.frequencies for disease in self.diseases])
        absent = self.annotated.copy()
        absent.data = np.log1p(-np.minimum(absent.data, HIGHEST_FREQUENCY))
        # The share of a disease's patients who have the term or a more specific one.
        self.expected = (self.implies.T @ absent).tocsr()
        self.expected.data = -np.expm1(self.expected.data)
        count = len(self.diseases)
        self.background = ((self.expected.sum(axis=1) + 0.5) / count).astype(np.float32)
        self.information = np.log(count / np.maximum(np.diff(self.expected.indptr), 1)).astype(np.float32)

    def by_term(self, values: Sequence[dict[int, float]]) -> csr_array:
        """Terms by diseases, from each disease's values."""
        return matrix(values, len(self.lineage)).T.tocsr()

    def closure(self, terms: Iterable[int]) -> frozenset[int]:
        return frozenset().union(*(self.lineage[term] for term in terms))

    def _diseases(
        self, links: list[list[Any]], names: dict[str, str], genes: dict[str, list[str]]
    ) -> list[Disease]:
        diseases: dict[str, Disease] = {}
        for start, kind, end, frequency, sex in links:
            if kind == CAUSES:
                genes[end].append(start)
            elif start in names and end in self.hpo.position and (concept := self.hpo.ids.find(end)):
                disease = diseases.get(start) or diseases.setdefault(start, Disease(start, names[start]))
                term = self.hpo.position[concept.id]
                if not self.lineage[term]:
                    if kind == HAS:
                        disease.traits.add(concept.id)
                elif kind == LACKS or frequency == 0:
                    disease.lacks.add(term)
                else:
                    stated = isinstance(frequency, int | float) and 0 < frequency <= 1
                    disease.frequencies[term] = frequency if stated else UNSTATED_FREQUENCY
                    if sex in ("MALE", "FEMALE"):
                        disease.only_in[term] = sex
        return [disease for disease in diseases.values() if disease.frequencies]


def matrix(rows: Sequence[dict[int, float]], width: int) -> csr_array:
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    columns = np.fromiter((column for row in rows for column in row), np.int32)
    values = np.fromiter((value for row in rows for value in row.values()), np.float32)
    return csr_array((values, columns, starts), shape=(len(rows), width))


def annotation_snapshots(graph: Graph) -> tuple[dict[str, Snapshot], list[Snapshot]]:
    """By ontology, the links that bear on a diagnosis. Then the names of the annotated concepts."""
    annotations, names = {}, []
    for ontology in census(graph):
        snapshot = graph.snapshot(Selection(ontology, (), (HAS, LACKS, CAUSES), ("frequency", "sex")))
        if kinds := _link_types(snapshot):
            annotations[ontology] = snapshot
        if HAS in kinds:
            names.append(graph.snapshot(Selection(ontology, ("name", "obsolete"))))
    return annotations, names


def live_names(snapshots: Iterable[Snapshot]) -> dict[str, str]:
    return {
        curie: str(name or curie)
        for snapshot in snapshots
        for curie, name, obsolete in snapshot.content()["concepts"]
        if obsolete is not True
    }


def _link_types(snapshot: Snapshot) -> set[str]:
    return snapshot.derive(_link_types, lambda: {link[1] for link in snapshot.content()["links"]})

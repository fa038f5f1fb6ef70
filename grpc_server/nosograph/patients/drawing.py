"""noso.patient.graph"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from nosograph.context import Context
from nosograph.diagnosis.knowledge import PHENOTYPES, annotation_snapshots
from nosograph.diagnosis.ranking import RankingConfig, open_ranker
from nosograph.graph import Graph
from nosograph.ontology.ontology import loaded_name, open_ontology
from nosograph.patients.audit import Audit
from nosograph.patients.catalog import audit_of
from nosograph.patients.chart import Chart, FindingsConfig, read_chart
from nosograph.patients.diagnose import diagnoses_of
from nosograph.patients.phenotypes import findings_of
from nosograph.patients.sources.entry import NEGATED, PRESENT, UNCERTAIN

# Browser holds ids as JavaScript numbers, which are exact up to 53 bits.
ID_DIGITS = 13
_TO_MENTION = {PRESENT: "NOTES", UNCERTAIN: "SUSPECTS"}
_TO_PHENOTYPE = {PRESENT: "HAS_PHENOTYPE", UNCERTAIN: "MAY_HAVE_PHENOTYPE", NEGATED: "LACKS_PHENOTYPE"}


class GraphConfig(FindingsConfig):
    diagnoses: Annotated[int, Field(ge=0, le=100)] = 3
    ontology: str | None = None


class Virtual(NamedTuple):
    label: str
    id: str
    properties: dict[str, Any]


# A stored concept is its id.
Node = Virtual | str
type Edge = tuple[Node, str, Node, dict[str, Any]]


@dataclass
class Drawn:
    # As VirtualPath.java reads it.
    path: dict[str, Any]
    from_id: str
    type: str | None
    to_id: str | None


def patient_graph(context: Context, source: str, patient_id: str, config: GraphConfig) -> Iterator[Drawn]:
    chart = read_chart(context, "noso.patient.graph", source, patient_id, config)
    patient = Virtual("Patient", chart.patient, {"name": chart.patient, "source": source, "sex": chart.sex})
    pen = _Pen(audit_of(context), source, chart.patient)
    if not chart.encounters:
        yield Drawn({"start": pen.node(patient)}, patient.id, None, None)
    edges = [*_encounters(patient, chart), *_findings(context.graph, patient, chart, config)]
    yield from {(row := pen.edge(*edge)).path["id"]: row for edge in edges}.values()


def _encounters(patient: Virtual, chart: Chart) -> Iterator[Edge]:
    for each in chart.encounters:
        facts = {"name": (each.start or "")[:10] or each.id or "Undated", "start": each.start}
        note = {"note": "\n\n".join(each.notes)}
        encounter = Virtual("Encounter", each.id or "", each.properties | facts | note)
        yield patient, "HAS_ENCOUNTER", encounter, {}
        for code, assertion in each.mentions:
            if assertion in _TO_MENTION:
                yield encounter, _TO_MENTION[assertion], code.links[0].concept, {"text": code.links[0].quote}
        for code, assertion in each.codes:
            if assertion not in (PRESENT, UNCERTAIN):
                continue
            kind = "HAS_CODE" if assertion == PRESENT else "MAY_HAVE_CODE"
            if code.links and not code.links[0].by_description:
                yield encounter, kind, code.id, {}
                continue
            foreign = Virtual("SourceCode", code.id, {"name": code.name or code.id})
            yield encounter, kind, foreign, {}
            yield from ((foreign, "DESCRIBED_AS", link.origin, {}) for link in code.links)


def _findings(graph: Graph, patient: Virtual, chart: Chart, config: GraphConfig) -> Iterator[Edge]:
    if not loaded_name(graph, PHENOTYPES):
        return
    hpo = open_ontology(graph, PHENOTYPES)
    for finding in findings_of(chart, hpo):
        term = hpo.concepts[finding.term].id
        yield patient, _TO_PHENOTYPE[finding.assertion], term, {}
        for _, _, link in finding.reasons if finding.assertion != NEGATED else ():
            if link.predicate:
                yield (
                    link.origin,
                    "IMPLIES",
                    term,
                    {"predicate": link.predicate, "confidence": link.confidence},
                )
    if config.diagnoses and annotation_snapshots(graph)[1]:
        ranker = open_ranker(graph)
        span = ranker.span(graph, config.ontology)
        for each in diagnoses_of(chart, ranker, span, RankingConfig(top_k=config.diagnoses)):
            facts = {key: getattr(each, key) for key in ("rank", "score", "coverage", "vague")}
            yield patient, "POSSIBLE_DIAGNOSIS", each.disease_id, facts


class _Pen:
    """Gives virtual entities ids that are the same in every call, and tell nothing of the patient."""

    def __init__(self, audit: Audit, *owner: str) -> None:
        self._audit, self._owner = audit, owner

    def node(self, node: Node) -> dict[str, Any]:
        if isinstance(node, str):
            return {"concept": node}
        properties = _stated(node.properties | {"id": node.id})
        return {"id": self._number(node.label, node.id), "label": node.label, "properties": properties}

    def edge(self, start: Node, kind: str, end: Node, properties: dict[str, Any]) -> Drawn:
        first, second = (node if isinstance(node, str) else node.id for node in (start, end))
        ends = {"start": self.node(start), "end": self.node(end)}
        facts = {"id": self._number(first, kind, second), "type": kind, "properties": _stated(properties)}
        return Drawn(ends | facts, first, kind, second)

    def _number(self, *identity: str) -> int:
        # Neo4j keeps -1 for "no entity".
        return -2 - int(self._audit.pseudonym(*self._owner, *identity)[:ID_DIGITS], 16)


def _stated(properties: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in properties.items() if value not in (None, "")}

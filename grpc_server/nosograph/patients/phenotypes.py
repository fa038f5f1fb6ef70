"""noso.patient.phenotypes"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from nosograph.context import Context
from nosograph.diagnosis.knowledge import PHENOTYPES
from nosograph.mapping.predicates import BROAD
from nosograph.ontology.ontology import Ontology, open_ontology
from nosograph.patients.chart import Chart, Encounter, FindingsConfig, read_chart
from nosograph.patients.linking import Code, Link
from nosograph.patients.sources.entry import NEGATED, PRESENT, UNCERTAIN, VOID

_STRONGEST_FIRST = (PRESENT, UNCERTAIN, NEGATED)


class Reason(NamedTuple):
    encounter: Encounter
    code: Code
    link: Link


@dataclass(slots=True)
class Finding:
    term: int
    assertion: str
    reasons: list[Reason]


@dataclass
class Phenotype:
    id: str
    name: str | None
    assertion: str
    evidence: list[str]
    encounter_ids: list[str]
    codes: list[str]
    first: str | None
    last: str | None
    by_description: bool


def phenotypes(context: Context, source: str, patient_id: str, config: FindingsConfig) -> Iterator[Phenotype]:
    chart = read_chart(context, "noso.patient.phenotypes", source, patient_id, config)
    hpo = open_ontology(context.graph, PHENOTYPES)
    for finding in findings_of(chart, hpo):
        concept, reasons = hpo.concepts[finding.term], finding.reasons
        starts = [each.encounter.start for each in reasons if each.encounter.start]
        yield Phenotype(
            concept.id,
            concept.name,
            finding.assertion,
            list(dict.fromkeys(evidence(each.id, each.start, code, link) for each, code, link in reasons)),
            list(dict.fromkeys(each.encounter.id for each in reasons if each.encounter.id)),
            list(dict.fromkeys(each.code.id for each in reasons if not each.link.quote)),
            min(starts, default=None),
            max(starts, default=None),
            all(each.link.by_description for each in reasons),
        )


def findings_of(chart: Chart, hpo: Ontology) -> list[Finding]:
    """One for each term. What a patient once had is present, even if it was absent at another time."""
    found: dict[int, Finding] = {}
    for encounter in chart.encounters:
        for code, assertion in (*encounter.codes, *encounter.mentions):
            for link in code.links if assertion != VOID else ():
                # Who lacks a thing may still have something else of its kind.
                if link.concept not in hpo.position or (assertion == NEGATED and link.predicate == BROAD):
                    continue
                concept = hpo.ids.find(link.concept)
                term = hpo.position[concept.id if concept else link.concept]
                known = found.get(term)
                if not known or _STRONGEST_FIRST.index(assertion) < _STRONGEST_FIRST.index(known.assertion):
                    known = found[term] = Finding(term, assertion, [])
                if known.assertion == assertion:
                    known.reasons.append(Reason(encounter, code, link))
    return [found[term] for term in sorted(found)]


def evidence(encounter: str | None, time: str | None, code: Code, link: Link) -> str:
    """Such as "E7, 2024-03-31: ICD10CM:M54.2 exactMatch HP:0030833"."""
    place = ", ".join(dict.fromkeys(filter(None, (encounter, time))))
    return f"{place}: {code.id}{link.steps}" if place else code.id + link.steps

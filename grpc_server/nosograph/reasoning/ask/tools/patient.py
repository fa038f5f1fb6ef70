"""Tools that read the one patient who was asked about, and the cohort, which no language model is offered."""

from collections.abc import Iterator
from dataclasses import replace

from nosograph.mapping.predicates import BROAD
from nosograph.patients.chart import Chart, Encounter
from nosograph.patients.cohort import CohortConfig, cohort
from nosograph.patients.linking import Code, Link
from nosograph.patients.phenotypes import evidence, findings_of
from nosograph.patients.sources.entry import NEGATED, PRESENT, UNCERTAIN, VOID
from nosograph.reasoning.ask.inquiry import Inquiry
from nosograph.reasoning.ask.result import MOST_LISTED, NO, YES, Declined, Result, concepts, counted, listed
from nosograph.reasoning.ask.tools.diagnosis import differential
from nosograph.reasoning.ask.tools.links import phenotypes, without

_SAID = {PRESENT: "", UNCERTAIN: ", uncertain", NEGATED: ", ruled out"}


def _chart(inquiry: Inquiry) -> Chart:
    if not inquiry.chart:
        raise Declined("No patient was named. Give the config keys 'source' and 'patientId'.")
    return inquiry.chart


def _place(encounter: Encounter) -> str:
    return ", ".join(dict.fromkeys(filter(None, (encounter.id, encounter.start)))) or "undated"


def _coded(code: Code, assertion: str) -> str:
    return (f"{code.name} ({code.id})" if code.name else code.id) + _SAID[assertion]


def _codes(encounter: Encounter) -> list[str]:
    return [_coded(code, assertion) for code, assertion in encounter.codes if assertion != VOID]


def _rows(chart: Chart) -> list[str]:
    rows = [f"{_place(each)}: {'; '.join(_codes(each)) or 'no codes'}" for each in chart.encounters]
    return rows or ["The record has no such encounter."]


def _reason(inquiry: Inquiry, encounter: Encounter, code: Code, link: Link) -> str:
    return (
        f"{evidence(encounter.id, encounter.start, code, link)} ({inquiry.facts.concept(link.concept).name})"
    )


def _said(inquiry: Inquiry, noun: str, items: list[str]) -> str:
    found = f": {listed(items, inquiry.top_k or MOST_LISTED)}" if items else ""
    return f"Patient {_chart(inquiry).patient} has {counted(len(items), noun)}{found}."


def patient_encounters(inquiry: Inquiry) -> Result:
    """The patient's visits, with their dates, codes and other columns."""
    encounters = _chart(inquiry).encounters
    items = []
    for each in encounters:
        contents = [*_codes(each), *(f"{name} {value}" for name, value in each.properties.items())]
        items.append(f"{_place(each)} [{', '.join(contents)}]")
    return Result({}, text=_said(inquiry, "encounter", items), records=items or _rows(_chart(inquiry)))


def patient_encounter(inquiry: Inquiry, which: str) -> Result:
    chart = _chart(inquiry)
    dated = [each for each in chart.encounters if each.start]
    if not dated:
        raise Declined("The patient has no dated encounter.")
    (row,) = _rows(replace(chart, encounters=[dated[0 if which == "first" else -1]]))
    return Result({}, text=f"The {which} encounter of patient {chart.patient} is {row}.", records=[row])


def patient_codes(inquiry: Inquiry) -> Result:
    """The diagnoses that are coded in the patient's record."""
    chart = _chart(inquiry)
    items = list(dict.fromkeys(code for each in chart.encounters for code in _codes(each)))
    ids = (code.id for each in chart.encounters for code, assertion in each.codes if assertion == PRESENT)
    about = f"of patient {chart.patient}"
    return Result(
        dict.fromkeys(ids, ()), about, "code", text=_said(inquiry, "code", items), records=_rows(chart)
    )


def patient_phenotypes(inquiry: Inquiry) -> Result:
    """The patient's findings as HPO terms, from codes and notes."""
    chart, hpo = _chart(inquiry), inquiry.facts.hpo
    if not hpo:
        raise Declined("HPO is not loaded.")
    findings = {hpo.concepts[each.term].id: each for each in findings_of(chart, hpo)}
    present = [id_ for id_, each in findings.items() if each.assertion == PRESENT]
    others = [
        inquiry.facts.named(id_) + _SAID[each.assertion]
        for id_, each in findings.items()
        if id_ not in present
    ]
    return Result(
        dict.fromkeys(present, ()),
        f"of patient {chart.patient}",
        "phenotype",
        tuple(findings),
        _said(inquiry, "phenotype", list(map(inquiry.facts.named, present))),
        remark=f"Also on record: {listed(others, MOST_LISTED)}." if others else "",
        records=[_reason(inquiry, *reason) for each in findings.values() for reason in each.reasons]
        or _rows(chart),
    )


def patient_sex(inquiry: Inquiry) -> Result:
    """The patient's sex."""
    chart = _chart(inquiry)
    if not chart.sex:
        raise Declined("The record does not give the patient's sex.")
    return Result({}, text=f"Patient {chart.patient} is {chart.sex.lower()}.", records=[f"sex: {chart.sex}"])


def patient_has(inquiry: Inquiry, given: Result) -> Result:
    """Whether and when the patient had a finding or a code, or any more specific one."""
    chart, facts = _chart(inquiry), inquiry.facts
    below = {id_ for each in given.paths for id_ in facts.below(each)}
    above = {id_ for each in given.paths for id_ in facts.above(each)}

    def reasons(wanted: str, ids: set[str]) -> Iterator[tuple[Encounter, Code, Link]]:
        for encounter in chart.encounters:
            for code, assertion in (*encounter.codes, *encounter.mentions):
                # Who lacks a thing may still have something else of its kind.
                links = [
                    each for each in reversed(code.links) if wanted != NEGATED or each.predicate != BROAD
                ]
                if assertion == wanted and (
                    link := next((each for each in links if each.concept in ids), None)
                ):
                    yield encounter, code, link

    for assertion, ids, verdict, opening in (
        (PRESENT, below, YES, "Patient {} has"),
        (UNCERTAIN, below, "Perhaps.", "For patient {}, the record is uncertain of"),
        (NEGATED, above, NO, "For patient {}, the record rules out"),
    ):
        if found := list(reasons(assertion, ids)):
            items = [f"{facts.named(link.concept)} at {_place(encounter)}" for encounter, _, link in found]
            return Result(
                {link.concept: () for *_, link in found},
                subjects=tuple(link.concept for *_, link in found),
                text=f"{opening.format(chart.patient)} {listed(list(dict.fromkeys(items)), MOST_LISTED)}.",
                verdict=verdict,
                records=[_reason(inquiry, *each) for each in found],
            )
    unmapped = {
        code.id
        for each in chart.encounters
        for code, _ in each.codes
        if len(code.links) < 2 and not any(link.concept.startswith("HP:") for link in code.links)
    }
    return Result(
        {},
        subjects=given.subjects,
        text=f"The record of patient {chart.patient} does not show {given.phrase}.",
        verdict=NO,
        remark=f"It has {counted(len(unmapped), 'code')} with no phenotype mapped: see the evidence."
        if unmapped
        else "",
        records=_rows(chart),
    )


def patient_diagnose(inquiry: Inquiry, among: Result | None = None) -> Result:
    """The patient's differential diagnosis, with coverage. Given diseases, how well those fit."""
    observed = patient_phenotypes(inquiry)
    hpo = inquiry.facts.hpo
    assert hpo
    denied = (
        hpo.concepts[each.term].id for each in findings_of(_chart(inquiry), hpo) if each.assertion == NEGATED
    )
    return differential(inquiry, observed, concepts(inquiry.facts, denied), _chart(inquiry).sex, among)


def patient_lacks(inquiry: Inquiry, among: Result) -> Result:
    """The phenotypes of diseases that the patient's record does not show."""
    own = patient_phenotypes(inquiry)
    implied = {id_: () for each in own.paths for id_ in inquiry.facts.above(each)}
    return without(
        inquiry,
        phenotypes(inquiry, among),
        replace(own, paths=dict(implied), about="on the patient's record"),
    )


def patients_with(inquiry: Inquiry, source: str, given: Result) -> Result:
    members: dict[str, list[str]] = {}
    for id_ in given.paths:
        for each in cohort(inquiry.context, source, id_, CohortConfig()):
            members.setdefault(each.patient_id, []).extend(each.evidence)
    records = [f"{patient}: {'; '.join(dict.fromkeys(reasons))}" for patient, reasons in members.items()]
    return Result(
        dict.fromkeys(members, ()), f"with {given.phrase}", "patient", given.subjects, records=records
    )


def worded_cohort(inquiry: Inquiry, source: str, cohort: Result) -> Result:
    members = list(cohort.paths)
    named = f": {listed(members, inquiry.top_k or MOST_LISTED)}" if members else ""
    records = [each for each in cohort.records if each.partition(": ")[0] in cohort.paths]
    text = f"The source '{source}' has {counted(len(members), 'patient')} {cohort.about}{named}."
    return replace(cohort, text=text, records=records)

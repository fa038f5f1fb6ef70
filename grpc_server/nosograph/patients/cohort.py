"""noso.patient.cohort"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, islice
from operator import attrgetter

from nosograph.context import Context
from nosograph.ontology.ontology import ontology_with
from nosograph.patients.catalog import audit_of, definition_of, shelf_of
from nosograph.patients.linking import CODINGS_REMEMBERED, Link, Linker
from nosograph.patients.notes import NOTE, NoteReader, NotesConfig
from nosograph.patients.phenotypes import evidence
from nosograph.patients.sources.entry import PRESENT, UNCERTAIN, Coding

PROCEDURE = "noso.patient.cohort"
PATIENTS_AUDITED_AT_ONCE = 256


class CohortConfig(NotesConfig):
    include_uncertain: bool = False


@dataclass(slots=True)
class Member:
    patient_id: str
    evidence: list[str]
    codes: list[str]


def cohort(context: Context, source: str, concept_id: str, config: CohortConfig) -> Iterator[Member]:
    definition = definition_of(context.graph, source)
    ontology = ontology_with(context.graph, concept_id)
    top = ontology.require(concept_id)
    wanted = {ontology.concepts[each].id for each in (top, *ontology.descendants(top))}
    assertions = (PRESENT, UNCERTAIN) if config.include_uncertain else (PRESENT,)
    notes = NoteReader(context, ontology.name, config.notes)
    audit = audit_of(context)
    audit.record(context.user, source, PROCEDURE)
    with shelf_of(context).reading(definition) as opened:
        linker = Linker(context.graph, opened.definition.systems)

        @lru_cache(CODINGS_REMEMBERED)
        def link_of(coding: Coding) -> Link | None:
            return next((link for link in linker.link(coding).links if link.concept in wanted), None)

        def members() -> Generator[Member]:
            part = opened.parts[0]
            has_notes = config.notes != "none" and "note" in part.roles
            scanned = part.scan(None if has_notes else lambda coding: link_of(coding) is not None)
            for patient, group in groupby(scanned, attrgetter("patient")):
                entries = list(group)
                reasons = {
                    evidence(entry.encounter, entry.time, code := linker.link(coding), link): code.id
                    for entry in entries
                    if entry.assertion in assertions
                    for coding in entry.codings
                    if (link := link_of(coding))
                }
                reasons |= {
                    evidence(entry.encounter, entry.time, code, code.links[0]): NOTE
                    for entry, code, assertion in notes.findings(entries)
                    if assertion in assertions and code.links[0].concept in wanted
                }
                if reasons and patient:
                    yield Member(patient, sorted(reasons), sorted(set(reasons.values()) - {NOTE}))

        pending = members()
        try:
            while batch := list(islice(pending, PATIENTS_AUDITED_AT_ONCE)):
                audit.record(context.user, source, PROCEDURE, (each.patient_id for each in batch))
                yield from batch
        finally:
            pending.close()

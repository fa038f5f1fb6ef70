"""A patient's encounters, with their codes linked to the graph."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from nosograph import progress
from nosograph.config import Config
from nosograph.context import Context
from nosograph.diagnosis.knowledge import PHENOTYPES, Sex
from nosograph.diagnosis.sex import sex_of
from nosograph.errors import NosographError
from nosograph.patients.catalog import audit_of, definition_of, shelf_of
from nosograph.patients.linking import Code, Linker
from nosograph.patients.notes import NoteReader, NotesConfig
from nosograph.patients.sources.dates import iso
from nosograph.patients.sources.entry import Entry

PATIENTS_AT_ONCE = 1000
MAX_ID_LENGTH = 1000
# Times are compared as their clocks showed them, without the zone.
_LOCAL = len("2024-03-31T12:00:00")


class UnknownPatient(NosographError):
    pass


def _moment(text: str) -> str:
    try:
        if re.match(r"\d{4}(-|$)", text) and (moment := iso(text, lambda: "ymd")):
            return moment[:_LOCAL]
    except ValueError, OverflowError:
        pass
    raise NosographError(
        "Config keys 'from' and 'to' take a date, such as '2024-03-31' or date('2024-03-31')."
    )


Moment = Annotated[str, AfterValidator(_moment)]


class Period(Config):
    since: Moment | None = Field(None, alias="from")
    until: Moment | None = Field(None, alias="to")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.since and self.until and not _not_after(self.since, self.until):
            raise NosographError("Config key 'from' is later than 'to'. Swap them.")
        return self

    def holds(self, start: str | None) -> bool:
        if start is None:
            return not (self.since or self.until)
        return _not_after(self.since or "", start) and _not_after(start, self.until or "")


class FindingsConfig(Period, NotesConfig):
    pass


def _not_after(first: str, second: str) -> bool:
    """As far as both are precise, so that a day includes all its hours."""
    shared = min(len(first), len(second), _LOCAL)
    return first[:shared] <= second[:shared]


@dataclass(slots=True)
class Encounter:
    id: str | None
    start: str | None
    # Each with its assertion.
    codes: list[tuple[Code, str]]
    notes: list[str]
    # What the notes say of the patient, like the codes.
    mentions: list[tuple[Code, str]]
    properties: dict[str, str]


@dataclass(slots=True)
class Chart:
    patient: str
    sex: Sex | None
    encounters: list[Encounter]


def patient_id(name: str, value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int) or not str(value).strip():
        raise NosographError(f"The argument '{name}' is no patient id. Give it a text or a whole number.")
    if len(str(value)) > MAX_ID_LENGTH:
        raise NosographError(f"The argument '{name}' has over {MAX_ID_LENGTH:,} characters. Give it an id.")
    return str(value).strip()


def patient_ids(name: str, values: Any) -> list[str]:
    values = values if isinstance(values, list) else [values]
    return [patient_id(f"{name}[{index}]", value) for index, value in enumerate(values)]


def read_charts(
    context: Context, procedure: str, name: str, patients: Sequence[str], config: FindingsConfig
) -> Iterator[Chart]:
    """The one way to a patient's rows, and audited."""
    definition = definition_of(context.graph, name)
    notes = NoteReader(context, PHENOTYPES, config.notes)
    with shelf_of(context).reading(definition) as source:
        linker = Linker(context.graph, source.definition.systems)
        for batch in progress.batches("Reading patients", list(dict.fromkeys(patients)), PATIENTS_AT_ONCE):
            audit_of(context).record(context.user, name, procedure, batch)
            entries = source.entries(batch)
            if unknown := [each for each in batch if each not in entries]:
                which = f"patientIds[{patients.index(unknown[0])}]" if len(patients) > 1 else "that id"
                raise UnknownPatient(
                    f"The source '{name}' has no patient with {which}. Ids are compared as text, so case "
                    "and leading zeros count."
                )
            for patient in batch:
                yield _chart(patient, entries[patient], linker, notes, config)


def read_chart(context: Context, procedure: str, name: str, patient: str, config: FindingsConfig) -> Chart:
    (chart,) = read_charts(context, procedure, name, [patient], config)
    return chart


def _chart(
    patient: str, entries: Sequence[Entry], linker: Linker, notes: NoteReader, period: Period
) -> Chart:
    groups: dict[tuple[str, str | None], list[Entry]] = {}
    for entry in entries:
        if entry.encounter or entry.codings or entry.note or entry.time:
            # Rows without an encounter make one for each time.
            groups.setdefault((entry.encounter, None if entry.encounter else entry.time), []).append(entry)
    encounters = []
    for (name, time), group in groups.items():
        times = [each.start for each in group if each.start] or [each.time for each in group if each.time]
        if period.holds(start := min(times, default=None)):
            codes = ((linker.link(coding), each.assertion) for each in group for coding in each.codings)
            distinct = {(code.id, assertion): (code, assertion) for code, assertion in codes}
            encounters.append(
                Encounter(
                    name or time,
                    start,
                    [distinct[key] for key in sorted(distinct)],
                    sorted({each.note for each in group if each.note}),
                    [(code, assertion) for _, code, assertion in notes.findings(group)],
                    _properties(group),
                )
            )
    encounters.sort(key=lambda each: (each.start is None, each.start or "", each.id or ""))
    sexes = set(filter(None, map(sex_of, {entry.sex for entry in entries})))
    return Chart(patient, sexes.pop() if len(sexes) == 1 else None, encounters)


def _properties(entries: Sequence[Entry]) -> dict[str, str]:
    """Where the rows of an encounter differ, all their values."""
    values: dict[str, set[str]] = {}
    for entry in entries:
        for name, value in entry.properties.items():
            values.setdefault(name, set()).add(value)
    return {name: "; ".join(sorted(each)) for name, each in values.items()}

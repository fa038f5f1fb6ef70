"""noso.patient.encounters"""

from dataclasses import dataclass

from nosograph.context import Context
from nosograph.patients.chart import Encounter, FindingsConfig, Period, read_chart
from nosograph.patients.sources.entry import PRESENT, UNCERTAIN


@dataclass
class EncounterRow:
    encounter_id: str | None
    start: str | None
    codes: list[str]
    names: list[str]
    concepts: list[str]
    by_description: list[str]
    unlinked: list[str]
    uncertain: list[str]
    ruled_out: list[str]
    note: str | None
    properties: dict[str, str]


def encounters(context: Context, source: str, patient_id: str, config: Period) -> list[EncounterRow]:
    codes_alone = FindingsConfig.model_construct(**dict(config), notes="none")
    chart = read_chart(context, "noso.patient.encounters", source, patient_id, codes_alone)
    return list(map(encounter_row, chart.encounters))


def encounter_row(encounter: Encounter) -> EncounterRow:
    codes = [code for code, assertion in encounter.codes if assertion == PRESENT]
    return EncounterRow(
        encounter.id,
        encounter.start,
        [code.id for code in codes],
        [code.name for code in codes],
        list(dict.fromkeys(link.origin for code in codes for link in code.links)),
        [code.id for code in codes if code.links and code.links[0].by_description],
        [code.id for code in codes if not code.links],
        [code.id for code, assertion in encounter.codes if assertion == UNCERTAIN],
        [code.id for code, assertion in encounter.codes if assertion not in (PRESENT, UNCERTAIN)],
        "\n\n".join(encounter.notes) or None,
        encounter.properties,
    )

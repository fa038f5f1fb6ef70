"""The tables of OMOP, MIMIC-IV and Synthea."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from nosograph.patients.sources.entry import Coding
from nosograph.patients.sources.part import Roles
from nosograph.patients.sources.table import Table

KEYS_AT_ONCE = 5000


@dataclass(frozen=True)
class Preset:
    # The first has the codes. The others may be absent.
    tables: Mapping[str, Roles]
    # A table of codes, and its columns: the key, the code, its system and its description.
    dictionary: tuple[str, tuple[str, str, str, str]] | None = None
    # Whether the rows hold keys of the dictionary, and not codes.
    keyed: bool = False
    code_system: str | None = None
    systems: Mapping[str, str] = field(default_factory=dict)
    # Columns that are read where they are there.
    optional: frozenset[str] = frozenset()

    def look_up(self, dictionary: Table, codings: set[Coding]) -> dict[Coding, Coding | None]:
        keys = sorted({coding.code for coding in codings} - {"0"})
        batches = (keys[start : start + KEYS_AT_ONCE] for start in range(0, len(keys), KEYS_AT_ONCE))
        rows = [row for batch in batches for row in dictionary.by_key(batch)]
        if self.keyed:
            meanings = {key: Coding(*coding) for key, *coding in rows}
            return {coding: meanings.get(coding.code) for coding in codings}
        described = {(code, system): Coding(code, system, text) for _, code, system, text in rows}
        return {coding: described.get(coding[:2], coding) for coding in codings}


def _roles(**columns: str) -> Roles:
    return {role: names.split() for role, names in columns.items()}


PRESETS = {
    "omop": Preset(
        {
            "condition_occurrence": _roles(
                patient="person_id",
                encounter="visit_occurrence_id",
                time="condition_start_date",
                code="condition_source_concept_id condition_concept_id",
                verbatim="condition_source_value",
            ),
            "visit_occurrence": _roles(
                patient="person_id",
                encounter="visit_occurrence_id",
                start="visit_start_date",
                properties="visit_end_date visit_concept_id",
            ),
            "person": _roles(patient="person_id", sex="gender_concept_id"),
        },
        ("concept", ("concept_id", "concept_code", "vocabulary_id", "concept_name")),
        keyed=True,
        # In OMOP this is WHO's, whatever is loaded.
        systems={"ICD10": "ICD10WHO"},
    ),
    "mimic": Preset(
        {
            "diagnoses_icd": _roles(
                patient="subject_id", encounter="hadm_id", code="icd_code", system="icd_version"
            ),
            "admissions": _roles(
                patient="subject_id",
                encounter="hadm_id",
                start="admittime",
                properties="dischtime admission_type",
            ),
            "patients": _roles(patient="subject_id", sex="gender"),
        },
        ("d_icd_diagnoses", ("icd_code", "icd_code", "icd_version", "long_title")),
        systems={"10": "ICD10CM"},
    ),
    "synthea": Preset(
        {
            "conditions": _roles(
                patient="PATIENT",
                encounter="ENCOUNTER",
                time="START",
                code="CODE",
                system="SYSTEM",
                description="DESCRIPTION",
            ),
            "encounters": _roles(
                patient="PATIENT", encounter="Id", start="START", properties="ENCOUNTERCLASS DESCRIPTION"
            ),
            "patients": _roles(patient="Id", sex="GENDER"),
        },
        code_system="SNOMEDCT",
        optional=frozenset({"SYSTEM"}),
    ),
}

"""Finds the column that plays each role."""

from difflib import get_close_matches

from nosograph.errors import NosographError
from nosograph.patients.sources.definition import Columns
from nosograph.patients.sources.part import Roles
from nosograph.patients.sources.table import Sheet
from nosograph.reading.table import header_key

# Case, spaces and punctuation do not matter. A note is read only where it is asked for.
USUAL_HEADERS = {
    "patient": ("patient", "patient_id", "subject_id", "person_id", "mrn"),
    "encounter": ("encounter", "encounter_id", "hadm_id", "visit", "visit_id", "admission_id"),
    "time": ("time", "date", "start", "start_date", "encounter_date", "visit_date", "diagnosis_date"),
    "code": ("code", "codes", "icd_code", "icd_codes", "icd", "icd10", "diagnosis_code", "hpo_id"),
    "system": ("system", "code_system", "icd_version", "code_type", "vocabulary", "vocabulary_id"),
    "description": ("description", "display", "long_title"),
    "status": ("verification_status", "assertion", "diagnosis_status", "certainty", "status"),
    "sex": ("sex", "gender"),
}


def table_roles(sheet: Sheet, columns: Columns) -> Roles:
    """The columns that the definition names, and for the other roles those with a usual header."""
    stated = columns.model_dump(exclude_none=True)
    roles = exact_roles(sheet, {r: [name] if isinstance(name, str) else name for r, name in stated.items()})
    taken = {name for names in roles.values() for name in names}
    usual = {role: names for role, names in USUAL_HEADERS.items() if role not in roles}
    # Beside a date, a column called time holds the hour.
    if "time" in usual:
        usual["time"] = (*usual["time"][1:], "time")
    for role, names in usual.items():
        if found := [each for name in names if (each := header_of(sheet, name)) and each not in taken]:
            roles[role] = found[:1]
    for role in ("patient", "code"):
        if role not in roles and (role == "patient" or roles.keys().isdisjoint(("description", "note"))):
            raise NosographError(
                f"{sheet.title} has no column called '{role}'. Name it, as in {{columns: {{{role}: "
                f"'{sheet.headers[-1]}'}}}}. Its columns are: {', '.join(sheet.headers)}."
            )
    return roles


def exact_roles(sheet: Sheet, wanted: Roles) -> dict[str, list[str]]:
    return {role: [required_header(sheet, name) for name in names] for role, names in wanted.items()}


def header_of(sheet: Sheet, name: str) -> str | None:
    alike = [each for each in sheet.headers if each == name]
    alike = alike or [each for each in sheet.headers if header_key(each) == header_key(name)]
    if len(alike) > 1:
        raise NosographError(f"{sheet.title} has two columns called '{name}'. Rename one.")
    return alike[0] if alike else None


def required_header(sheet: Sheet, name: str) -> str:
    if found := header_of(sheet, name):
        return found
    close = get_close_matches(name, sheet.headers, n=1)
    hint = f" Did you mean '{close[0]}'?" if close else ""
    raise NosographError(
        f"{sheet.title} has no column '{name}'.{hint} Its columns are: {', '.join(sheet.headers)}."
    )

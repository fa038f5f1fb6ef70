"""An open source."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from nosograph.errors import NosographError
from nosograph.patients.sources import records
from nosograph.patients.sources.definition import Columns, Definition
from nosograph.patients.sources.entry import Entry
from nosograph.patients.sources.file_sheets import file_sheet, magic_of
from nosograph.patients.sources.memory import Memory
from nosograph.patients.sources.part import Dictionary, Part, columns_of
from nosograph.patients.sources.presets import PRESETS, Preset
from nosograph.patients.sources.roles import (
    USUAL_HEADERS,
    exact_roles,
    header_of,
    required_header,
    table_roles,
)
from nosograph.patients.sources.sql import Database, named_database, sqlite_database
from nosograph.patients.sources.table import Sheet

SQLITE_MAGIC = b"SQLite format 3"

# Finds a table by its name, and a header that it has.
type Finder = Callable[[str, str], Sheet | None]


@dataclass(frozen=True)
class Source:
    definition: Definition
    # The first has the codes.
    parts: Sequence[Part]

    def entries(self, patients: Collection[str]) -> dict[str, list[Entry]]:
        """Of those patients whom the source knows."""
        found: dict[str, list[Entry]] = {}
        for part in self.parts:
            for entry in part.entries(part.table.by_key(patients)):
                found.setdefault(entry.patient, []).append(entry)
        return found


def open_source(definition: Definition, files: Sequence[Path], memory: Callable[[], Memory]) -> Source:
    title = f"'{definition.file}'"
    if definition.connection:
        return _in_database(definition, named_database(definition.connection))
    if len(files) == 1 and magic_of(files[0]).startswith(SQLITE_MAGIC):
        return _in_database(definition, sqlite_database(title, files[0]))
    if definition.table:
        raise NosographError(f"{title} is no SQLite database. Leave out `table`.")
    if definition.preset:
        return _of_preset(definition, title, partial(_in_folder, memory(), definition, files))
    if json_files := records.record_files(files):
        if definition.columns != Columns():
            raise NosographError(f"{title} is read as FHIR or phenopackets. Leave out `columns`.")
        rows = records.record_rows(title, json_files, definition)
        table = memory().hold_rows(title, len(records.COLUMNS), rows)
        return Source(definition, [Part(title, table, records.ROLES, definition, None)])
    key_headers = [definition.columns.patient] if definition.columns.patient else []
    key_headers += [*(definition.columns.code or ()), *USUAL_HEADERS["patient"]]
    return _of_sheet(definition, file_sheet(memory(), title, files, definition, key_headers))


def _of_sheet(definition: Definition, sheet: Sheet) -> Source:
    roles = table_roles(sheet, definition.columns)
    return Source(definition, [Part(sheet.title, sheet.open(columns_of(roles)), roles, definition, None)])


def _in_database(definition: Definition, database: Database) -> Source:
    schema = definition.database_schema
    if definition.preset:
        return _of_preset(definition, database.title, lambda name, _: database.sheet(name, schema))
    if not definition.table:
        raise NosographError(f"{database.title} is a database. Name a `table` or view, or a `preset`.")
    qualifier, _, name = ("", "", definition.table) if schema else definition.table.rpartition(".")
    if sheet := database.sheet(name, schema or qualifier or None):
        return _of_sheet(definition, sheet)
    raise NosographError(
        f"{database.title} has no table or view '{definition.table}'. Check its name and `schema`. "
        "A definition holds no SQL: make a view for a query."
    )


def _in_folder(
    memory: Memory, definition: Definition, files: Sequence[Path], name: str, header: str
) -> Sheet | None:
    """A file with the table's name, or a folder of its Parquet files."""
    named = [p for p in files if p.name.partition(".")[0].casefold() == name]
    named = named or [p for p in files if p.parent.name.casefold() == name]
    return file_sheet(memory, f"'{definition.file}/{name}'", named, definition, [header]) if named else None


def _of_preset(definition: Definition, title: str, find: Finder) -> Source:
    preset = PRESETS[definition.preset or ""]
    defaults = {
        "code_system": definition.code_system or preset.code_system,
        "systems": {**preset.systems, **definition.systems},
    }
    definition = definition.model_copy(update=defaults)
    parts: list[Part] = []
    for name, wanted in preset.tables.items():
        sheet = find(name, wanted["patient"][0])
        if sheet is None and not parts:
            raise _lacks(title, definition, name)
        if sheet is not None:
            there = {r: n for r, n in wanted.items() if n[0] not in preset.optional or header_of(sheet, n[0])}
            roles = exact_roles(sheet, there)
            dictionary = None if parts else _dictionary(preset, definition, title, find)
            parts.append(Part(sheet.title, sheet.open(columns_of(roles)), roles, definition, dictionary))
    return Source(definition, parts)


def _dictionary(preset: Preset, definition: Definition, title: str, find: Finder) -> Dictionary | None:
    if preset.dictionary is None:
        return None
    name, columns = preset.dictionary
    if sheet := find(name, columns[0]):
        return partial(preset.look_up, sheet.open([required_header(sheet, each) for each in columns]))
    if preset.keyed:
        raise _lacks(title, definition, name)
    return None


def _lacks(title: str, definition: Definition, table: str) -> NosographError:
    return NosographError(
        f"{title} has no table '{table}', which the preset '{definition.preset}' needs. "
        "Name the folder, or the `schema`, that holds it."
    )

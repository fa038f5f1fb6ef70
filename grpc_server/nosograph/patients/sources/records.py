"""FHIR resources and phenopackets as the rows of one table."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import orjson

from nosograph import progress
from nosograph.errors import NosographError
from nosograph.patients.sources.definition import Definition
from nosograph.patients.sources.documents import documents_in
from nosograph.patients.sources.fhir import fhir_rows
from nosograph.patients.sources.part import Roles, columns_of
from nosograph.patients.sources.phenopackets import Phenopackets
from nosograph.reading.document import Document

_PLAIN = ("patient", "encounter", "start", "time", "code", "system", "description", "status", "note", "sex")
ROLES: Roles = {**{role: [role] for role in _PLAIN}, "properties": ["class", "type", "end"]}
COLUMNS = columns_of(ROLES)
MAX_RECORD_CHARACTERS = 256 << 20
_SUFFIXES = {".json", ".ndjson", ".jsonl"}


def record_files(files: Sequence[Path]) -> list[Path]:
    return [path for path in files if not _SUFFIXES.isdisjoint(map(str.lower, path.suffixes))]


def record_rows(title: str, files: Sequence[Path], definition: Definition) -> Iterator[list[str]]:
    packets = Phenopackets(title, definition.identify_by)
    for number, path in enumerate(files, 1):
        place = title if len(files) == 1 else f"{title}, JSON file {number} in the order of their names"
        with documents_in(place, path, definition.encoding) as documents:
            for record in (record for document in documents for record in _records(document)):
                progress.check()
                try:
                    rows = fhir_rows(record) if "resourceType" in record else packets.rows(record)
                    yield from ([str(row.get(column) or "") for column in COLUMNS] for row in rows)
                except AttributeError, LookupError, TypeError, ValueError:
                    raise NosographError(
                        f"{place}: a record is neither valid FHIR R4 nor a phenopacket. Validate the file."
                    ) from None


def _records(document: Document) -> Iterator[Any]:
    """One value on each line, or else one in all."""
    lines = (line for line in document.lines() if line.strip())
    first, number = next(lines, ""), 1
    try:
        try:
            value = orjson.loads(first)
        except orjson.JSONDecodeError:
            value = orjson.loads(_whole(document, first, lines))
        yield from value if isinstance(value, list) else [value]
        for line in lines:
            number += 1
            yield orjson.loads(line)
    except orjson.JSONDecodeError as error:
        raise document.error(
            f"line {max(number, error.lineno)}",
            "this is not JSON, or it is cut short. Export the file again.",
        ) from None


def _whole(document: Document, first: str, rest: Iterator[str]) -> str:
    lines, length = [first], 0
    for line in rest:
        lines.append(line)
        if (length := length + len(line)) > MAX_RECORD_CHARACTERS:
            raise document.error("", f"a record is over {MAX_RECORD_CHARACTERS >> 20} MiB. Export NDJSON.")
    return "".join(lines)

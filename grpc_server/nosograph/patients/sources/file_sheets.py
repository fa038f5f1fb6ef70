"""Tables in CSV, TSV, xlsx and Parquet files."""

import glob
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from nosograph.errors import NosographError
from nosograph.patients.sources.definition import Definition
from nosograph.patients.sources.documents import only_document
from nosograph.patients.sources.memory import Memory, Unreadable
from nosograph.patients.sources.table import Table
from nosograph.reading.archives import ZIP_MAGIC
from nosograph.reading.document import DEFAULT_ENCODING, Document
from nosograph.reading.table import MAX_TITLE_ROWS, QuotingError, header_key, is_workbook, layouts

NULLS = ["", "NULL", "\\N"]
PARQUET_MAGIC = b"PAR1"
GZIP_MAGIC = b"\x1f\x8b"


def magic_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(16)


class ParquetSheet:
    def __init__(self, memory: Memory, title: str, files: Sequence[Path]) -> None:
        self._memory, self.title = memory, title
        self._files = [glob.escape(str(path)) for path in files]
        with memory.cursor(title) as cursor:
            described = cursor.execute("DESCRIBE FROM read_parquet(?)", [self._files]).fetchall()
        self.headers = [row[0] for row in described]
        self._types = [row[1] for row in described]

    def open(self, columns: Sequence[str]) -> Table:
        cells = []
        for position in map(self.headers.index, columns):
            cell = f"#{position + 1}::VARCHAR"
            # pandas saves whole numbers as floats once a cell is empty.
            is_float = self._types[position] in ("FLOAT", "DOUBLE")
            cells.append(rf"regexp_replace({cell}, '\.0$', '')" if is_float else cell)
        return self._memory.hold(self.title, cells, "read_parquet(?)", [self._files])


@dataclass
class TextSheet:
    """A table of delimited text, or in a workbook."""

    memory: Memory
    title: str
    path: Path
    definition: Definition
    # The delimiter, or the sheet's name.
    layout: str
    header_line: int
    headers: list[str]

    def open(self, columns: Sequence[str]) -> Table:
        positions = [self.headers.index(column) for column in columns]
        magic = magic_of(self.path)
        # DuckDB is fast, but takes only regular UTF-8 text. The table reader takes the rest, or names the fault.
        if not magic.startswith(ZIP_MAGIC) and self.definition.encoding == DEFAULT_ENCODING:
            with suppress(Unreadable):
                return self._regular(positions, magic.startswith(GZIP_MAGIC), columns[0])
        return self.memory.hold_rows(self.title, len(positions), self._rows(positions), columns[0])

    def _regular(self, positions: Sequence[int], gzipped: bool, header: str) -> Table:
        return self.memory.hold(
            self.title,
            [f"f{position}" for position in positions],
            """read_csv(?, columns = ?, delim = ?, skip = ?, compression = ?, header = false,
                auto_detect = false, quote = '"', escape = '"', nullstr = ?)""",
            [
                glob.escape(str(self.path)),
                {f"f{position}": "VARCHAR" for position in range(len(self.headers))},
                self.layout,
                self.header_line,
                "gzip" if gzipped else "none",
                NULLS,
            ],
            header,
        )

    def _rows(self, positions: Sequence[int]) -> Iterator[list[str]]:
        width = len(self.headers)
        with only_document(self.title, self.path, self.definition.encoding) as document:
            rows = next(
                rows for name, rows in layouts(document, self.definition.sheet) if name == self.layout
            )
            for number, cells in rows:
                if number <= self.header_line or not "".join(cells).strip():
                    continue
                if not is_workbook(document) and len(cells) != width:
                    raise document.error(
                        f"line {number}",
                        f"the row should have the header's {width} cells. Quote a cell that holds the separator.",
                    )
                wanted = (str(cells[position]) if position < len(cells) else "" for position in positions)
                yield ["" if cell in NULLS else cell for cell in wanted]


def file_sheet(
    memory: Memory, title: str, files: Sequence[Path], definition: Definition, key_headers: Collection[str]
) -> ParquetSheet | TextSheet:
    """The table under the first row that has one of the headers."""
    if all(magic_of(path).startswith(PARQUET_MAGIC) for path in files):
        return ParquetSheet(memory, title, files)
    if len(files) > 1:
        raise NosographError(
            f"{title} holds several files. Name one of them, or a `preset`: 'omop', 'mimic' or 'synthea'."
        )
    with only_document(title, files[0], definition.encoding) as document:
        found = list(_headers(document, definition.sheet, set(map(header_key, key_headers))))
        if not found:
            raise document.error(
                "",
                f"no header row has the column '{next(iter(key_headers))}'. Give the table a header, name "
                "the column as in {columns: {patient: 'MRN'}}, or name the `encoding` if it is not UTF-8.",
            )
        if is_workbook(document) and len(found) > 1:
            names = [name for name, _, _ in found]
            raise document.error("", f"several sheets fit. Choose one: {{sheet: '{names[0]}'}}.")
    return TextSheet(memory, title, files[0], definition, *found[0])


def _headers(document: Document, sheet: str | None, keys: set[str]) -> Iterator[tuple[str, int, list[str]]]:
    for layout, rows in layouts(document, sheet):
        # Quotes only make sense with the right delimiter.
        with suppress(QuotingError):
            for number, cells in islice(rows, MAX_TITLE_ROWS):
                if sum(map(bool, cells)) > 1 and not keys.isdisjoint(map(header_key, cells)):
                    yield layout, number, [cell.strip() for cell in cells]
                    break

"""CSV, TSV and xlsx tables as people save them. Every cell is text."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from nosograph.errors import NosographError
from nosograph.reading.archives import ZIP_MAGIC
from nosograph.reading.document import DOWNLOAD_AGAIN, Document
from nosograph.reading.workbook import NotText, read_sheets

DELIMITERS = "\t,;|"
MAX_TITLE_ROWS = 50
MAX_COMMENT_ROWS = 10_000
_OLD_OFFICE_MAGIC = b"\xd0\xcf\x11\xe0"

# A line or row number, and the cells there.
type Record = tuple[int, list[str]]
# For each column that the caller wants, the headers that it may have, best first.
type Columns = Mapping[str, Sequence[str]]


@dataclass
class Table:
    document: Document
    # "line" or "row".
    unit: str
    # The rows above the header.
    preamble: list[list[str]]
    # Which of the wanted columns are there, and the headers of those that nobody asked for.
    found: frozenset[str]
    unused: list[str]
    # The wanted columns in the caller's order, trimmed, and empty where there is no such column.
    rows: Iterator[Record]

    def place(self, number: int) -> str:
        return f"{self.unit} {number}"

    def error(self, number: int, problem: str) -> NosographError:
        return self.document.error(self.place(number), problem)


def header_key(header: str) -> str:
    """What is left of a header without case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", header.casefold())


def is_workbook(document: Document) -> bool:
    return document.first_bytes.startswith(ZIP_MAGIC)


def mentions(document: Document, *headers: str) -> bool:
    """Whether one of the first lines of a text file has all these headers."""
    wanted = {header_key(header) for header in headers}
    # Comments may run long before the header, which in old HPO files starts with # itself.
    lines = (line for line in document.head.split("\n") if line and (line[0] != "#" or "\t" in line))
    return any(
        wanted <= {header_key(cell) for cell in re.split(f"[{DELIMITERS}]", line)}
        for line in islice(lines, MAX_TITLE_ROWS)
    )


def _records(document: Document, delimiter: str) -> Iterator[Record]:
    """The rows of a text file, empty ones included."""
    reader = csv.reader(
        document.lines(), delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t"
    )
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise QuotingError(
            f"{document.name}, line {number}: the row cannot be read ({error}), as when a quote is not "
            "closed or the file is cut short. Put the whole cell in quotes, and double any quote inside it."
        ) from None


def layouts(document: Document, sheet: str | None = None) -> Iterator[tuple[str, Iterator[Record]]]:
    """Each way to see the document as rows: by sheet name in a workbook, else by delimiter."""
    if document.first_bytes.startswith(_OLD_OFFICE_MAGIC):
        raise document.error("", "this is an .xls or a workbook with a password. Save it as xlsx or CSV.")
    if not is_workbook(document):
        present = sorted(DELIMITERS, key=document.head.count, reverse=True)
        yield from ((delimiter, _records(document, delimiter)) for delimiter in present)
        return
    sheets = read_sheets(document)
    if sheet is not None and sheet not in sheets:
        raise document.error("", f"there is no sheet '{sheet}'. Name one of: {', '.join(sheets)}.")
    yield from ((name, enumerate(rows, 1)) for name, rows in sheets.items() if sheet in (None, name))


def find_table(
    document: Document,
    columns: Columns,
    required: Collection[str],
    sheet: str | None = None,
    full_rows: bool = False,
) -> Table | None:
    """The table under the first row that has the required headers, or None if no row has them.

    With `full_rows`, a line of text may not leave out the empty cells at its end.
    """
    tables: dict[str, Table] = {}
    unreadable = None
    for layout, rows in layouts(document, sheet):
        try:
            table = _under_header(document, rows, columns, required, full_rows)
        except QuotingError as error:
            # Quotes only make sense with the right delimiter.
            unreadable = unreadable or error
            continue
        if table and not is_workbook(document):
            return table
        if table:
            tables[layout] = table
    if len(tables) > 1:
        raise document.error(
            "", f"the sheets {', '.join(tables)} all fit. Choose one: {{sheet: '{next(iter(tables))}'}}."
        )
    if unreadable and mentions(document, *(columns[name][0] for name in required)):
        raise unreadable
    return next(iter(tables.values()), None)


def read_table(
    document: Document,
    columns: Columns,
    required: Collection[str],
    remedy: str,
    sheet: str | None = None,
    full_rows: bool = False,
) -> Table:
    """As `find_table`, but a missing header is an error, which ends with the remedy."""
    if table := find_table(document, columns, required, sheet, full_rows):
        return table
    wanted = ", ".join(f"'{columns[name][0]}'" for name in required)
    raise document.error("", f"there is no header row with the columns {wanted}. {remedy}")


def openings(
    document: Document, count: int, sheet: str | None = None
) -> Iterator[tuple[list[Record], Iterator[Record]]]:
    """For telling what a table without a header holds: each layout's first filled rows, and the rest."""
    for _, rows in layouts(document, sheet):
        filled = (row for row in rows if "".join(row[1]).strip())
        try:
            first = list(islice(filled, count))
        except QuotingError:
            continue
        yield first, filled


def headerless_table(
    document: Document, rows: Iterable[Record], width: int, positions: Sequence[int]
) -> Table:
    """Chosen columns of rows that all have the same width. Position -1 gives an empty cell."""
    body = _body(document, rows, [""] * width, positions, full_rows=True)
    return Table(document, _unit(document), [], frozenset(), [], body)


class QuotingError(NosographError):
    pass


def _unit(document: Document) -> str:
    return "row" if is_workbook(document) else "line"


def _under_header(
    document: Document, rows: Iterator[Record], columns: Columns, required: Collection[str], full_rows: bool
) -> Table | None:
    preamble: list[list[str]] = []
    titles = 0
    for number, cells in rows:
        keys = [header_key(cell) for cell in cells]
        positions: dict[str, int] = {}
        for name, headers in columns.items():
            fitting = (keys.index(key) for key in map(header_key, headers) if key in keys)
            if (position := next((p for p in fitting if p not in positions.values()), None)) is not None:
                positions[name] = position
        if positions.keys() >= set(required):
            if twice := [cells[p] for p in positions.values() if keys.count(keys[p]) > 1]:
                raise document.error(
                    f"{_unit(document)} {number}", f"two columns are called '{twice[0]}'. Rename one."
                )
            unused = [cell for p, cell in enumerate(cells) if keys[p] and p not in positions.values()]
            body = _body(document, rows, cells, [positions.get(name, -1) for name in columns], full_rows)
            return Table(document, _unit(document), preamble, frozenset(positions), unused, body)
        preamble.append(cells)
        titles += not (cells and cells[0].startswith("#"))
        if titles > MAX_TITLE_ROWS or len(preamble) > MAX_COMMENT_ROWS:
            break
    return None


def _body(
    document: Document, rows: Iterable[Record], header: list[str], positions: Sequence[int], full_rows: bool
) -> Iterator[Record]:
    unit, workbook = _unit(document), is_workbook(document)
    # Excel pads a header with empty cells, which are no columns.
    width = max((p + 1 for p, cell in enumerate(header) if cell.strip()), default=len(header))
    keys = [header_key(cell) for cell in header[:width]]
    first_header = header[0].lstrip("# ")
    count = last_short = short_rows = number = 0
    for number, cells in rows:
        if not any(cells):
            continue
        first = cells[0]
        if first.startswith("#") or (first == first_header and first):
            is_comment = first.startswith("#") and not any(cells[1:])
            if is_comment or [header_key(cell) for cell in cells[:width]] == keys:
                continue
        if len(cells) != width:
            if not "".join(cells).strip():
                continue
            if "".join(cells[width:]).strip():
                raise document.error(
                    f"{unit} {number}",
                    f"the row has more than the table's {width} columns. "
                    "Put a cell that holds the separator in quotes, and give every column a header.",
                )
            if len(cells) < width and not workbook:
                if full_rows:
                    raise _cut_short(document, number, width)
                last_short, short_rows = number, short_rows + 1
            cells = (cells + [""] * width)[:width]
        # Position -1, a column that is not there, finds this.
        cells.append("")
        if workbook and (spoilt := [cells[p] for p in positions if isinstance(cells[p], NotText)]):
            raise document.error(
                f"{unit} {number}",
                f"Excel has turned a cell into '{spoilt[0]}'. Format the column as Text and enter it again.",
            )
        wanted = [cells[p].strip() for p in positions]
        if any(wanted):
            count += 1
            yield number, wanted
    if not count:
        raise document.error("", f"there is a header but no rows. {DOWNLOAD_AGAIN}")
    if document.ends_mid_line and last_short == number and short_rows == 1 and count > 1:
        raise _cut_short(document, number, width)


def _cut_short(document: Document, number: int, width: int) -> NosographError:
    return document.error(
        f"line {number}",
        f"the row has fewer than the table's {width} columns, so the line or the file is cut short. "
        "Complete the row, or download the file again.",
    )

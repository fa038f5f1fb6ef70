"""One table of a source, with the role of each column."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import islice

from nosograph import progress
from nosograph.errors import NosographError
from nosograph.patients.sources.dates import DateColumn
from nosograph.patients.sources.definition import Definition
from nosograph.patients.sources.entry import NEGATED, PRESENT, UNCERTAIN, VOID, Coding, Entry
from nosograph.patients.sources.table import ROWS_AT_ONCE, Row, Table
from nosograph.reading.table import header_key

# The headers of each role. Beside those of Columns there are `start`, the time of the encounter itself,
# and `verbatim`, a code that counts only where the others mean nothing.
type Roles = Mapping[str, Sequence[str]]
# Gives the codings of a dictionary table for those that the rows have.
type Dictionary = Callable[[set[Coding]], Mapping[Coding, Coding | None]]

MAX_DISTINCT = 200_000
MAX_BOUND_VALUES = 20_000
_CODING_ROLES = ("code", "verbatim", "system", "description")
_ASSERTIONS = {
    **dict.fromkeys(("", "present", "confirmed", "final", "active", "inactive", "recurrence"), PRESENT),
    **dict.fromkeys(("relapse", "remission", "resolved", "chronic", "observed", "yes", "true"), PRESENT),
    **dict.fromkeys(("negated", "absent", "excluded", "no", "false"), NEGATED),
    **dict.fromkeys(("uncertain", "unconfirmed", "provisional", "differential", "suspected"), UNCERTAIN),
    **dict.fromkeys(("possible", "probable"), UNCERTAIN),
    **dict.fromkeys(("refuted", "ruledout", "enteredinerror", "deleted", "cancelled"), VOID),
}


def columns_of(roles: Roles) -> list[str]:
    """The columns to open, the patient's first."""
    return list(dict.fromkeys([*roles["patient"], *(name for names in roles.values() for name in names)]))


class Part:
    def __init__(
        self, title: str, table: Table, roles: Roles, definition: Definition, dictionary: Dictionary | None
    ) -> None:
        self.title, self.table, self.roles = title, table, roles
        self._definition, self._dictionary = definition, dictionary
        self._columns = columns_of(roles)
        self._at = {role: [self._columns.index(name) for name in names] for role, names in roles.items()}
        self._coding_columns = sorted({at for role in _CODING_ROLES for at in self._at.get(role, ())})
        self._dates = {
            role: DateColumn(
                f"{title}: the column '{roles[role][0]}'",
                definition.date_format,
                partial(_values, table, self._at[role][0]),
            )
            for role in ("start", "time")
            if role in roles
        }

    def entries(self, rows: Sequence[Row]) -> list[Entry]:
        encounters, statuses, notes, sexes = (
            self._cells(rows, role) for role in ("encounter", "status", "note", "sex")
        )
        starts, times = (self._times(rows, role) for role in ("start", "time"))
        assertions = {status: self._assertion(status) for status in set(statuses)}
        named = [(self._columns[at], at) for at in self._at.get("properties", ())]
        properties = ({name: row[at] for name, at in named if row[at]} for row in rows)
        fields = (encounters, starts, times, self._codings(rows), map(assertions.get, statuses), notes, sexes)
        return list(map(Entry, self._cells(rows, "patient"), *fields, properties, strict=True))

    def scan(self, wanted: Callable[[Coding], bool] | None) -> Iterator[Entry]:
        """At least the entries with a wanted coding, or else all. Those of one patient are adjacent."""
        progress.report("Finding the codes")
        any_of = self._filter(wanted) if wanted else None
        rows, done = self.table.scan(any_of) if any_of != {} else iter(()), 0
        while batch := list(islice(rows, ROWS_AT_ONCE)):
            done += len(batch)
            progress.report(f"Read {done:,} rows")
            yield from self.entries(batch)

    def check(self) -> None:
        """Fails now on a date or status that would fail a later call."""
        for role, read in {"status": self._assertion, **{r: d.read for r, d in self._dates.items()}}.items():
            for value in _values(self.table, self._at[role][0]) if role in self._at else ():
                progress.check()
                read(value)

    def _filter(self, wanted: Callable[[Coding], bool]) -> dict[int, set[str]] | None:
        """The cells that the engine can look for, or None where there are too many to name."""
        kinds = self.table.distinct(self._coding_columns, MAX_DISTINCT + 1)
        if len(kinds) > MAX_DISTINCT:
            return None
        any_of: dict[int, set[str]] = {}
        telling = [at for role in ("code", "verbatim", "description") for at in self._at.get(role, ())]
        for batch in progress.batches("Finding the codes", kinds, ROWS_AT_ONCE):
            cells = [dict(zip(self._coding_columns, kind, strict=True)) for kind in batch]
            for row, codings in zip(cells, self._codings(cells), strict=True):
                if any(map(wanted, codings)):
                    # One cell is enough to find the row again. OMOP writes 0 for none.
                    at = min((at for at in telling if row[at]), key=lambda at: row[at] == "0")
                    any_of.setdefault(at, set()).add(row[at])
        return any_of if sum(map(len, any_of.values())) <= MAX_BOUND_VALUES else None

    def _codings(self, rows: Sequence[Row | Mapping[int, str]]) -> list[list[Coding]]:
        default = self._definition.code_system or ""
        positions, separator = self._at.get("code", ()), self._definition.separator
        found = []
        for row, system, description in zip(
            rows, self._cells(rows, "system"), self._cells(rows, "description"), strict=True
        ):
            codes = [code for at in positions for code in _split(row[at], separator)]
            # A description cannot be told to belong to one of several codes.
            found.append(
                [Coding(code, system or default) for code in codes]
                if len(codes) > 1 or not description
                else [Coding("".join(codes), system or default, description)]
            )
        if self._dictionary is None:
            return found
        meanings = self._dictionary({coding for codings in found for coding in codings})
        return [
            list(dict.fromkeys(filter(None, map(meanings.get, codings))))
            or ([Coding(verbatim, default)] if verbatim else [])
            for codings, verbatim in zip(found, self._cells(rows, "verbatim"), strict=True)
        ]

    def _cells(self, rows: Sequence[Row | Mapping[int, str]], role: str) -> list[str]:
        if role not in self._at:
            return [""] * len(rows)
        at = self._at[role][0]
        return [row[at] for row in rows]

    def _times(self, rows: Sequence[Row], role: str) -> list[str | None]:
        cells = self._cells(rows, role)
        read = {cell: self._dates[role].read(cell) for cell in set(cells) if cell}
        return list(map(read.get, cells))

    def _assertion(self, status: str) -> str:
        if (key := header_key(status)) not in _ASSERTIONS or (status and not key):
            # A column that is merely called "status" may as well be about the visit.
            if header_key(self.roles["status"][0]) == "status" and not self._definition.columns.status:
                return PRESENT
            raise NosographError(
                f"{self.title}: the column '{self.roles['status'][0]}' holds a status that is not known. "
                "Use confirmed, provisional, absent, refuted or entered-in-error."
            )
        return _ASSERTIONS[key]


def _values(table: Table, position: int) -> Iterable[str]:
    return (value for (value,) in table.distinct([position], MAX_DISTINCT // 10))


@lru_cache(maxsize=1 << 16)
def _split(cell: str, separator: str | None) -> Sequence[str]:
    """Brackets and quotes are what is left of a list that a program wrote."""
    pieces = cell.split(separator) if separator else re.split(r"[,;|\n]", cell)
    codes: list[str] = []
    for piece in filter(None, (each.strip(" \t\r[]{}'\"") for each in pieces)):
        words = piece.split()
        spaced = not separator and all(len(word) > 2 and re.search(r"\d", word) for word in words)
        codes += words if spaced else [piece]
    return tuple(codes)

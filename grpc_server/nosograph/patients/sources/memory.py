"""Files' rows, held by DuckDB in memory and sorted by key, so that a look-up reads one row group."""

import os
import uuid
import weakref
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import duckdb
import orjson

from nosograph import progress
from nosograph.errors import NosographError
from nosograph.patients.sources.table import ROWS_AT_ONCE, Row, interruptible

SLOTS = 1 << 64
ROWS_A_PAGE = 250_000
# Lists cross as JSON, which DuckDB takes far faster than Python objects.
_TEXTS = """unnest(from_json(?, '["VARCHAR"]'))"""


class MemoryFull(NosographError):
    pass


class Unreadable(NosographError):
    pass


class Memory:
    """One bounded DuckDB for all sources. It cannot spill, fetch an extension or leave the folder."""

    def __init__(self, folder: Path, limit: str) -> None:
        self._limit = limit
        self._database = duckdb.connect(
            config={
                "memory_limit": limit,
                "threads": progress.CORES,
                "temp_directory": "",
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
                "enable_external_file_cache": False,
            }
        )
        self._database.execute("SET allowed_directories = ?", [[f"{folder.resolve()}{os.sep}"]])
        self._database.execute("SET enable_external_access = false; SET lock_configuration = true")

    @contextmanager
    def cursor(self, title: str) -> Iterator[duckdb.DuckDBPyConnection]:
        """DuckDB's messages quote rows, so none of them gets out."""
        try:
            with self._database.cursor() as cursor, interruptible(cursor.interrupt):
                yield cursor
        except duckdb.OutOfMemoryException:
            raise MemoryFull(
                f"{title} needs more than the {self._limit} that file sources may take. "
                "Raise NOSOGRAPH_SOURCE_MEMORY, or put the rows into a database."
            ) from None
        except duckdb.Error as error:
            raise Unreadable(f"{title} cannot be read ({type(error).__name__}). Export it again.") from None

    def hold(
        self, title: str, cells: Sequence[str], rows: str, parameters: Sequence[object], header: str = ""
    ) -> HeldTable:
        """Holds `SELECT cells FROM rows`, without the rows that are empty or repeat the key's header."""
        progress.report("Reading the source")
        table = HeldTable(self, title)
        texts = ", ".join(f"coalesce(trim({cell}), '') AS c{n}" for n, cell in enumerate(cells))
        filled = " OR ".join(f"c{n} <> ''" for n in range(len(cells)))
        with self.cursor(title) as cursor:
            cursor.execute(
                f"CREATE TABLE {table.name} AS SELECT *, hash(c0) AS slot FROM (SELECT {texts} FROM {rows}) "
                f"WHERE c0 IS DISTINCT FROM ? AND ({filled}) ORDER BY slot",
                [*parameters, header or None],
            )
        return table

    def hold_rows(self, title: str, width: int, rows: Iterable[Sequence[str]], header: str = "") -> HeldTable:
        unsorted, pending = HeldTable(self, title), iter(rows)
        with self.cursor(title) as cursor:
            cursor.execute(f"CREATE TABLE {unsorted.name} (cells VARCHAR[])")
            while batch := list(islice(pending, ROWS_AT_ONCE)):
                progress.report("Reading the source")
                insert = f"""INSERT INTO {unsorted.name} SELECT unnest(from_json(?, '[["VARCHAR"]]'))"""
                cursor.execute(insert, [_json(batch)])
        return self.hold(title, [f"cells[{n + 1}]" for n in range(width)], unsorted.name, [], header)

    def drop(self, name: str) -> None:
        self._database.cursor().execute(f"DROP TABLE IF EXISTS {name}")


class HeldTable:
    """Its rows leave the memory when the last call lets go of it."""

    def __init__(self, memory: Memory, title: str) -> None:
        self._memory, self._title = memory, title
        self.name = f"t{uuid.uuid4().hex}"
        self._rows = f"SELECT * EXCLUDE (slot) FROM {self.name}"
        weakref.finalize(self, memory.drop, self.name).atexit = False

    def by_key(self, keys: Collection[str]) -> list[Row]:
        wanted = set(keys)
        if len(wanted) == 1:
            rows = self._fetch(f"{self._rows} WHERE slot = hash(?::VARCHAR)", *wanted)
        else:
            rows = self._fetch(f"{self._rows} WHERE slot IN (SELECT hash({_TEXTS}))", _json(list(wanted)))
        return [row for row in rows if row[0] in wanted]

    def scan(self, any_of: Mapping[int, Collection[str]] | None) -> Iterator[Row]:
        tests = " OR ".join(f"c{column} IN (SELECT {_TEXTS})" for column in any_of or ()) or "true"
        lists = [_json(list(values)) for values in (any_of or {}).values()]
        # A filter does not keep the order, so the rows are sorted again, one range of slots at a time.
        page = f"{self._rows} WHERE slot BETWEEN ?::UBIGINT AND ?::UBIGINT AND ({tests}) ORDER BY slot, c0"
        pages = self._fetch(f"SELECT count(*) FROM {self.name}")[0][0] // ROWS_A_PAGE + 1
        with self._memory.cursor(self._title) as cursor:
            for first, beyond in pairwise(SLOTS * n // pages for n in range(pages + 1)):
                cursor.execute(page, [first, beyond - 1, *lists])
                while rows := cursor.fetchmany(ROWS_AT_ONCE):
                    yield from rows

    def distinct(self, columns: Sequence[int], limit: int) -> list[Row]:
        names = ", ".join(f"c{column}" for column in columns)
        return self._fetch(f"SELECT DISTINCT {names} FROM {self.name} LIMIT ?", limit)

    def sample(self, limit: int) -> list[Row]:
        return self._fetch(f"{self._rows} WHERE c0 <> '' LIMIT ?", limit)

    def _fetch(self, query: str, *parameters: object) -> list[Any]:
        with self._memory.cursor(self._title) as cursor:
            return cursor.execute(query, parameters).fetchall()


def _json(value: object) -> str:
    return orjson.dumps(value).decode()

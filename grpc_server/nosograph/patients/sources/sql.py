"""Tables of a SQL database. Values reach it as bound parameters, and its messages reach no one."""

import logging
import re
import sqlite3
import uuid
import weakref
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import SQLAlchemyError

from nosograph.errors import NosographError
from nosograph.patients.sources.table import ROWS_AT_ONCE, Row, Table, interruptible
from nosograph.settings import load_settings

SECONDS_TO_CONNECT = 5
_WHOLE_NUMBER = re.compile(r"0|-?[1-9]\d{0,17}")
_UUID = re.compile(r"[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}")

for _library in ("sqlalchemy", "psycopg"):
    logging.getLogger(_library).setLevel(logging.CRITICAL)


class DatabaseFailure(NosographError):
    pass


class Database:
    def __init__(self, title: str, engine: sa.Engine) -> None:
        self.title, self._engine = title, engine
        weakref.finalize(self, engine.dispose)

    @contextmanager
    def connect(self) -> Iterator[sa.Connection]:
        try:
            connection = self._engine.connect()
        except SQLAlchemyError:
            raise DatabaseFailure(
                f"{self.title} cannot be reached, is busy, or refuses the login. Check that the database "
                "runs, and its URL in the model server's settings.env."
            ) from None
        driver: Any = connection.connection.driver_connection
        interrupt = getattr(driver, "cancel", None) or getattr(driver, "interrupt", lambda: None)
        try:
            with connection, interruptible(interrupt):
                yield connection
        except SQLAlchemyError as error:
            kind = type(getattr(error, "orig", error)).__name__
            raise DatabaseFailure(
                f"{self.title} failed a query with {kind}. Check that the source's tables and columns "
                "exist and may be read."
            ) from None

    def sheet(self, name: str, schema: str | None) -> SqlSheet | None:
        with self.connect() as connection:
            inspector = sa.inspect(connection)
            names = inspector.get_table_names(schema) + inspector.get_view_names(schema)
            if connection.dialect.name == "postgresql":
                names += inspector.get_materialized_view_names(schema)
            alike = [each for each in names if each.casefold() == name.casefold()]
            if not alike:
                return None
            name = name if name in alike else alike[0]
            types = {each["name"]: each["type"] for each in inspector.get_columns(name, schema)}
        return SqlSheet(self, name, schema, types)


def named_database(name: str) -> Database:
    """Settings are read anew, so that a new connection or password needs no restart."""
    connections = load_settings().connections
    variable = f"NOSOGRAPH_CONNECTIONS__{name.upper()}"
    if name.lower() not in connections:
        raise NosographError(
            f"There is no such connection. Known: {', '.join(connections) or 'none'}. Add one to the model "
            "server's settings.env, as in NOSOGRAPH_CONNECTIONS__EHR=postgresql://user:password@host/database."
        )
    title = f"The connection '{name}'"
    try:
        url = sa.make_url(connections[name.lower()].get_secret_value())
        if url.get_backend_name() == "sqlite":
            return sqlite_database(title, Path(url.database or ""))
        options: dict[str, Any] = {}
        if url.get_backend_name() == "postgresql":
            options["connect_args"] = {"connect_timeout": SECONDS_TO_CONNECT, "application_name": "nosograph"}
            options["execution_options"] = {"postgresql_readonly": True}
        return Database(title, _engine(url, **options))
    except SQLAlchemyError, ImportError, ValueError:
        raise NosographError(
            f"{variable} is no SQLAlchemy URL, or its driver is not installed. "
            "Write it like postgresql://user:password@host/database."
        ) from None


def sqlite_database(title: str, path: Path) -> Database:
    def connect() -> sqlite3.Connection:
        connection = sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, check_same_thread=False)
        connection.execute("PRAGMA temp_store = MEMORY")
        return connection

    # Without a pool, a file that was replaced is read anew.
    return Database(title, sa.create_engine("sqlite://", creator=connect, poolclass=sa.NullPool))


def _engine(url: sa.URL, **options: Any) -> sa.Engine:
    return sa.create_engine(
        url, hide_parameters=True, pool_pre_ping=True, pool_timeout=SECONDS_TO_CONNECT, **options
    )


class SqlSheet:
    def __init__(self, database: Database, name: str, schema: str | None, types: Mapping[str, Any]) -> None:
        self.database, self.types = database, types
        self.title, self.headers = f"The table '{name}'", list(types)
        # Columns have no type, so that values come as they are stored.
        self.table = sa.table(name, *map(sa.column, types), schema=schema)

    def open(self, columns: Sequence[str]) -> Table:
        return SqlTable(self, columns)


class SqlTable:
    def __init__(self, sheet: SqlSheet, columns: Sequence[str]) -> None:
        self._sheet = sheet
        self._columns = [sheet.table.c[name] for name in columns]

    def by_key(self, keys: Collection[str]) -> list[Row]:
        # A collation may take other ids for equal.
        wanted = set(keys)
        rows = self._fetch(sa.select(*self._columns).where(self._among(0, wanted)))
        return [row for row in rows if row[0] in wanted]

    def scan(self, any_of: Mapping[int, Collection[str]] | None) -> Iterator[Row]:
        key = self._columns[0]
        query = sa.select(*self._columns).where(key.is_not(None)).order_by(key)
        # The database spells a list otherwise than Python does, so its rows are all read.
        kinds = (self._sheet.types[self._columns[each].name] for each in any_of or ())
        if any_of and not any(isinstance(kind, sa.ARRAY | sa.JSON) for kind in kinds):
            query = query.where(sa.or_(*(self._among(*each, padded=True) for each in any_of.items())))
        streamed = query.execution_options(yield_per=ROWS_AT_ONCE)
        with self._sheet.database.connect() as connection, connection.execute(streamed) as rows:
            yield from (tuple(map(_text, row)) for row in rows)

    def distinct(self, columns: Sequence[int], limit: int) -> list[Row]:
        return self._fetch(sa.select(*(self._columns[each] for each in columns)).distinct().limit(limit))

    def sample(self, limit: int) -> list[Row]:
        return self._fetch(sa.select(*self._columns).where(self._columns[0].is_not(None)).limit(limit))

    def _fetch(self, query: sa.Select[Any]) -> list[Row]:
        with self._sheet.database.connect() as connection:
            return [tuple(map(_text, row)) for row in connection.execute(query)]

    def _among(self, position: int, texts: Collection[str], padded: bool = False) -> sa.ColumnElement[bool]:
        """Values take the column's type, so that its index serves. '007' is still not 7."""
        column = self._columns[position]
        kind = self._sheet.types[column.name]
        numbers = [int(text) for text in texts if _WHOLE_NUMBER.fullmatch(text)]
        texts = [text for text in texts if "\0" not in text]
        if isinstance(kind, sa.Uuid):
            return sa.type_coerce(column, kind).in_([uuid.UUID(t) for t in texts if _UUID.fullmatch(t)])
        if isinstance(kind, sa.Integer | sa.Numeric | sa.Float) and len(numbers) == len(texts):
            return sa.type_coerce(column, sa.BigInteger).in_(numbers)
        if isinstance(kind, sa.String) and not isinstance(kind, sa.Enum) and not padded:
            return column.in_(texts)
        return sa.func.trim(sa.cast(column, sa.String)).in_(texts)


def _text(value: object) -> str:
    if isinstance(value, float | Decimal) and value % 1 == 0:
        return str(int(value))
    return "" if value is None else str(value).strip(" ")

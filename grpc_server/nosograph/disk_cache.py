"""Values on disk that can be made again, so that neither damage nor a full disk fails a call."""

import logging
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from xxhash import xxh3_64_digest

log = logging.getLogger("nosograph")

# After these the file is still sound.
PASSING_FAULTS = ("SQLITE_BUSY", "SQLITE_CANTOPEN", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY")


class DiskCache:
    def __init__(self, file: Path) -> None:
        self._file = file

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        """Of up to 32,000 keys, those that it has whole."""
        with self._forgiving(), closing(self._open()) as database:
            rows = database.execute(
                "SELECT key, CAST(value AS BLOB), checksum FROM entries "
                f"WHERE key IN ({','.join('?' * len(keys))})",
                keys,
            )
            # SQLite does not notice a changed byte within a value.
            return {key: value for key, value, mark in rows if value and xxh3_64_digest(key + value) == mark}
        return {}

    def put(self, values: Mapping[bytes, bytes]) -> None:
        with self._forgiving(), closing(self._open()) as database, database:
            rows = ((key, value, xxh3_64_digest(key + value)) for key, value in values.items())
            database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)

    def _open(self) -> sqlite3.Connection:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self._file, timeout=60)
        database.execute(
            "CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB, checksum BLOB)"
        )
        return database

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if isinstance(error, OSError) or getattr(error, "sqlite_errorname", "").startswith(
                PASSING_FAULTS
            ):
                log.warning("Going on without the cache %s: %s", self._file, error)
            else:
                log.warning("The cache %s is damaged, and starts anew", self._file)
                self._file.unlink(missing_ok=True)

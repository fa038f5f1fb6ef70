"""A table of a source, whichever engine holds it."""

import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from typing import Protocol

from nosograph import progress

ROWS_AT_ONCE = 4096
SECONDS_BETWEEN_CHECKS = 0.1

# Every cell is trimmed text, and empty where it is null.
type Row = tuple[str, ...]


class Table(Protocol):
    """Chosen columns, known by position. The first is the key."""

    def by_key(self, keys: Collection[str]) -> list[Row]: ...

    def scan(self, any_of: Mapping[int, Collection[str]] | None) -> Iterator[Row]:
        """The rows that have one of these values in one of these columns, or all. Equal keys are adjacent."""

    def distinct(self, columns: Sequence[int], limit: int) -> list[Row]: ...

    def sample(self, limit: int) -> list[Row]: ...


class Sheet(Protocol):
    """A table of which only the headers have been read."""

    @property
    def title(self) -> str: ...

    @property
    def headers(self) -> Sequence[str]: ...

    def open(self, columns: Sequence[str]) -> Table: ...


@contextmanager
def interruptible(interrupt: Callable[[], object]) -> Iterator[None]:
    """Interrupts the engine that this thread waits for, once the call is cancelled."""
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(SECONDS_BETWEEN_CHECKS):
            try:
                progress.check()
            except progress.Cancelled:
                interrupt()

    watcher = threading.Thread(target=copy_context().run, args=[watch], daemon=True)
    watcher.start()
    try:
        yield
    except Exception:
        progress.check()
        raise
    finally:
        finished.set()
        watcher.join()

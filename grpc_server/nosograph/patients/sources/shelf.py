"""The sources that a model server keeps open."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from nosograph.errors import NosographError
from nosograph.once import Once
from nosograph.patients.sources.definition import Definition
from nosograph.patients.sources.folder import files_of, version_of
from nosograph.patients.sources.memory import Memory, MemoryFull
from nosograph.patients.sources.source import Source, open_source
from nosograph.patients.sources.sql import DatabaseFailure
from nosograph.settings import Settings

SOURCES_KEPT = 32


class Shelf:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._folder = settings.home / "sources"
        self._lock = threading.Lock()
        # By definition, the version of its files and the source. The last was used last.
        self._open: dict[str, tuple[int, Once]] = {}

    @cached_property
    def _memory(self) -> Memory:
        return Memory(self._folder, self._settings.source_memory)

    @contextmanager
    def reading(self, definition: Definition) -> Iterator[Source]:
        try:
            yield self._source(definition)
        except OSError as error:
            raise NosographError(f"'{definition.file}' cannot be read: {error.strerror}.") from None
        except DatabaseFailure:
            # The next call reads the URL and the columns anew.
            self.forget(definition)
            raise

    def forget(self, definition: Definition) -> None:
        with self._lock:
            self._open.pop(definition.stored(), None)

    def _source(self, definition: Definition) -> Source:
        files = files_of(self._folder, definition.file) if definition.file else []
        key, version = definition.stored(), version_of(files)
        with self._lock:
            if self._open.get(key, [None])[0] != version:
                self._open[key] = version, Once()
            _, once = self._open[key] = self._open.pop(key)
            for old in list(self._open)[:-SOURCES_KEPT]:
                del self._open[old]
        while True:
            try:
                return once.get(key, lambda: open_source(definition, files, lambda: self._memory))
            except MemoryFull:
                with self._lock:
                    if self._open.keys() <= {key}:
                        raise
                    self._open = {key: (version, once)}

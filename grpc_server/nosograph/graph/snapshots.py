"""Parts of a graph that the server keeps by the fingerprint of their content."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import orjson
import xxhash

from nosograph.once import Once

# The committed version and one open transaction's, or those of two databases.
VERSIONS_KEPT = 3
SNAPSHOTS_KEPT = 64


@dataclass(frozen=True)
class Selection:
    """The concepts of an ontology and the links that leave them. With no ontology, a census."""

    ontology: str = ""
    properties: tuple[str, ...] = ()
    link_types: tuple[str, ...] = ()
    link_properties: tuple[str, ...] = ()
    # In place of concepts, the chunks of the document collection that `ontology` names.
    of_chunks: bool = False

    @cached_property
    def key(self) -> str:
        return xxhash.xxh3_64_hexdigest(repr(self).encode())


class Snapshot:
    def __init__(self, fingerprint: str, content: bytes, uncommitted: bool = False) -> None:
        self.fingerprint = fingerprint
        # While true, nothing derived from the content may reach the disk.
        self.uncommitted = uncommitted
        self._content = content
        self._derived = Once()

    def content(self) -> Any:
        """As TakeSnapshot in call.proto describes it."""
        return orjson.loads(self._content)

    def derive[T](self, key: Hashable, build: Callable[[], T]) -> T:
        """A value that is built once and lives as long as the snapshot."""
        return self._derived.get(key, build)


class SnapshotStore:
    """Keeps the most recently used snapshots."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._snapshots: dict[tuple[str, str], Snapshot] = {}

    def __len__(self) -> int:
        return len(self._snapshots)

    def versions(self, selection: Selection) -> dict[str, Snapshot]:
        with self._lock:
            return {mark: each for (key, mark), each in self._snapshots.items() if key == selection.key}

    def keep(self, selection: Selection, snapshot: Snapshot) -> Snapshot:
        """The snapshot to use, which is the held one if another call was first."""
        key = (selection.key, snapshot.fingerprint)
        with self._lock:
            kept = self._snapshots[key] = self._snapshots.pop(key, snapshot)
            versions = [each for each in self._snapshots if each[0] == selection.key]
            for old in {*versions[:-VERSIONS_KEPT], *list(self._snapshots)[:-SNAPSHOTS_KEPT]}:
                del self._snapshots[old]
            return kept

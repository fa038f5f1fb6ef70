"""Values that are built from several snapshots."""

import threading
from collections.abc import Callable, Hashable, Sequence

from nosograph.graph.snapshots import VERSIONS_KEPT, Snapshot
from nosograph.once import Once

_lock = threading.Lock()


def derive_from[T](snapshots: Sequence[Snapshot], key: Hashable, build: Callable[[], T]) -> T:
    """Built once for these contents. The first snapshot holds the last few versions."""
    versions: dict[tuple[str, ...], Once] = snapshots[0].derive((derive_from, key), dict)
    fingerprints = tuple(each.fingerprint for each in snapshots)
    with _lock:
        once = versions[fingerprints] = versions.pop(fingerprints, Once())
        for old in list(versions)[:-VERSIONS_KEPT]:
            del versions[old]
    return once.get(key, build)

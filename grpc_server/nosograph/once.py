"""Costly values that concurrent calls share."""

import threading
from collections.abc import Callable, Hashable
from typing import Any

from nosograph import progress

_MISSING: Any = object()


class Once:
    """Builds each value once. Other callers wait, and one takes over if the builder is cancelled."""

    def __init__(self, kept: int | None = None) -> None:
        """With `kept`, only so many of the newest values stay."""
        self._kept = kept
        self._values: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def get[T](self, key: Hashable, build: Callable[[], T]) -> T:
        value: T = self._values.get(key, _MISSING)
        if value is _MISSING:
            lock = self._locks.setdefault(key, threading.Lock())
            while not lock.acquire(timeout=0.2):
                progress.check()
            try:
                value = self._values.get(key, _MISSING)
                if value is _MISSING:
                    value = self._values[key] = build()
                    for old in list(self._values)[: -self._kept] if self._kept else ():
                        self._values.pop(old, None)
            finally:
                lock.release()
        return value

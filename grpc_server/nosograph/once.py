"""Costly values that concurrent calls share."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from nosograph import progress

T = TypeVar("T")


class Once:
    """Builds each value once. Other callers wait, and one takes over if the builder is cancelled."""

    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def get(self, key: Hashable, build: Callable[[], T]) -> T:
        if key not in self._values:
            lock = self._locks.setdefault(key, threading.Lock())
            while not lock.acquire(timeout=0.2):
                progress.check()
            try:
                if key not in self._values:
                    self._values[key] = build()
            finally:
                lock.release()
        value: T = self._values[key]
        return value

"""Phrases as 64-bit numbers, so that all the windows of a text are looked up at once."""

from collections.abc import Sequence

import numpy as np
import xxhash

MASK = (1 << 64) - 1
_SIEVE_BITS = 20


def word_hash(word: str) -> int:
    return xxhash.xxh3_64_intdigest(word.encode())


class HashTable:
    def __init__(self, keys: Sequence[int]) -> None:
        unsorted = np.array(keys, dtype=np.uint64)
        self._order = np.argsort(unsorted)
        self._keys = unsorted[self._order]
        self._sieve = np.zeros(1 << _SIEVE_BITS, dtype=bool)
        self._sieve[_bucket(self._keys)] = True

    def find(self, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The positions in `wanted` of those that are keys, and their positions among the keys."""
        likely = np.flatnonzero(self._sieve[_bucket(wanted)])
        places = np.minimum(np.searchsorted(self._keys, wanted[likely]), len(self._keys) - 1)
        found = self._keys[places] == wanted[likely]
        return likely[found], self._order[places[found]]


def _bucket(keys: np.ndarray) -> np.ndarray:
    buckets: np.ndarray = (keys >> np.uint64(64 - _SIEVE_BITS)).view(np.int64)
    return buckets

"""Vectors of ontology text on disk, by encoder and text. Users' queries never come here."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import xxhash

from nosograph import progress
from nosograph.disk_cache import DiskCache
from nosograph.embedding.encoders import Encoder

TEXTS_PER_STEP = 4096
UNCOMMITTED_KEPT = 250_000


class EmbeddingCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # Vectors of text that may yet be rolled back.
        self._uncommitted: dict[tuple[str, bytes], bytes] = {}
        self.computed = 0

    def embed(
        self, encoder: Encoder, texts: Sequence[str], task: str, uncommitted: bool = False
    ) -> np.ndarray:
        """As `Encoder.embed`, computing only what is new. A cancelled call keeps what it finished."""
        keys = [xxhash.xxh3_128_digest(text.encode()) for text in texts]
        wanted = dict(zip(keys, texts, strict=True))
        disk = DiskCache(self._folder / f"{encoder.key}.sqlite")
        found: dict[bytes, bytes] = {}
        for batch in progress.batches(task, sorted(wanted), TEXTS_PER_STEP):
            found.update(disk.get(batch))
        # Texts of like length fill the encoder's batches.
        missing = sorted(wanted.keys() - found.keys(), key=lambda key: len(wanted[key]))
        for batch in progress.batches(task, missing, TEXTS_PER_STEP):
            fresh = self._compute(encoder, {key: wanted[key] for key in batch})
            found.update(fresh)
            if uncommitted:
                self._hold(encoder, fresh)
            else:
                disk.put(fresh)
        vectors = np.frombuffer(b"".join(map(found.__getitem__, keys)), dtype=np.float16)
        return vectors.reshape(len(texts), encoder.dimensions).astype(np.float32)

    def _compute(self, encoder: Encoder, texts: dict[bytes, str]) -> dict[bytes, bytes]:
        vectors = {key: held for key in texts if (held := self._uncommitted.pop((encoder.key, key), None))}
        new = [key for key in texts if key not in vectors]
        if new:
            computed = encoder.embed([texts[key] for key in new]).astype(np.float16)
            vectors.update(zip(new, map(bytes, computed), strict=True))
            self.computed += len(new)
        return vectors

    def _hold(self, encoder: Encoder, vectors: dict[bytes, bytes]) -> None:
        if len(self._uncommitted) > UNCOMMITTED_KEPT:
            self._uncommitted.clear()
        self._uncommitted.update({(encoder.key, key): vector for key, vector in vectors.items()})

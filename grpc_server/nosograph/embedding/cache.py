"""Vectors of ontology text on disk, by encoder and text. Users' queries never come here."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import xxhash

from nosograph import progress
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
        with closing(self._open(encoder)) as database:
            found: dict[bytes, bytes] = {}
            for batch in progress.batches(task, sorted(wanted), TEXTS_PER_STEP):
                marks = ",".join("?" * len(batch))
                found.update(
                    database.execute(f"SELECT key, vector FROM vectors WHERE key IN ({marks})", batch)
                )
            # Texts of like length fill the encoder's batches.
            missing = sorted(wanted.keys() - found.keys(), key=lambda key: len(wanted[key]))
            for batch in progress.batches(task, missing, TEXTS_PER_STEP):
                fresh = self._compute(encoder, {key: wanted[key] for key in batch})
                found.update(fresh)
                if uncommitted:
                    self._hold(encoder, fresh)
                else:
                    with database:
                        database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", fresh.items())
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

    def _open(self, encoder: Encoder) -> sqlite3.Connection:
        self._folder.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self._folder / f"{encoder.key}.sqlite", timeout=60)
        database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)")
        return database

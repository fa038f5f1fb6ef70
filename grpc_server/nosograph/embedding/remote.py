"""Vectors from an OpenAI-compatible server."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
import xxhash

from nosograph.embedding.encoders import unit_length
from nosograph.endpoint import Endpoint
from nosograph.settings import Settings

# The most that text-embeddings-inference takes by default.
TEXTS_PER_REQUEST = 32


class RemoteEncoder:
    """Asks nothing of the server until it is used, so that the model server starts without it."""

    def __init__(self, settings: Settings) -> None:
        self._model = settings.embedding_model
        self._endpoint = Endpoint(settings, "embedding")
        self.key = xxhash.xxh3_128_hexdigest(f"{self._endpoint.url} {self._model}".encode())

    @cached_property
    def dimensions(self) -> int:
        ((_, vectors),) = self._endpoint.post(
            "embeddings", [(self._body(["probe"]), partial(_vectors, 1, -1))]
        )
        return int(vectors.shape[1])

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        vectors = np.empty((len(texts), self.dimensions), dtype=np.float32)
        rows = [slice(start, start + TEXTS_PER_REQUEST) for start in range(0, len(texts), TEXTS_PER_REQUEST)]
        requests = ((self._body(texts[each]), partial(_vectors, *vectors[each].shape)) for each in rows)
        for index, batch in self._endpoint.post("embeddings", requests):
            vectors[rows[index]] = batch
        return unit_length(vectors)

    def _body(self, texts: Sequence[str]) -> dict[str, Any]:
        # The API forbids an empty text.
        return {"model": self._model, "input": [text or " " for text in texts], "encoding_format": "float"}


def _vectors(count: int, dimensions: int, reply: Any) -> np.ndarray:
    by_index = {row["index"]: row["embedding"] for row in reply["data"]}
    vectors = np.array([by_index[index] for index in range(count)], dtype=np.float32)
    if vectors.ndim != 2 or not vectors.size or not np.isfinite(vectors).all():
        raise ValueError
    return vectors.reshape(count, dimensions)

"""noso.embed"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nosograph import progress
from nosograph.context import Context

CHARACTERS_PER_STEP = 100_000


@dataclass(slots=True)
class Embedded:
    index: int
    embedding: np.ndarray


def embed(context: Context, texts: Sequence[str]) -> Iterator[Embedded]:
    encoder = context.resources.encoder()
    # Even an empty text costs something.
    steps = np.cumsum([len(text) + 10 for text in texts]) // CHARACTERS_PER_STEP
    start = 0
    for size in np.unique(steps, return_counts=True)[1].tolist():
        progress.report("Embedding", start, len(texts))
        for index, vector in enumerate(encoder.embed(texts[start : start + size]), start):
            yield Embedded(index, vector)
        start += size

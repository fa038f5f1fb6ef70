"""noso.embed"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nosograph import progress
from nosograph.context import Context


@dataclass(slots=True)
class Embedded:
    index: int
    embedding: np.ndarray


def embed(context: Context, texts: Sequence[str]) -> Iterator[Embedded]:
    encoder = context.resources.encoder()
    for start, batch in progress.text_batches("Embedding", texts):
        for index, vector in enumerate(encoder.embed(batch), start):
            yield Embedded(index, vector)

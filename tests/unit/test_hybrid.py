import random

import numpy as np
import pytest

from nosograph.embedding.encoders import unit_length
from nosograph.retrieval.hybrid import SPELLING_WEIGHT, HybridIndex
from nosograph.retrieval.trigrams import trigram_sets


@pytest.mark.parametrize("size", [1, 33, 3000])
def test_agrees_with_scoring_every_pair_in_floats(size):
    chance, noise = random.Random(0), np.random.default_rng(0)
    words = ["".join(chance.choices("abcdefghij", k=6)) for _ in range(500)] + ["common", "words"] * 200
    texts = [" ".join(chance.choices(words, k=4)) for _ in range(size)]
    vectors = unit_length(noise.normal(size=(size, 64))).astype(np.float32)
    picked = chance.choices(range(size), k=60)
    queries = [f"{texts[each]} common" for each in picked]
    query_vectors = unit_length(vectors[picked] + 0.1 * noise.normal(size=(60, 64))).astype(np.float32)

    sets = trigram_sets(texts + queries)
    sets = sets[:, np.unique(sets.indices)].toarray()
    spelling = unit_length(sets * (1 + np.log((1 + size) / (1 + sets[:size].sum(axis=0)))))
    expected = (1 - SPELLING_WEIGHT) * query_vectors @ vectors.T + SPELLING_WEIGHT * spelling[
        size:
    ] @ spelling[:size].T

    positions, scores = HybridIndex(texts, vectors).nearest(trigram_sets(queries), query_vectors, 10, "")
    assert scores == pytest.approx(np.take_along_axis(expected, positions, axis=1), abs=0.01)
    assert positions[np.arange(60), scores.argmax(axis=1)].tolist() == expected.argmax(axis=1).tolist()

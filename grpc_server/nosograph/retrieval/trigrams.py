"""Texts as sets of character trigrams, weighted by rarity."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
from scipy import sparse

BUCKET_BITS = 18
_ACCENTS = re.compile("[\u0300-\u036f]")
_NOT_A_WORD = re.compile(r"[\W_]+")


def plain(text: str) -> str:
    """Lower case words, without accents or punctuation."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return _NOT_A_WORD.sub(" ", text.casefold()).strip()


def trigram_sets(texts: Sequence[str]) -> sparse.csr_array:
    """[texts, buckets] with a 1 for each trigram within a word, its ends included."""
    padded = [f" {plain(text)} " for text in texts]
    codes = np.frombuffer("".join(padded).encode("utf-32-le"), dtype=np.uint32)
    rows = np.repeat(np.arange(len(texts), dtype=np.int32), [len(text) for text in padded])
    # A trigram across two words or two texts has a space in its middle.
    inside = codes[1:-1] != ord(" ")
    mixed = ((codes[:-2] * np.uint32(1031) + codes[1:-1]) * np.uint32(1031) + codes[2:]) * np.uint32(
        2654435761
    )
    buckets = (mixed[inside] >> np.uint32(32 - BUCKET_BITS)).astype(np.int32)
    ones = np.ones(len(buckets), dtype=np.float32)
    sets = sparse.csr_array((ones, (rows[1:-1][inside], buckets)), shape=(len(texts), 1 << BUCKET_BITS))
    sets.data[:] = 1
    return sets


def weighted(sets: sparse.csr_array, rarity: np.ndarray) -> sparse.csr_array:
    """TF-IDF rows of length 1."""
    values = rarity[sets.indices]
    rows = np.repeat(np.arange(sets.shape[0]), np.diff(sets.indptr))
    values /= np.sqrt(np.bincount(rows, values * values, sets.shape[0]))[rows]
    return sparse.csr_array((values, sets.indices, sets.indptr), shape=sets.shape)

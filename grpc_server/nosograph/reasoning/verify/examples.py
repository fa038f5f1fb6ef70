"""True and false triples to tune and score a reviewer on."""

from typing import NamedTuple

import numpy as np

MOST_WITHHELD = 1500
FEW_WITHHELD = 20
WITHHELD_SHARE = 0.05
DRAWS = 20


class Examples(NamedTuple):
    """Pairs: each true triple is followed by a false one with its head."""

    triples: np.ndarray

    @property
    def truths(self) -> np.ndarray:
        return np.tile([True, False], len(self.triples) // 2)

    def halves(self) -> tuple[Examples, Examples]:
        middle = len(self.triples) // 4 * 2
        return Examples(self.triples[:middle]), Examples(self.triples[middle:])


def withhold(triples: np.ndarray, relation: int, random: np.random.Generator) -> np.ndarray:
    """Rows of one relation. Each head keeps one, as the heads that a reviewer is asked about have."""
    rows = random.permutation(np.flatnonzero(triples[:, 1] == relation))
    spare = random.permutation(np.delete(rows, np.unique(triples[rows, 0], return_index=True)[1]))
    count = np.clip(int(WITHHELD_SHARE * len(rows)), FEW_WITHHELD, MOST_WITHHELD)
    return spare[: min(count, (len(spare) + 1) // 2)]


def with_negatives(true: np.ndarray, known: np.ndarray, random: np.random.Generator) -> Examples:
    """False tails come from the relation's own, so their type and frequency give nothing away."""
    false = true.copy()
    is_known = np.ones(len(true), dtype=bool)
    for relation in np.unique(true[:, 1]):
        heads, _, tails = known[known[:, 1] == relation].T
        stated = set(zip(heads.tolist(), tails.tolist(), strict=True))
        for _ in range(DRAWS):
            rows = np.flatnonzero(is_known & (true[:, 1] == relation))
            false[rows, 2] = random.choice(tails, len(rows))
            is_known[rows] = [(head, tail) in stated for head, _, tail in false[rows].tolist()]
    return Examples(np.stack([true, false], axis=1)[~is_known].reshape(-1, 3))

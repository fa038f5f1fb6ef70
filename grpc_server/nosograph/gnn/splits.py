"""Which examples a model learns from, stops by and is scored on."""

import numpy as np

# In this order, so that a link with two marks takes the more guarded one.
UNUSED, TRAIN, VAL, TEST = -1, 0, 1, 2
PARTS = {"train": TRAIN, "val": VAL, "test": TEST}
_SPELLINGS = {**PARTS, "training": TRAIN, "valid": VAL, "validation": VAL, "dev": VAL}


def part_named(value: object) -> int | None:
    return _SPELLINGS.get(str(value).strip().lower())


def hold_out(
    parts: np.ndarray, part: int, share: float, groups: np.ndarray, random: np.random.Generator
) -> None:
    """Moves a share of each group's training examples to `part`. A group keeps one at least."""
    training = random.permutation(np.flatnonzero(parts == TRAIN))
    for group in np.unique(groups[training]):
        members = training[groups[training] == group]
        parts[members[: min(len(members) - 1, max(1, round(share * len(members))))]] = part


def complete(
    parts: np.ndarray,
    given: bool,
    shares: tuple[float, float],
    random: np.random.Generator,
    groups: np.ndarray | None = None,
) -> None:
    """Draws what the user's split lacks: validation examples, and test ones too if there is no split."""
    groups = np.zeros(len(parts), dtype=int) if groups is None else groups
    validation, test = shares
    if not given:
        hold_out(parts, TEST, test, groups, random)
    if not (parts == VAL).any():
        hold_out(parts, VAL, validation / (1 if given else 1 - test), groups, random)


def sizes(parts: np.ndarray) -> dict[str, int]:
    return {name: int((parts == part).sum()) for name, part in PARTS.items()}

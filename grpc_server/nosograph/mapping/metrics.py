"""Scores of a ranking against known answers."""

from collections.abc import Sequence

import numpy as np

CALIBRATION_BINS = 10


def share(part: float, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None


def calibration_error(confidences: Sequence[float], right: Sequence[bool]) -> float | None:
    """The gap between mean confidence and accuracy in bins of equal width, weighted by their size."""
    stated = np.array(confidences, dtype=float)
    bins = np.minimum((stated * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    gaps = np.bincount(bins, stated - np.array(right, dtype=float))
    return share(float(np.abs(gaps).sum()), len(stated))

"""Scores with 95% intervals, and their worth in Elo."""

from collections.abc import Sequence
from math import log10, sqrt
from typing import NamedTuple

import numpy as np

Z = 1.959964


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def as_dict(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def mean_with_interval(scores: Sequence[float]) -> Estimate:
    """The mean of independent scores between 0 and 1, by Agresti and Coull's method.

    It adds z^2 / 2 imagined scores of 0 and as many of 1, so that a clean sweep still has an interval.
    """
    observed = np.array(scores, np.float64)
    count = len(observed) + Z**2
    centre = (observed.sum() + Z**2 / 2) / count
    variance = ((observed**2).sum() + Z**2 / 2) / count - centre**2
    margin = Z * sqrt(variance / count)
    return Estimate(float(observed.mean()), float(max(0.0, centre - margin)), float(min(1.0, centre + margin)))


def elo_difference(score: float, games: int) -> float:
    """400 log10(score / (1 - score)). A score of 0 or 1 counts as a quarter of a point off, to stay finite."""
    margin = 0.25 / games
    score = min(max(score, margin), 1 - margin)
    return 400 * log10(score / (1 - score))

"""Scores with 95% intervals, and their worth in Elo."""

from collections.abc import Collection, Sequence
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


def mean_with_interval(scores: Sequence[float], independent: float | None = None) -> Estimate:
    """The mean of scores between 0 and 1, with its interval by Agresti and Coull's method.

    The method adds z^2 / 2 scores of 0 and as many of 1, so that a clean sweep still has an interval.
    If some scores are copies of others, `independent` is the number of independent scores that they are worth.
    """
    observed = np.array(scores, np.float64)
    size = independent or len(observed)
    count = size + Z**2
    centre = (size * observed.mean() + Z**2 / 2) / count
    variance = (size * (observed**2).mean() + Z**2 / 2) / count - centre**2
    margin = Z * sqrt(variance / count)
    return Estimate(float(observed.mean()), float(max(0.0, centre - margin)), float(min(1.0, centre + margin)))


def effective_sample_size(copies: Collection[int]) -> float:
    """How many independent samples these are worth, by Kish's formula. `copies` counts each distinct sample."""
    return sum(copies) ** 2 / sum(count**2 for count in copies)


def elo_difference(score: float, games: int) -> float:
    """400 log10(score / (1 - score)). A score of 0 or 1 counts as a quarter of a point off, to stay finite."""
    margin = 0.25 / games
    score = min(max(score, margin), 1 - margin)
    return 400 * log10(score / (1 - score))

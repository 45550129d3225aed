"""Means with 95% confidence intervals: `Estimate` for many scores, and `Mean` for a few samples, such as seeds."""

from collections.abc import Collection, Sequence
from math import sqrt
from statistics import fmean, variance
from typing import NamedTuple, Self

import numpy as np

SIGNIFICANCE = 0.05
Z_95 = 1.959964
"""95% of a normal distribution lies within this many standard deviations of its mean."""


class Estimate(NamedTuple):
    """A value and the two ends of its 95% interval."""

    value: float
    low: float
    high: float

    def as_dict(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def mean_with_interval(scores: Sequence[float], independent: float | None = None) -> Estimate:
    """Return the mean of scores between 0 and 1, with its interval by Agresti and Coull's method.

    The method adds z^2 / 2 scores of 0 and as many of 1, so that scores that are all equal still have an interval.
    If some scores are copies of others, `independent` is the number of independent scores that they are worth.
    """
    observed = np.array(scores, np.float64)
    size = independent or len(observed)
    count = size + Z_95**2
    centre = (size * observed.mean() + Z_95**2 / 2) / count
    mean_square = (size * (observed**2).mean() + Z_95**2 / 2) / count
    margin = Z_95 * sqrt((mean_square - centre**2) / count)
    return Estimate(float(observed.mean()), float(max(0.0, centre - margin)), float(min(1.0, centre + margin)))


def effective_sample_size(copies: Collection[int]) -> float:
    """Return how many independent samples these are worth, by Kish's formula. `copies` counts each distinct sample."""
    return sum(copies) ** 2 / sum(count**2 for count in copies)


class Mean(NamedTuple):
    """A sample mean, whose interval comes from Student's t distribution."""

    value: float
    variance: float
    """The variance of the mean itself, not of one sample."""
    freedom: float
    """Degrees of freedom. A single sample has none, and so no interval."""

    @classmethod
    def of(cls, samples: Sequence[float], least_variance: float) -> Self:
        """Return the samples' mean. A few may agree by chance, so each is taken to vary by `least_variance` or more."""
        observed = variance(samples) if len(samples) > 1 else 0.0
        return cls(fmean(samples), max(observed, least_variance) / len(samples), len(samples) - 1)

    @classmethod
    def of_scores(cls, scores: Sequence[float], games_each: int) -> Self:
        """Return the mean of match scores, each taken to vary at least as much as the luck of its games makes it."""
        share = (sum(scores) * games_each + 2) / (len(scores) * games_each + 4)  # never quite 0 or 1
        return cls.of(scores, share * (1 - share) / games_each)

    def minus(self, other: Self) -> Self:
        """Return the difference of two independent means, with Welch's degrees of freedom."""
        total = self.variance + other.variance
        freedom: float = 0
        if self.freedom and other.freedom:
            freedom = total**2 / sum(mean.variance**2 / mean.freedom for mean in (self, other))
        return type(self)(self.value - other.value, total, freedom)

    def as_dict(self, name: str, comparisons: int = 1) -> dict[str, float | None]:
        """Return the mean and its 95% interval, widened by Bonferroni's rule so that all `comparisons` hold at once."""
        from scipy.special import stdtrit  # it is slow to import, and a match does not need it

        if not self.freedom:
            return {name: self.value, f"{name}_low": None, f"{name}_high": None}
        margin = float(stdtrit(self.freedom, 1 - SIGNIFICANCE / (2 * comparisons))) * sqrt(self.variance)
        return {**Estimate(self.value, self.value - margin, self.value + margin).as_dict(name)}

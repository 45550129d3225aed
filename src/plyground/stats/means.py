"""Means over a few seeds or many games, and the differences between them, by Student's and Welch's t."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, variance
from typing import NamedTuple, Self

from scipy.special import stdtrit

ERROR_RATE = 0.05


class Mean(NamedTuple):
    value: float
    variance: float
    """Of the mean itself."""
    freedom: float
    """Degrees of freedom. A single sample has none, and so no interval."""

    @classmethod
    def of(cls, samples: Sequence[float], least_variance: float) -> Self:
        """A few samples may agree by chance, so each is taken to vary at least as much as its own games make it."""
        observed = variance(samples) if len(samples) > 1 else 0.0
        return cls(fmean(samples), max(observed, least_variance) / len(samples), len(samples) - 1)

    @classmethod
    def of_scores(cls, scores: Sequence[float], games_each: int) -> Self:
        share = (sum(scores) * games_each + 2) / (len(scores) * games_each + 4)  # kept off 0 and 1
        return cls.of(scores, share * (1 - share) / games_each)

    def minus(self, other: Self) -> Self:
        total = self.variance + other.variance
        both = self.freedom and other.freedom
        freedom = total**2 / sum(mean.variance**2 / mean.freedom for mean in (self, other)) if both else 0
        return type(self)(self.value - other.value, total, freedom)

    def as_dict(self, name: str, comparisons: int = 1) -> dict[str, float | None]:
        """With a 95% interval, widened by Bonferroni's rule so that all of `comparisons` hold at once."""
        if not self.freedom:
            return {name: self.value, f"{name}_low": None, f"{name}_high": None}
        margin = float(stdtrit(self.freedom, 1 - ERROR_RATE / (2 * comparisons))) * sqrt(self.variance)
        return {name: self.value, f"{name}_low": self.value - margin, f"{name}_high": self.value + margin}

"""Stopping a match once its answer is clear: Wald's sequential probability ratio test, on pairs of games."""

from collections.abc import Sequence
from math import log
from typing import Literal, NamedTuple

import numpy as np

ERROR_RATE = 0.05
"""How often each of the two wrong verdicts is allowed."""
BOUND = log((1 - ERROR_RATE) / ERROR_RATE)
IMAGINED_PAIRS = (0.0, 1.0)
"""They count towards the variance alone, so that a few equal pairs cannot look like certainty."""

Verdict = Literal["stronger", "not stronger", "undecided"]


class SequentialTest(NamedTuple):
    """Is A stronger by `elo1`, or only by `elo0`?"""

    elo0: float = 0.0
    elo1: float = 30.0

    def log_likelihood_ratio(self, pair_scores: Sequence[float], independent: float | None = None) -> float:
        """Of elo1 to elo0, taking the mean score to be normal, with the variance that the pairs show.

        If some pairs are copies of others, `independent` is the number of independent pairs that they are worth.
        """
        if not pair_scores:
            return 0.0
        score0, score1 = (1 / (1 + 10 ** (-elo / 400)) for elo in self)
        size = independent or len(pair_scores)
        weights = [size / len(pair_scores)] * len(pair_scores) + [1.0] * len(IMAGINED_PAIRS)
        variance = np.cov([*pair_scores, *IMAGINED_PAIRS], aweights=weights, ddof=0)
        return float(size * (score1 - score0) * (np.mean(pair_scores) - (score0 + score1) / 2) / variance)

    def verdict(self, pair_scores: Sequence[float], independent: float | None = None) -> Verdict:
        ratio = self.log_likelihood_ratio(pair_scores, independent)
        return "stronger" if ratio >= BOUND else "not stronger" if ratio <= -BOUND else "undecided"

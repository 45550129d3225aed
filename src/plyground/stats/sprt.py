"""Wald's sequential probability ratio test (SPRT) on pairs of games, which stops a match once its answer is clear."""

from collections.abc import Sequence
from math import log
from typing import Literal, NamedTuple

import numpy as np

ERROR_RATE = 0.05
"""How often each of the two wrong verdicts is allowed: the test's alpha and beta."""
LLR_BOUND = log((1 - ERROR_RATE) / ERROR_RATE)
PRIOR_PAIR_SCORES = (0.0, 1.0)
"""They are added for the variance alone, so that a few equal pairs cannot look like certainty."""

Verdict = Literal["stronger", "not stronger", "undecided"]


class SequentialTest(NamedTuple):
    """Tests whether A is stronger than B by `elo1`, or only by `elo0`."""

    elo0: float = 0.0
    elo1: float = 30.0

    def log_likelihood_ratio(self, pair_scores: Sequence[float], independent: float | None = None) -> float:
        """Return the log likelihood ratio of elo1 to elo0, taking the mean score as normal with the pairs' variance.

        If some pairs are copies of others, `independent` is the number of independent pairs that they are worth.
        """
        if not pair_scores:
            return 0.0
        score0, score1 = (1 / (1 + 10 ** (-elo / 400)) for elo in (self.elo0, self.elo1))
        size = independent or len(pair_scores)
        weights = [size / len(pair_scores)] * len(pair_scores) + [1.0] * len(PRIOR_PAIR_SCORES)
        variance = np.cov([*pair_scores, *PRIOR_PAIR_SCORES], aweights=weights, ddof=0)
        return float(size * (score1 - score0) * (np.mean(pair_scores) - (score0 + score1) / 2) / variance)

    def verdict(self, pair_scores: Sequence[float], independent: float | None = None) -> Verdict:
        ratio = self.log_likelihood_ratio(pair_scores, independent)
        if ratio >= LLR_BOUND:
            return "stronger"
        return "not stronger" if ratio <= -LLR_BOUND else "undecided"

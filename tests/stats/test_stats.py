"""Intervals and ratings, against known values and simulated matches."""

import numpy as np
import pytest
from scipy import optimize

from plyground.stats.elo import Pairing, fit_ratings
from plyground.stats.intervals import mean_with_interval


def test_the_interval_is_agresti_and_coulls():
    assert mean_with_interval([1] * 15 + [0] * 35) == pytest.approx((0.3, 0.1902, 0.4383), abs=1e-3)


def test_ratings_maximise_the_likelihood_and_cover_the_truth():
    rng, truth = np.random.default_rng(0), np.array([0, 150, 400])
    pairs, covered = [(0, 1), (1, 2), (0, 2)], []

    def expected(elo, a, b):
        return 1 / (1 + 10 ** ((elo[b] - elo[a]) / 400))

    for _ in range(300):
        scores = [rng.binomial(400, expected(truth, a, b)) / 400 for a, b in pairs]
        ratings = fit_ratings(
            [Pairing(str(a), str(b), 400, score) for (a, b), score in zip(pairs, scores, strict=True)], "0"
        )
        covered.append(ratings["2"].low <= 400 <= ratings["2"].high)
    assert 0.92 <= np.mean(covered) <= 0.98

    def surprise(elo):
        chances = np.array([expected([0, *elo], a, b) for a, b in pairs])
        return -(scores * np.log(chances) + (1 - np.array(scores)) * np.log(1 - chances)).sum()

    best = optimize.minimize(surprise, [0, 0], method="Powell").x
    assert [ratings["1"].value, ratings["2"].value] == pytest.approx(best, abs=2)

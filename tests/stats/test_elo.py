"""Fitting a rating against opponents whose ratings are known."""

import numpy as np

from plyground.stats.elo import Pairing, fit_against_known


def test_the_fit_finds_a_planted_rating_as_often_as_its_interval_says():
    rng, known, hits = np.random.default_rng(0), {"a": 1500, "b": 1700, "c": 2000}, 0
    for _ in range(400):
        scores = {name: rng.binomial(40, 1 / (1 + 10 ** ((elo - 1780) / 400))) / 40 for name, elo in known.items()}
        _, low, high = fit_against_known([Pairing("us", name, 40, scores[name]) for name in known], known)["us"]
        hits += low < 1780 < high
    assert 368 < hits < 394

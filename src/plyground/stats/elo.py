"""Elo ratings: the difference that one score implies, and a Bradley-Terry fit to many matches at once."""

from collections.abc import Mapping, Sequence
from math import log, log10
from typing import NamedTuple

import numpy as np

from plyground.stats.intervals import Z_95, Estimate

ELO_PER_LOGIT = 400 / log(10)
PRIOR_DRAWS = 0.5
"""Drawn games that are added to each pairing, so that a player who won every game has a finite rating."""


def elo_difference(score: float, games: int) -> float:
    """Return 400 log10(score / (1 - score)). A score of 0 or 1 is moved by a quarter of a point, to stay finite."""
    margin = 0.25 / games
    score = min(max(score, margin), 1 - margin)
    return 400 * log10(score / (1 - score))


class Pairing(NamedTuple):
    """The result of a match between the players named `a` and `b`."""

    a: str
    b: str
    games: float
    """Fewer than were played, if some repeated others."""
    score: float
    """A's share of the points."""


def fit_ratings(pairings: Sequence[Pairing], anchor: str | None) -> dict[str, Estimate]:
    """Return the most likely ratings, given that A scores 1 / (1 + 10^((B - A) / 400)) against B.

    The anchor's rating is 0. Without an anchor, the mean rating is. The intervals come from the likelihood's
    curvature. They treat a draw as a coin toss, which makes them wide rather than narrow.
    """
    names, design, points, games = _regression_data(pairings)
    to_ratings = np.delete(np.eye(len(names)), names.index(anchor or names[0]), axis=1)  # one strength is fixed
    strengths, covariance = fit_logistic(design @ to_ratings, points, games)
    to_ratings = ELO_PER_LOGIT * (to_ratings if anchor else to_ratings - to_ratings.mean(axis=0))
    return _estimates(names, to_ratings @ strengths, to_ratings @ covariance @ to_ratings.T)


def fit_against_known(pairings: Sequence[Pairing], known: Mapping[str, float]) -> dict[str, Estimate]:
    """Return the other players' ratings, taking the `known` ones as exact."""
    names, design, points, games = _regression_data(pairings)
    middle = float(np.mean(list(known.values())))
    unknown = [name for name in names if name not in known]
    offsets = design @ [(known.get(name, middle) - middle) / ELO_PER_LOGIT for name in names]
    strengths, covariance = fit_logistic(design[:, [names.index(name) for name in unknown]], points, games, offsets)
    return _estimates(unknown, middle + ELO_PER_LOGIT * strengths, ELO_PER_LOGIT**2 * covariance)


def fit_logistic(
    design: np.ndarray, points: np.ndarray, games: np.ndarray, offsets: np.ndarray | float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """Fit points ~ Binomial(games, sigmoid(design @ w + offsets)) by Newton's method. Return w and its covariance."""
    weights = np.zeros(design.shape[1])
    for _ in range(100):
        expected = 1 / (1 + np.exp(-design @ weights - offsets))
        covariance = np.linalg.inv(design.T @ (design * (games * expected * (1 - expected))[:, None]))
        step = covariance @ design.T @ (points - games * expected)
        weights += step / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 1e-8:
            break
    return weights, covariance


def _regression_data(pairings: Sequence[Pairing]) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
    """Return the names, a (pairings, names) matrix with 1 for A and -1 for B, and each pairing's points and games."""
    names = list(dict.fromkeys(name for pairing in pairings for name in (pairing.a, pairing.b)))
    design = np.array([[(name == pairing.a) - (name == pairing.b) for name in names] for pairing in pairings], float)
    games = np.array([pairing.games for pairing in pairings]) + PRIOR_DRAWS
    points = np.array([pairing.games * pairing.score for pairing in pairings]) + PRIOR_DRAWS / 2
    return names, design, points, games


def _estimates(names: list[str], ratings: np.ndarray, covariance: np.ndarray) -> dict[str, Estimate]:
    margins = Z_95 * np.sqrt(covariance.diagonal())
    fitted = zip(names, ratings.tolist(), margins.tolist(), strict=True)
    return {name: Estimate(elo, elo - margin, elo + margin) for name, elo, margin in fitted}

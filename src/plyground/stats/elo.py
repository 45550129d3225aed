"""Elo ratings from many matches at once, by the Bradley-Terry model."""

from collections.abc import Mapping, Sequence
from math import log
from typing import NamedTuple

import numpy as np

from plyground.stats.intervals import Estimate, Z

ELO_PER_LOGIT = 400 / log(10)
IMAGINED_GAMES = 0.5
"""Each pairing gets this much of a drawn game, so that a clean sweep has a finite rating."""


class Pairing(NamedTuple):
    a: str
    b: str
    games: float
    """Fewer than were played, if some repeated others."""
    score: float
    """A's share of the points."""


def fit_ratings(pairings: Sequence[Pairing], anchor: str | None) -> dict[str, Estimate]:
    """The most likely ratings given that A scores 1 / (1 + 10^((B - A) / 400)), with the anchor at 0.

    Without an anchor, the mean rating is 0. The intervals come from the likelihood's curvature. They treat a draw
    as a toss-up, which makes them wide rather than narrow.
    """
    names, design, points, games = _evidence(pairings)
    to_ratings = np.delete(np.eye(len(names)), names.index(anchor or names[0]), axis=1)  # one strength is fixed
    strengths, covariance = fit_logistic(design @ to_ratings, points, games)
    to_ratings = ELO_PER_LOGIT * (to_ratings if anchor else to_ratings - to_ratings.mean(axis=0))
    return _estimates(names, to_ratings @ strengths, to_ratings @ covariance @ to_ratings.T)


def fit_against_known(pairings: Sequence[Pairing], known: Mapping[str, float]) -> dict[str, Estimate]:
    """The other players' ratings, taking the `known` ones as exact."""
    names, design, points, games = _evidence(pairings)
    middle, free = float(np.mean(list(known.values()))), [name for name in names if name not in known]
    offsets = design @ [(known.get(name, middle) - middle) / ELO_PER_LOGIT for name in names]
    strengths, covariance = fit_logistic(design[:, [names.index(name) for name in free]], points, games, offsets)
    return _estimates(free, middle + ELO_PER_LOGIT * strengths, ELO_PER_LOGIT**2 * covariance)


def _evidence(pairings: Sequence[Pairing]) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
    names = list(dict.fromkeys(name for pairing in pairings for name in pairing[:2]))
    design = np.array([[(name == pairing.a) - (name == pairing.b) for name in names] for pairing in pairings], float)
    games = np.array([pairing.games for pairing in pairings]) + IMAGINED_GAMES
    points = np.array([pairing.games * pairing.score for pairing in pairings]) + IMAGINED_GAMES / 2
    return names, design, points, games


def _estimates(names: list[str], ratings: np.ndarray, covariance: np.ndarray) -> dict[str, Estimate]:
    margins = Z * np.sqrt(covariance.diagonal())
    fitted = zip(names, ratings.tolist(), margins.tolist(), strict=True)
    return {name: Estimate(elo, elo - m, elo + m) for name, elo, m in fitted}


def fit_logistic(
    design: np.ndarray, points: np.ndarray, games: np.ndarray, offsets: np.ndarray | float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """Newton's method for points ~ Binomial(games, sigmoid(design @ w + offsets)). Return w and its covariance."""
    weights = np.zeros(design.shape[1])
    for _ in range(100):
        expected = 1 / (1 + np.exp(-design @ weights - offsets))
        covariance = np.linalg.inv(design.T @ (design * (games * expected * (1 - expected))[:, None]))
        step = covariance @ design.T @ (points - games * expected)
        weights += step / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 1e-8:
            break
    return weights, covariance

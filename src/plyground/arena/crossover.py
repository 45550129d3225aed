"""How many simulations does a network need to match an opponent?

The network climbs a ladder that doubles its simulations until it is clearly ahead. A logistic curve of score
against log2(simulations) is fitted to the top rungs, and read off at 50%.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from plyground.arena.match import MatchResult
from plyground.stats.elo import IMAGINED_GAMES, fit_logistic

BARE_NETWORK = 1
"""The first rung. One simulation always picks the highest prior, so it is the network alone."""
FITTED_RUNGS = 5
RESAMPLES = 1000


@dataclass(frozen=True)
class Crossover:
    verdict: Literal["bare network", "fitted", "not reached"]
    simulations: float | None
    low: float | None
    high: float | None
    """None where the interval runs past the top of the ladder."""
    curve: tuple[float, float] | None = None
    """Intercept and slope of logit(score) against log2(simulations)."""


def climb(play: Callable[[int], MatchResult], max_simulations: int) -> dict[int, MatchResult]:
    """Play 1, 2, 4, ... simulations, and stop after the first rung whose whole interval is above 50%."""
    ladder = {}
    simulations = BARE_NETWORK
    while simulations <= max_simulations:
        ladder[simulations] = play(simulations)
        if ladder[simulations].interval.low > 0.5:
            break
        simulations *= 2
    return ladder


def fit_crossover(ladder: Mapping[int, MatchResult], rng: np.random.Generator) -> Crossover:
    """The interval comes from refitting to pairs of games drawn again, with replacement, from each rung."""
    if ladder[BARE_NETWORK].interval.low > 0.5:
        return Crossover("bare network", BARE_NETWORK, BARE_NETWORK, BARE_NETWORK)
    if len(ladder) == 1:  # no curve can be fitted to one point
        if ladder[BARE_NETWORK].score < 0.5:
            return Crossover("not reached", None, None, None)
        return Crossover("fitted", BARE_NETWORK, BARE_NETWORK, None)
    rungs = sorted(ladder)[-FITTED_RUNGS:]
    pairs = [np.array(ladder[rung].pair_scores) for rung in rungs]
    sizes = [round(ladder[rung].independent_pairs) for rung in rungs]
    curve = _fit_curve(rungs, pairs)
    refits = [_fit_curve(rungs, list(map(rng.choice, pairs, sizes))) for _ in range(RESAMPLES)]
    crossings = np.sort([_crossing(refit, rungs[-1]) for refit in refits])
    middle, low, high = (
        None if crossing > rungs[-1] else float(crossing)
        for crossing in (_crossing(curve, rungs[-1]), *crossings[[RESAMPLES // 40, -1 - RESAMPLES // 40]])
    )
    return Crossover("not reached" if middle is None else "fitted", middle, low, high, curve)


def _fit_curve(rungs: list[int], pairs: list[np.ndarray]) -> tuple[float, float]:
    design = np.column_stack([np.ones(len(rungs)), np.log2(rungs)])
    points = np.array([scores.sum() for scores in pairs]) + IMAGINED_GAMES / 2
    (intercept, slope), _ = fit_logistic(design, points, np.array([len(scores) for scores in pairs]) + IMAGINED_GAMES)
    return float(intercept), float(slope)


def _crossing(curve: tuple[float, float], top: int) -> float:
    """The fewest simulations, from 1 up, at which the curve reaches 50%; infinite if not by the top rung."""
    intercept, slope = curve
    if intercept >= 0:
        return BARE_NETWORK
    return 2 ** (-intercept / slope) if intercept + slope * np.log2(top) >= 0 else np.inf

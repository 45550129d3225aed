"""Ladders of ever longer searches: the next opponent for a model, and the crossover.

The crossover is the number of simulations that a network needs to match an opponent. The network doubles its
simulations until it is clearly ahead. A logistic curve of score against log2(simulations) is then fitted to the top
rungs, and read off at 50%.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from plyground.arena.match import MatchResult
from plyground.players.kinds import parse_spec, with_keys
from plyground.stats.elo import PRIOR_DRAWS, fit_logistic

OUTGROWN_SCORE = 0.9
"""Above this score a match says little, since a much stronger player could not score much more."""
BARE_NETWORK = 1
"""The first rung. One simulation always picks the highest prior, so it is the network alone."""
FITTED_RUNGS = 5
RESAMPLES = 1000


def stronger_opponent(text: str) -> str | None:
    """Return the text of the same kind of player with a longer search, or None if its search cannot be longer."""
    spec = parse_spec(text)
    stronger = spec.next_rung or with_keys(text, spec.longer_search())
    return None if parse_spec(stronger) == spec else stronger


@dataclass(frozen=True)
class Crossover:
    """The simulations at which the network scores 50%, with a 95% interval. None is beyond the top of the ladder."""

    verdict: Literal["bare network", "fitted", "not reached"]
    simulations: float | None
    low: float | None
    high: float | None
    curve: tuple[float, float] | None = None
    """The intercept and slope of logit(score) against log2(simulations)."""


def climb(play: Callable[[int], MatchResult], max_simulations: int) -> dict[int, MatchResult]:
    """Return the results at 1, 2, 4, ... simulations, up to the first whose whole interval is above 50%."""
    ladder = {}
    simulations = BARE_NETWORK
    while simulations <= max_simulations:
        ladder[simulations] = play(simulations)
        if ladder[simulations].interval.low > 0.5:
            break
        simulations *= 2
    return ladder


def fit_crossover(ladder: Mapping[int, MatchResult], rng: np.random.Generator) -> Crossover:
    """Return the crossover of what `climb` gave. Its interval comes from a bootstrap of each rung's pairs of games."""
    if ladder[BARE_NETWORK].interval.low > 0.5:
        return Crossover("bare network", BARE_NETWORK, BARE_NETWORK, BARE_NETWORK)
    if len(ladder) == 1:  # no curve can be fitted to one point
        if ladder[BARE_NETWORK].score < 0.5:
            return Crossover("not reached", None, None, None)
        return Crossover("fitted", BARE_NETWORK, BARE_NETWORK, None)
    rungs = sorted(ladder)[-FITTED_RUNGS:]
    top = rungs[-1]
    pairs = [np.array(ladder[rung].pair_scores) for rung in rungs]
    sizes = [round(ladder[rung].independent_pairs) for rung in rungs]
    curve = _fit_curve(rungs, pairs)
    refits = [_fit_curve(rungs, list(map(rng.choice, pairs, sizes))) for _ in range(RESAMPLES)]
    crossings = sorted(_crossing(refit, top) for refit in refits)
    tail = RESAMPLES // 40  # 2.5% at each end
    found = (_crossing(curve, top), crossings[tail], crossings[-1 - tail])
    middle, low, high = (None if crossing > top else float(crossing) for crossing in found)
    return Crossover("not reached" if middle is None else "fitted", middle, low, high, curve)


def _fit_curve(rungs: list[int], pairs: list[np.ndarray]) -> tuple[float, float]:
    design = np.column_stack([np.ones(len(rungs)), np.log2(rungs)])
    points = np.array([scores.sum() for scores in pairs]) + PRIOR_DRAWS / 2
    (intercept, slope), _ = fit_logistic(design, points, np.array([len(scores) for scores in pairs]) + PRIOR_DRAWS)
    return float(intercept), float(slope)


def _crossing(curve: tuple[float, float], top: int) -> float:
    """Return the fewest simulations, from 1 up, at which the curve reaches 50%; infinity if not by the top rung."""
    intercept, slope = curve
    if intercept >= 0:
        return BARE_NETWORK
    return 2 ** (-intercept / slope) if intercept + slope * np.log2(top) >= 0 else np.inf

"""Stronger opponents, and the crossover."""

import numpy as np
import pytest
from scipy import special

from plyground.arena.ladder import climb, fit_crossover, stronger_opponent
from plyground.arena.match import MatchResult, PlayedGame


def simulated_match(rng, chance, games):
    return MatchResult(
        tuple(PlayedGame((number,), number % 2, float(rng.random() < chance)) for number in range(games))
    )


@pytest.mark.parametrize(
    ("opponent", "stronger"),
    [
        ("rollout:sims=10000", "rollout:sims=40000"),
        ("rollout", "rollout:sims=4000"),
        ("minimax:Depth=2,selective=off", "minimax:selective=off,depth=4"),
        ("mcts:model=a,b,seconds=0.5", "mcts:model=a,b,seconds=2.0"),
        ("random", "rollout:sims=100"),
        ("rollout:sims=1000000", None),
        ("policy", None),
    ],
)
def test_the_next_rung_searches_longer(opponent, stronger):
    assert stronger_opponent(opponent) == stronger


@pytest.mark.slow
def test_the_crossover_finds_a_planted_curve(monkeypatch):
    monkeypatch.setattr("plyground.arena.ladder.RESAMPLES", 400)
    rng = np.random.default_rng(0)
    fits = [
        fit_crossover(climb(lambda n: simulated_match(rng, special.expit(0.5 * np.log2(n / 24)), 200), 512), rng)
        for _ in range(80)
    ]
    assert np.median([fit.simulations for fit in fits]) == pytest.approx(24, rel=0.1)
    assert np.mean([fit.low <= 24 <= (fit.high or np.inf) for fit in fits]) >= 0.9


@pytest.mark.parametrize(
    ("chance", "verdict", "rungs"), [(0.8, "bare network", 1), (0.1, "not reached", 5), (0, "not reached", 5)]
)
def test_the_crossover_says_when_there_is_none(chance, verdict, rungs):
    rng = np.random.default_rng(0)
    ladder = climb(lambda _: simulated_match(rng, chance, 100), 16)
    assert (fit_crossover(ladder, rng).verdict, len(ladder)) == (verdict, rungs)


@pytest.mark.parametrize(("chance", "expected"), [(0.3, ("not reached", None)), (0.53, ("fitted", 1))])
def test_a_crossover_of_one_rung(chance, expected):
    games = tuple(PlayedGame((number,), number % 2, float(number < 100 * chance)) for number in range(100))
    crossover = fit_crossover({1: MatchResult(games)}, np.random.default_rng(0))
    assert (crossover.verdict, crossover.simulations, crossover.high) == (*expected, None)

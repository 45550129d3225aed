"""Matches, their intervals and the sequential test."""

import numpy as np
import pytest

import plyground
from plyground.arena.match import MatchResult, PlayedGame
from plyground.stats.sprt import SequentialTest


def simulated_match(rng, chance, games):
    return MatchResult(
        tuple(PlayedGame((number,), number % 2, float(rng.random() < chance)) for number in range(games))
    )


@pytest.mark.slow
def test_each_opening_is_played_with_both_colours(connect4):
    result = plyground.match(connect4, "minimax:depth=2", "random", 41, seed=3)
    openings = [game.moves[:4] for game in result.played]
    assert openings[0:40:2] == openings[1::2]
    assert len(set(openings)) == 21
    assert result.wins + result.draws + result.losses == 41
    for game in result.played:
        end = connect4.position("".join(str(move + 1) for move in game.moves))
        assert end.verdict() == {1: f"{'XO'[game.side]} wins", 0: f"{'OX'[game.side]} wins", 0.5: "Drawn"}[game.score]
    assert plyground.match(connect4, "minimax:depth=2", "random", 41, seed=3, workers=2) == result


def test_repeated_games_do_not_narrow_the_interval(connect4):
    few, many = (plyground.match(connect4, "policy", "policy", games, opening_plies=0) for games in (2, 100))
    assert (many.distinct_games, many.interval) == (1, few.interval)


def test_a_clean_sweep_has_a_finite_bound():
    sweep = simulated_match(np.random.default_rng(0), 1, 100)
    assert 0.9 < sweep.interval.low < 1
    assert 0 < sweep.elo_low < sweep.elo <= sweep.elo_high < 2000


@pytest.mark.parametrize("chance", [0.5, 0.8, 0.97])
def test_match_intervals_cover_the_truth(chance):
    rng = np.random.default_rng(0)
    intervals = [simulated_match(rng, chance, 100).interval for _ in range(400)]
    assert np.mean([low <= chance <= high for _, low, high in intervals]) >= 0.93
    assert np.mean([high - low for _, low, high in intervals]) < 0.23


def test_repeated_pairs_all_count_in_the_score_and_widen_the_interval():
    """A wins nine pairs in ten, always in the same way, and loses the others in ten different ways."""
    pairs = [(0, 1.0)] * 90 + [(number, 0.0) for number in range(1, 11)]
    games = tuple(PlayedGame((move,), side, score) for move, score in pairs for side in (0, 1))
    result = MatchResult(games, SequentialTest())
    assert np.mean(result.pair_scores) == result.score == 0.9
    assert result.independent_pairs == pytest.approx(100**2 / (90**2 + 10))
    assert result.interval.low < 0.5 < 0.9 < result.interval.high
    assert result.pairing("a", "b").games == pytest.approx(2 * result.independent_pairs)
    assert result.test.log_likelihood_ratio(result.pair_scores, result.independent_pairs) > 0
    assert result.verdict == "undecided"


def test_the_sequential_test_stops_where_its_result_has_a_verdict(connect4):
    result = plyground.match(connect4, "minimax:depth=3", "random", 400, sprt=(0, 30), opening_plies=1)
    assert (result.verdict, MatchResult(result.played[:-2], result.test).verdict) == ("stronger", "undecided")
    assert plyground.match(connect4, "policy", "random", 2, sprt=(0, 30)).verdict == "undecided"

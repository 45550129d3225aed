from collections import Counter

import numpy as np
import pytest
from scipy import optimize, special, stats

import plyground
from plyground.play.crossover import climb, fit_crossover
from plyground.play.ground_truth import error_rate, solve_endgames
from plyground.play.intervals import mean_with_interval
from plyground.play.matches import MatchResult, PlayedGame
from plyground.play.openings import random_opening
from plyground.play.ratings import Pairing, fit_ratings
from plyground.play.specs import parse_spec
from plyground.workers import Workers


def simulated_match(rng, chance, games):
    return MatchResult(
        tuple(PlayedGame((number,), number % 2, float(rng.random() < chance)) for number in range(games))
    )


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


def test_a_random_opening_is_a_legal_line_that_stops_short_of_the_end(connect4, tictactoe):
    rng = np.random.default_rng(0)
    for game in [connect4, tictactoe] * 30:
        opening = random_opening(game, 1000, rng)
        replayed = game.position(str(opening))
        assert (opening.side, opening.legal_moves.tolist()) == (replayed.side, replayed.legal_moves.tolist())
        assert np.array_equal(opening.line.states, replayed.line.states)
        assert not opening.can_end_now()
        assert all(opening.after(move).can_end_now() for move in opening.legal_moves)


def test_each_random_opening_is_as_likely_as_another(connect4):
    rng = np.random.default_rng(0)
    drawn = Counter(random_opening(connect4, 2, rng).moves for _ in range(1000))
    assert len(drawn) == 49
    assert stats.chisquare(list(drawn.values())).pvalue > 0.001


def test_repeated_games_do_not_narrow_the_interval(connect4):
    few, many = (plyground.match(connect4, "policy", "policy", games, opening_plies=0) for games in (2, 100))
    assert (many.distinct_games, many.interval) == (1, few.interval)


def test_a_clean_sweep_has_a_finite_bound():
    sweep = simulated_match(np.random.default_rng(0), 1, 100)
    assert 0.9 < sweep.interval.low < 1
    assert 0 < sweep.elo_low < sweep.elo <= sweep.elo_high < 2000


def test_the_interval_is_agresti_and_coulls():
    assert mean_with_interval([1] * 15 + [0] * 35) == pytest.approx((0.3, 0.1902, 0.4383), abs=1e-3)


@pytest.mark.parametrize("chance", [0.5, 0.8, 0.97])
def test_match_intervals_cover_the_truth(chance):
    rng = np.random.default_rng(0)
    intervals = [simulated_match(rng, chance, 100).interval for _ in range(400)]
    assert np.mean([low <= chance <= high for _, low, high in intervals]) >= 0.93
    assert np.mean([high - low for _, low, high in intervals]) < 0.23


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


def test_the_crossover_finds_a_planted_curve(monkeypatch):
    monkeypatch.setattr("plyground.play.crossover.RESAMPLES", 400)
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


def test_the_error_rate_is_zero_for_perfect_play_and_as_expected_for_random(tictactoe):
    table = solve_endgames(tictactoe, 40, 7, seed=0)
    assert len(table) == 40
    assert error_rate(plyground.player(tictactoe, "minimax:depth=9"), table, Workers()).value == 0
    expected = np.mean([np.mean(np.array([*results.values()]) < max(results.values())) for _, results in table])
    measured = error_rate(plyground.player(tictactoe, "random"), table * 50, Workers())
    assert measured.value == pytest.approx(expected, abs=0.03)


def test_specs_take_any_case_and_awkward_paths():
    spec = parse_spec(r"MCTS: Model=C:\My Models\a,b\G12 , sims=50,proofs=Off,c_puct=2e0")
    assert (spec.model, spec.sims, spec.proofs, spec.c_puct) == (r"C:\My Models\a,b\G12", 50, False, 2.0)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("rolout", "Did you mean 'rollout'"),
        ("rollout:sim=5", "Did you mean 'sims'"),
        ("rollout:sims=0", "greater than or equal to 1"),
        ("rollout:sims=99999999999", "less than or equal to 1000000"),
        ("rollout:100", "key=value"),
        ("rollout:sims=1,sims=2", "twice"),
        ("mcts:temperature=nan", "finite"),
        ("mcts:model=nowhere", "no model 'nowhere'"),
    ],
)
def test_bad_specs_get_one_message(connect4, spec, message):
    with pytest.raises(plyground.UserError, match=message):
        plyground.player(connect4, spec)

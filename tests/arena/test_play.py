from collections import Counter

import numpy as np
import pytest
from scipy import optimize, special, stats
from support import random_game

import plyground
from plyground.arena.crossover import climb, fit_crossover
from plyground.arena.error_rate import error_rate, solve_endgames
from plyground.arena.ladder import stronger_opponent
from plyground.arena.match import Match, MatchResult, PlayedGame
from plyground.players.kinds import player_with
from plyground.players.specs import KINDS, ModelSpec, parse_spec
from plyground.search.forced_wins import has_forced_win
from plyground.self_play.openings import random_opening
from plyground.stats.elo import Pairing, fit_ratings
from plyground.stats.intervals import mean_with_interval
from plyground.stats.sprt import SequentialTest
from plyground.system.settings import Settings
from plyground.system.workers import Workers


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
    monkeypatch.setattr("plyground.arena.crossover.RESAMPLES", 400)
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


def wins_within(position, plies):
    """1 if the side to move can force a win within so many plies, -1 if the other can, or else 0."""
    if position.finished or plies == 0:
        return position.result if position.finished else 0
    return max(-wins_within(position.after(move), plies - 1) for move in position.legal_moves)


def test_the_search_for_forced_wins_agrees_with_plain_minimax(connect4, tictactoe):
    found = Counter()
    for game, plies in ((connect4, 3), (connect4, 4), (tictactoe, 5)):
        for position in (position for seed in range(3) for position in random_game(game, seed)[-9:-1]):
            expected = wins_within(position, plies)
            assert has_forced_win(position, plies) == bool(expected), position
            found[expected] += 1
    assert min(found[result] for result in (-1, 0, 1)) > 0


def test_no_default_opening_is_a_forced_win_or_a_transposition(connect4):
    minimax = plyground.player(connect4, "minimax:depth=4")
    fixtures = Match((minimax, minimax), 600, seed=0).fixtures()[::2]
    assert len({fixture.opening.state.tobytes() for fixture in fixtures}) == 300
    assert all(abs(minimax.decide(fixture.opening).value) < 1 for fixture in fixtures)
    assert minimax.decide(connect4.position("4455")).value == 1


def test_a_game_with_no_balanced_opening_still_plays_and_says_so(tictactoe, monkeypatch, capsys):
    monkeypatch.setattr("plyground.self_play.openings.has_forced_win", lambda *_: True)
    assert plyground.match(tictactoe, "random", "random", 4).games == 4
    assert "forced win" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("game", "name", "text", "openings"),
    [
        ("connect4", "lines.txt", "My openings\n44\n1 2 3\n", ["44", "123"]),
        ("chess", "lines.txt", "e2e4 e7e5\nd2d4\n", ["e2e4 e7e5", "d2d4"]),
        ("chess", "book.pgn", '[Result "*"]\n\n1. e4 e5 *\n\n[Event "?"]\n\n1. d4 1/2-1/2\n', ["e2e4 e7e5", "d2d4"]),
        ("chess", "book.txt", "1. e4 e5\n1. d4\n", ["e2e4 e7e5", "d2d4"]),
        ("chess", "book.epd", '4k3/8/8/8/8/8/4P3/4K3 b - - id "pawn";\n', ["4k3/8/8/8/8/8/4P3/4K3 b - -"]),
        ("go9", "book.sgf", "(;SZ[9]KM[7];B[ee])(;SZ[9]KM[7];B[cc];W[gg])", ["komi=7 moves E5", "komi=7 moves C7 G3"]),
    ],
)
def test_a_users_openings_are_each_played_with_both_colours(tmp_path, game, name, text, openings):
    game = plyground.game(game)
    (tmp_path / name).write_text(text)
    result = plyground.match(game, "random", "random", 2 * len(openings), openings=tmp_path / name)
    for opening in map(game.position, openings):
        plies = len(opening.moves)
        played = [one for one in result.played if one.moves[:plies] == opening.moves]
        assert sorted(one.side for one in played) == [0, 1]
        assert np.array_equal(game.position(played[0].start).state, opening.line.states[0])


def test_a_bad_opening_is_named(tmp_path):
    for game, text, cause in [
        ("connect4", "44\n1212121", "over in opening 2"),
        ("chess", "1. e4 e4 *", "line 1.*illegal"),
    ]:
        (tmp_path / "openings").write_text(text)
        with pytest.raises(plyground.UserError, match=cause):
            plyground.match(game, "random", "random", 2, openings=tmp_path / "openings")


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


@pytest.mark.parametrize("spec", ["minimax:seconds=60,depth=7", "mcts:seconds=60,sims=50"])
def test_each_timed_player_has_a_search_of_its_own(connect4, spec):
    def work(player):
        decision = player.decide(connect4.position("44"), seed=0)
        return decision.details.get("nodes") or player._search().effort.evaluations

    first, second = (plyground.player(connect4, spec) for _ in range(2))
    fresh = work(first)
    assert work(second) == fresh > 0
    assert first._search() is first.timed(30)._search() is not second._search()
    with first.seated() as seated:
        assert seated._search() is not first._search()
        assert work(seated) == fresh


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


@pytest.mark.parametrize(("chance", "expected"), [(0.3, ("not reached", None)), (0.53, ("fitted", 1))])
def test_a_crossover_of_one_rung(chance, expected):
    games = tuple(PlayedGame((number,), number % 2, float(number < 100 * chance)) for number in range(100))
    crossover = fit_crossover({1: MatchResult(games)}, np.random.default_rng(0))
    assert (crossover.verdict, crossover.simulations, crossover.high) == (*expected, None)


def test_no_player_falls_back_on_random_moves(connect4, monkeypatch):
    class OtherSpec(Settings):
        pass

    class OtherModelSpec(ModelSpec):
        pass

    monkeypatch.setitem(KINDS, "other", OtherSpec)
    monkeypatch.setitem(KINDS, "othermodel", OtherModelSpec)
    for text in ("other", "othermodel"):
        with pytest.raises(plyground.UserError, match="No kind of player"):
            plyground.player(connect4, text)
    with pytest.raises(plyground.UserError, match="needs a model"):
        player_with(connect4, "mcts", None)

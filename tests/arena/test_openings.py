"""Random openings, and a user's own."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats
from support import random_game

import plyground
from plyground.arena.match import Match
from plyground.search.forced_wins import has_forced_win
from plyground.self_play.openings import random_opening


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
    schedule = Match((minimax, minimax), 600, seed=0).schedule()[::2]
    assert len({game.opening.state.tobytes() for game in schedule}) == 300
    assert all(abs(minimax.decide(game.opening).value) < 1 for game in schedule)
    assert minimax.decide(connect4.position("4455")).value == 1


def test_a_game_with_no_balanced_opening_still_plays_and_says_so(tictactoe, monkeypatch, capsys):
    monkeypatch.setattr("plyground.arena.openings.has_forced_win", lambda *_: True)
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

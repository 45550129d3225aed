"""Loading, checking and pickling games."""

import pickle

import numpy as np
import pytest
from support import RING, TICTACTOE, random_game

import plyground
from plyground.games import registry
from plyground.games.check import check_game

BUILT_IN = ["connect4", "othello6", "othello8", "gomoku9", "hex7", "go9", "chess"]


@pytest.mark.parametrize("name", [*BUILT_IN, TICTACTOE, RING])
def test_every_game_keeps_the_contract_and_survives_pickling(name):
    game = plyground.game(name)
    check_game(game, games=2 if name in ("go9", "chess") else 5)
    position = random_game(game, 0)[3]
    copy = pickle.loads(pickle.dumps(position))
    assert copy.game is game
    assert np.array_equal(copy.line.states, position.line.states)


def test_a_new_built_in_game_is_one_file_and_one_row(tmp_path, monkeypatch):
    (tmp_path / "new_ring.py").write_text(RING.read_text().replace('name="ring"', 'name="new_ring"'))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(registry.BUILT_IN, "new_ring", "new_ring:GAME")
    game = plyground.game("new_ring")
    assert game.source == tmp_path / "new_ring.py"
    assert pickle.loads(pickle.dumps(game)) is game


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("GAME = ", "OTHER = ", "must define GAME"),
        ("LINES = (", "LINES = 1 / 0, (", "line 5: ZeroDivisionError"),
        ("state[move] = 1", "state[move] = undefined", "Numba cannot compile.*undefined"),
        ("state[move] = 1", "state[move + 9] = 1", "out of bounds"),
        ("(state != 0).all(), 0", "(state != 0).all(), 2", "result must be"),
        ("(2, 4, 6))", "(2, 4, 5))", "symmetry"),
    ],
)
def test_a_broken_game_file_gets_one_message(tmp_path, old, new, message):
    path = tmp_path / "broken.py"
    path.write_text(TICTACTOE.read_text().replace(old, new))
    with pytest.raises(plyground.UserError, match=message):
        check_game(plyground.game(path), games=50)

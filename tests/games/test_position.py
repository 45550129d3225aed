import numpy as np
import pytest
from support import random_game

import plyground
from plyground.games.symmetries import new_encoder


def test_moves_are_played_by_name_or_by_number(connect4):
    start = connect4.position()
    assert start.legal_move_names == [str(move + 1) for move in start.legal_moves]
    assert start.play("4", 3).play(np.int64(4)).moves == connect4.position("445").moves
    with pytest.raises(plyground.UserError, match="'8' is not a legal move"):
        start.play("8")


def test_a_position_names_its_winner(connect4):
    positions = [connect4.position(moves) for moves in ("121212", "1212121", "12121232")]
    assert [position.winner for position in positions] == [None, 0, 1]
    assert positions[1].text.count("X") == 4
    assert "X wins: 1 2 1 2 1 2 1" in positions[1]._repr_html_()


def test_the_planes_are_those_that_the_game_encodes(connect4):
    for position in random_game(connect4, seed=0)[::5]:
        expected = new_encoder(connect4, connect4.default_encoding).planes
        connect4.encoding(connect4.default_encoding).encode(position.line.states[-1:], expected)
        assert np.array_equal(position.planes(), expected)
    assert position.planes().sum() >= len(position.moves)

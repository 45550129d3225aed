"""Stockfish as a player, over UCI."""

import pytest

import plyground


@pytest.mark.slow
def test_stockfish_as_a_player(chess, stockfish, cli):
    position = chess.position("r3k3/8/8/8/8/8/5PPP/6K1 b - -")
    decision = plyground.player(chess, "uci:depth=3").decide(position)
    assert (position.move_name(decision.move), decision.value) == ("a8a1", 1)
    for arguments, cause in [
        (("match", "chess", "random", "uci:elo=400"), "not at 400"),
        (("match", "connect4", "random", "uci"), "cannot play connect4"),
        (("elo", "--engine", "no-such-engine"), "neither on the PATH"),
    ]:
        status, _, said = cli(*arguments)
        assert (status, cause in said) == (2, True)

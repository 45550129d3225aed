"""Rating a player against an engine's UCI_Elo levels."""

import json

import pytest


@pytest.mark.slow
def test_a_weak_player_is_rated_through_a_chain(stockfish, cli):
    options = ("--games", 2, "--seconds", 0.001, "--levels", 1400, "--workers", 1, "--json")
    found = json.loads(cli("elo", "--player", "random", "--via", "minimax:depth=2", *options)[1])
    assert found["elo_low"] < found["elo"] < found["via"]["minimax:depth=2"]["elo"]
    assert (found["matches"][-1]["score"], "only a bound" in found["caveat"]) == (0, True)
    assert (found["games"], "Stockfish" in found["engine"], "no human rating" in found["caveat"]) == (4, True, True)

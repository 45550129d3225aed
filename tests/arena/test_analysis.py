"""The error rate against perfect play."""

import numpy as np
import pytest

import plyground
from plyground.arena.analysis import error_rate, solve_endgames
from plyground.system.workers import Workers


def test_the_error_rate_is_zero_for_perfect_play_and_as_expected_for_random(tictactoe):
    table = solve_endgames(tictactoe, 40, 7, seed=0)
    assert len(table) == 40
    assert error_rate(plyground.player(tictactoe, "minimax:depth=9"), table, Workers()).value == 0
    expected = np.mean([np.mean(np.array([*results.values()]) < max(results.values())) for _, results in table])
    measured = error_rate(plyground.player(tictactoe, "random"), table * 50, Workers())
    assert measured.value == pytest.approx(expected, abs=0.03)

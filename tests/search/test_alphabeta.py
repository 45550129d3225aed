"""Alpha-beta beside plain minimax and an outside solver."""

import pytest
from numba import njit
from support import random_game

from plyground.games.tactics import value_to_centipawns
from plyground.records.position_files import read_solved
from plyground.search.alphabeta.driver import AlphaBeta, solve_moves
from plyground.search.alphabeta.stack import WON


def test_the_solver_agrees_with_bitbully(connect4):
    late = [solved for solved in read_solved(connect4.solved_positions, connect4) if len(solved.position.moves) >= 28]
    assert len(late) == 500
    for position, results in late:
        assert solve_moves(position, 10**8) == results
    assert solve_moves(connect4.position(), 1000) is None


def test_pruning_does_not_change_the_minimax_score(connect4):
    search, evaluate = AlphaBeta(connect4), njit(connect4.kernels.evaluate)

    def unpruned(position, depth):
        if position.finished:
            return position.result * (WON - len(position.moves))
        if depth == 0:
            return value_to_centipawns(evaluate(position.state))
        return max(-unpruned(position.after(move), depth - 1) for move in position.legal_moves)

    for seed in range(5):
        position = random_game(connect4, seed)[6]
        assert [search.score(position, depth) for depth in (4, 3)] == pytest.approx(
            [unpruned(position, 4), unpruned(position, 3)]
        )

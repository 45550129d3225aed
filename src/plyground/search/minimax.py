"""What alpha-beta is used for: choosing a move by iterative deepening, and solving endgames exactly."""

import time
from math import inf
from typing import NamedTuple

import numpy as np

from plyground.games.position import Position
from plyground.search.alphabeta import AlphaBeta

DRAW_WINDOW = (-0.5, 0.5)  # enough to tell a win, a draw and a loss apart


class BestMove(NamedTuple):
    move: int
    value: float
    depth: int
    """The deepest search that was completed."""
    nodes: int


def best_move(position: Position, max_depth: int, seconds: float | None, rng: np.random.Generator) -> BestMove:
    """Search one ply deeper each time, the last best move first. Equal moves are chosen between at random."""
    search = AlphaBeta(position.game)
    options = [position.after(move) for move in rng.permutation(position.legal_moves)]
    deadline, completed, best_score = inf, 0, 0.0
    for depth in range(1, max_depth + 1):
        guesses = search.guesses
        found = _best_option(search, options, depth, deadline)
        if found is None:
            break
        index, best_score = found
        options.insert(0, options.pop(index))
        completed = depth
        if depth == 1 and seconds is not None:  # the first ply, and any compiling, are off the clock
            deadline = time.perf_counter() + seconds
        if abs(best_score) > 1 or search.guesses == guesses:  # the result is certain
            break
    return BestMove(options[0].moves[-1], max(-1.0, min(1.0, best_score)), completed, search.nodes)


def _best_option(search: AlphaBeta, options: list[Position], depth: int, deadline: float) -> tuple[int, float] | None:
    def out_of_time() -> bool:
        return time.perf_counter() > deadline

    best, best_score = 0, -inf
    for index, option in enumerate(options):
        reply = None if out_of_time() else search.score(option, depth - 1, (-inf, -best_score), out_of_time)
        if reply is None:
            return None
        if -reply > best_score:
            best, best_score = index, -reply
    return best, best_score


def solve_moves(position: Position, max_nodes: int) -> dict[int, int] | None:
    """The result of each legal move under perfect play (1, 0 or -1), or None if that takes too many nodes."""
    search = AlphaBeta(position.game)
    results = {}
    for move in position.legal_moves.tolist():
        reply = search.score(
            position.after(move), position.game.max_plies, DRAW_WINDOW, lambda: search.nodes > max_nodes
        )
        if reply is None:
            return None
        results[move] = -int(np.sign(reply))
    return results

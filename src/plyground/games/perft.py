"""Counting the positions at a given depth: the standard check of a move generator."""

import numpy as np

from plyground.games.arrays import Ints
from plyground.games.compiling import entry_point
from plyground.games.line import Line, empty_line, moves_at, outcome_at, push
from plyground.games.position import Position
from plyground.games.rules import Rules

MAX_COMPILED_DEPTH = 6  # compiled code cannot be interrupted, so Python walks the plies above this


def perft(position: Position, depth: int, count_finished: bool | None = None) -> int:
    """The number of move sequences of `depth` plies. Games that end sooner count only with `count_finished`."""
    if count_finished is None:
        count_finished = position.game.perft_counts_finished
    if depth == 0 or position.finished:
        return int(depth == 0 or count_finished)
    if depth > MAX_COMPILED_DEPTH:
        return sum(perft(position.after(move), depth - 1, count_finished) for move in position.legal_moves)
    game = position.game
    line = empty_line(game)
    moves = np.zeros((depth, game.max_moves), np.int64)
    return _count(game.rules, line, position.copy_into(line), moves, count_finished)


@entry_point
def _count(rules: Rules, line: Line, root: int, moves: Ints, count_finished: bool) -> int:
    """Depth-first with an explicit stack, because Numba cannot cache recursion."""
    last = len(moves) - 1
    untried = np.zeros(len(moves), np.int64)
    untried[0] = moves_at(rules, line, root, moves[0])
    level = leaves = 0
    while level >= 0:
        if level == last or untried[level] == 0:
            leaves += untried[level]
            level -= 1
            continue
        untried[level] -= 1
        push(rules, line, root + level, moves[level, untried[level]])
        if outcome_at(rules, line, root + level + 1)[0]:
            leaves += count_finished
        else:
            level += 1
            untried[level] = moves_at(rules, line, root + level, moves[level])
    return leaves

"""Counting the positions at a given depth: the standard check of a move generator."""

import numpy as np

from plyground.games.arrays import Ints
from plyground.games.compiling import entry_point
from plyground.games.line import Line, empty_line, moves_at, outcome_at, push
from plyground.games.position import Position
from plyground.games.rules import Rules

STEPS_BETWEEN_PAUSES = 100_000  # compiled code cannot be interrupted
UNLISTED = -1


def perft(position: Position, depth: int, count_finished: bool | None = None) -> int:
    """The number of move sequences of `depth` plies. Games that end sooner count only with `count_finished`."""
    if depth == 0:
        return 1
    game, level, leaves = position.game, 0, 0
    endings = game.perft_endings if count_finished is None else "counted" if count_finished else "dropped"
    line = empty_line(game, spare_plies=depth)
    root, moves, untried = (
        position.copy_into(line),
        np.zeros((depth, game.max_moves), np.int64),
        np.full(depth, UNLISTED),
    )
    while level >= 0:
        level, found, finished = _walk(game.rules, line, root, moves, untried, level, endings != "ignored")
        leaves += found + finished * (endings == "counted")
    return leaves


@entry_point
def _walk(
    rules: Rules, line: Line, root: int, moves: Ints, untried: Ints, level: int, games_end: bool
) -> tuple[int, int, int]:
    """Depth-first, for a while. Return the level to go on from, the leaves found, and the games that ended sooner."""
    leaves = finished = 0
    for _ in range(STEPS_BETWEEN_PAUSES):
        if untried[level] == UNLISTED:
            is_over = games_end and outcome_at(rules, line, root + level)[0]
            untried[level] = 0 if is_over else moves_at(rules, line, root + level, moves[level])
            finished += is_over
        if level < len(moves) - 1 and untried[level] > 0:
            untried[level] -= 1
            push(rules, line, root + level, moves[level, untried[level]])
            level += 1
            untried[level] = UNLISTED
        else:
            leaves += untried[level]
            level -= 1
            if level < 0:
                break
    return level, leaves, finished

"""A line of play: every state from the start of a game to the position in hand.

Searches push their moves on the same line as the game's, so repetition rules and history planes see both.
"""

from typing import NamedTuple

import numpy as np

from plyground.games.arrays import Ints
from plyground.games.compiling import kernel
from plyground.games.game import Game
from plyground.games.rules import Rules, legal_moves, outcome, play, repetition_key


class Line(NamedTuple):
    """
    states: (plies + 1, state size)
    keys: (plies + 1,), the repetition key of each state
    """

    states: Ints
    keys: Ints


def empty_line(game: Game, spare_plies: int = 0) -> Line:
    """A line with room for the longest game."""
    length = game.max_plies + 1 + spare_plies
    return Line(np.zeros((length, len(game.start)), np.int64), np.zeros(length, np.int64))


@kernel
def push(rules: Rules, line: Line, ply: int, move: int) -> None:
    """Write the position after `move` at `ply + 1`."""
    before, after = line.states[ply], line.states[ply + 1]
    for index in range(len(before)):
        after[index] = before[index]
    play(rules, after, move)
    line.keys[ply + 1] = repetition_key(rules, after)


@kernel
def moves_at(rules: Rules, line: Line, ply: int, moves: Ints) -> int:
    return legal_moves(rules, line.states[ply], line.keys[:ply], moves)


@kernel
def outcome_at(rules: Rules, line: Line, ply: int) -> tuple[bool, int]:
    """Whether the game is over at `ply`, and its result for the side to move there."""
    finished, result = outcome(rules, line.states[ply], line.keys[:ply])
    if finished:
        return True, result
    return ply >= rules.max_plies, 0


@kernel
def can_end(rules: Rules, line: Line, ply: int, moves: Ints) -> bool:
    """Whether one of these moves finishes the game."""
    for move in moves:
        push(rules, line, ply, move)
        if outcome_at(rules, line, ply + 1)[0]:
            return True
    return False

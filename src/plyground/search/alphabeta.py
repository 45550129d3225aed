"""Negamax with alpha-beta pruning, on the game's hand-written evaluation.

The stack is explicit, so a search can pause after any node and carry on later. That gives it a clock and
Ctrl-C, which compiled code has neither of.
"""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

import numpy as np

from plyground.games.arrays import Ints, Record, Records
from plyground.games.compiling import entry_point, kernel
from plyground.games.contract import Game
from plyground.games.line import Line, empty_line, moves_at, outcome_at, push
from plyground.games.position import Position
from plyground.games.rules import Rules, evaluate

WON = 1e6
"""A win scores this less the ply it comes on: far above any evaluation, and higher when sooner."""
NODES_BETWEEN_PAUSES = 4096
PAUSED, DONE = 0, 1

FRAME = np.dtype(
    [
        ("alpha", np.float64),  # the mover is already sure of this much
        ("beta", np.float64),  # the opponent will not allow this much
        ("best", np.float64),
        ("move_count", np.int64),
        ("tried", np.int64),
        ("killer", np.int64),  # the last move to cause a cut-off at this ply; it is tried first
    ]
)
CURSOR = np.dtype(
    [("root", np.int64), ("horizon", np.int64), ("ply", np.int64), ("nodes", np.int64), ("guesses", np.int64)]
)


class Stack(NamedTuple):
    """`frames`, `moves` and `line` have a row for each ply of the game."""

    cursors: Records
    frames: Records
    moves: Ints
    line: Line


class AlphaBeta:
    def __init__(self, game: Game) -> None:
        plies = game.max_plies + 1
        self.rules = game.rules
        self.stack = Stack(
            np.zeros(1, CURSOR),
            np.zeros(plies, FRAME),
            np.zeros((plies, game.max_moves), np.int64),
            empty_line(game),
        )

    @property
    def nodes(self) -> int:
        """Positions visited so far."""
        return int(self.stack.cursors["nodes"][0])

    @property
    def guesses(self) -> int:
        """Positions scored by the evaluation so far. A search that adds none has seen every line to its end."""
        return int(self.stack.cursors["guesses"][0])

    def score(
        self, position: Position, depth: int, window: tuple[float, float], give_up: Callable[[], bool]
    ) -> float | None:
        """The position's score for the side to move, or None if `give_up` said so at a pause.

        A score outside the window (alpha, beta) is only a bound.
        """
        _begin(self.rules, self.stack, position.copy_into(self.stack.line), depth, *window)
        while _resume(self.rules, self.stack, NODES_BETWEEN_PAUSES) == PAUSED:
            if give_up():
                return None
        return float(self.stack.frames["best"][len(position.moves)])


@entry_point
def _begin(rules: Rules, stack: Stack, root: int, depth: int, alpha: float, beta: float) -> None:
    cursor = stack.cursors[0]
    cursor.root, cursor.horizon = root, root + depth
    _enter(rules, stack, cursor, root, alpha, beta)


@entry_point
def _resume(rules: Rules, stack: Stack, nodes: int) -> int:
    cursor = stack.cursors[0]
    pause_at = cursor.nodes + nodes
    while cursor.nodes < pause_at:
        ply = cursor.ply
        frame = stack.frames[ply]
        if frame.tried < frame.move_count and frame.alpha < frame.beta:
            push(rules, stack.line, ply, stack.moves[ply, frame.tried])
            _enter(rules, stack, cursor, ply + 1, -frame.beta, -frame.alpha)
        elif ply == cursor.root:
            return DONE
        else:
            cursor.ply = ply - 1
            _take_score(stack.frames[ply - 1], stack.moves[ply - 1], -frame.best)
    return PAUSED


@kernel
def _enter(rules: Rules, stack: Stack, cursor: Record, ply: int, alpha: float, beta: float) -> None:
    """Open the frame of a new position. At a leaf it has a score and no moves."""
    frame, moves = stack.frames[ply], stack.moves[ply]
    frame.alpha, frame.beta, frame.best, frame.tried, frame.move_count = alpha, beta, -inf, 0, 0
    cursor.ply = ply
    cursor.nodes += 1
    finished, result = outcome_at(rules, stack.line, ply)
    if finished:
        frame.best = result * (WON - ply)
    elif ply >= cursor.horizon:
        frame.best = evaluate(rules, stack.line.states[ply])
        cursor.guesses += 1
    else:
        frame.move_count = moves_at(rules, stack.line, ply, moves)
        for index in range(frame.move_count):
            if moves[index] == frame.killer:
                moves[0], moves[index] = moves[index], moves[0]


@kernel
def _take_score(frame: Record, moves: Ints, score: float) -> None:
    """Return from the move being tried, with its score."""
    frame.best = max(frame.best, score)
    frame.alpha = max(frame.alpha, score)
    if frame.alpha >= frame.beta:
        frame.killer = moves[frame.tried]
    frame.tried += 1

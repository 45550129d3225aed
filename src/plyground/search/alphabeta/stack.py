"""The explicit stack: a frame for each ply of the line being searched. Scores are in centipawns, for the mover."""

from typing import NamedTuple

import numpy as np

from plyground.games.arrays import Floats, Ints, Records
from plyground.games.game import Game
from plyground.games.line import Line, empty_line

WON = 1e6
"""A win scores this less the ply it comes on: far above any evaluation, and higher when sooner."""
DECIDED, BEYOND = WON / 2, 2 * WON
HAIR = 0.25
"""A window this narrow only asks whether a score is above its edge."""
NO_MOVE, SKIPPED_TURN = -1, -2
NEW, UNJUDGED, UNLISTED, TRYING, CLOSED = range(5)
"""The steps that a frame goes through."""

FRAME = np.dtype(
    [
        ("alpha", np.float64),  # the mover is already sure of this much
        ("beta", np.float64),  # the opponent will not allow this much
        ("best", np.float64),
        ("static", np.float64),  # the evaluation without search; NaN until it is known
        ("key", np.uint64),
        ("step", np.int64),
        ("depth", np.int64),  # plies left; at 0 and below, only captures are searched
        ("move_count", np.int64),
        ("tried", np.int64),  # moves taken from the list,
        ("searched", np.int64),  # and those of them that were not pruned
        ("move", np.int64),  # the one being searched,
        ("move_depth", np.int64),  # and its depth without any reduction
        ("best_move", np.int64),  # the last to raise alpha
        ("remembered", np.int64),  # the table's move
        ("killer", np.int64),  # the last quiet move to cause a cut-off at this ply
        ("in_check", np.bool_),
        ("is_quiet", np.bool_),  # of the move being searched
        ("is_scouting", np.bool_),  # whether that move has a narrower window than this frame's
        ("is_reduced", np.bool_),
        ("has_policy", np.bool_),
    ],
    align=True,
)
COUNTS = ("nodes", "guesses", "leaves", "leaf_plies", "considered", "reduced", "pruned")
"""Positions entered, and scored by the evaluation; those with no move searched, and their distance from the root;
moves that were candidates before the horizon, and those of them that were searched less deep or not at all."""
CURSOR = np.dtype([(name, np.int64) for name in ("root", "ply", "root_moves", *COUNTS)])


class Stack(NamedTuple):
    """All but `cursors` and `history` have a row for each ply of the game.

    ranks: the higher, the sooner a move is tried
    history: (2, actions), how well each side's quiet moves have done anywhere in the search
    """

    cursors: Records
    frames: Records
    moves: Ints
    ranks: Floats
    history: Floats
    line: Line


def new_stack(game: Game) -> Stack:
    rows = (game.max_plies + 1, game.max_moves)
    return Stack(
        np.zeros(1, CURSOR),
        np.zeros(game.max_plies + 1, FRAME),
        np.empty(rows, np.int64),
        np.empty(rows, np.float32),
        np.zeros((2, game.actions), np.float32),
        empty_line(game),
    )

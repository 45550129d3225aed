"""Alpha-beta's explicit stack: a frame for each ply of the current line. Scores are in centipawns, for the mover."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from plyground.games.compiling import Floats, Ints, Records
from plyground.games.game import Game
from plyground.games.position import empty_line
from plyground.games.rules import Line

WON = 1e6  # a win scores this less the ply it comes on: far above any evaluation, and higher when sooner
DECISIVE = WON / 2  # any score above this is a forced win
INFINITE = 2 * WON
NULL_WINDOW = 0.25  # a window this narrow only asks whether a score is above its edge
NO_MOVE = -1
NULL_MOVE = -2


class Step(IntEnum):
    """What a frame does next."""

    ENTER = 0
    EVALUATE = 1
    GENERATE_MOVES = 2
    SEARCH_MOVES = 3
    RETURN = 4


FRAME = np.dtype(
    [
        ("alpha", np.float64),  # the mover is already sure of this much
        ("beta", np.float64),  # the opponent will not allow this much
        ("best", np.float64),  # the highest score so far
        ("static", np.float64),  # the evaluation without search; NaN until it is known
        ("key", np.uint64),
        ("step", np.int64),
        ("depth", np.int64),  # plies left; at 0 and below, only captures are searched
        ("move_count", np.int64),
        ("tried", np.int64),  # moves taken from the list
        ("searched", np.int64),  # moves taken from the list and not pruned
        ("move", np.int64),  # the move being searched
        ("move_depth", np.int64),  # its depth without any reduction
        ("best_move", np.int64),  # the last to raise alpha
        ("tt_move", np.int64),  # the best move according to the transposition table
        ("killer", np.int64),  # the last quiet move to cause a cut-off at this ply
        ("in_check", np.bool_),
        ("is_quiet", np.bool_),  # the move being searched gains no material
        ("is_null_window", np.bool_),  # it has a narrower window than this frame's
        ("is_reduced", np.bool_),  # it has less than `move_depth`
        ("has_policy", np.bool_),
    ],
    align=True,
)
COUNTS = (
    "nodes",  # positions entered
    "horizon_nodes",  # positions at or past the horizon, where the evaluation stands in for a full search
    "leaves",  # positions in which no move was searched
    "leaf_plies",  # the sum of their distances from the root
    "considered",  # moves that were candidates before the horizon
    "reduced",  # those of them that were searched less deep
    "pruned",  # those of them that were not searched at all
)
SEARCH_INFO = np.dtype([(name, np.int64) for name in ("root", "ply", "root_moves", *COUNTS)])


class Stack(NamedTuple):
    """The working memory of a search."""

    infos: Records  # (1,): the root's ply, the current ply, the number of root moves, and the COUNTS
    frames: Records  # (plies,)
    moves: Ints  # (plies, max moves)
    ranks: Floats  # (plies, max moves): the higher, the sooner a move is tried
    history: Floats  # (2, actions): how well each side's quiet moves have done anywhere in the search
    line: Line


def new_stack(game: Game) -> Stack:
    shape = (game.max_plies + 1, game.max_moves)
    return Stack(
        infos=np.zeros(1, SEARCH_INFO),
        frames=np.zeros(game.max_plies + 1, FRAME),
        moves=np.empty(shape, np.int64),
        ranks=np.empty(shape, np.float32),
        history=np.zeros((2, game.actions), np.float32),
        line=empty_line(game),
    )

"""Material and piece-square tables, for `minimax`; and driving a bare king to the edge, for every alpha-beta."""

import numpy as np

from plyground.games.arrays import State
from plyground.games.bits import ONE, ZERO, count_bits, lowest_bit
from plyground.games.chess.board import KING, OURS, THEIRS, Board, board_of
from plyground.games.chess.squares import FLIP, Bits, bit
from plyground.games.compiling import kernel
from plyground.games.scores import value_of

MOP_UP_BONUS = 2500
"""More than a network ever claims, so that a search heads for these endings rather than away from them."""

_RANKS, _FILES = np.divmod(np.arange(64), 8)
_MIDDLE_FILE = np.minimum(_FILES, 7 - _FILES)  # 0 on the edge, 3 in the middle
_CENTRE = _MIDDLE_FILE + np.minimum(_RANKS, 7 - _RANKS)
_IN_THE_OPENING = (
    95 + 3 * (_RANKS - 1) * _MIDDLE_FILE,
    285 + 12 * _CENTRE,
    320 + 5 * _CENTRE - 10 * (_RANKS == 0),
    485 + 4 * _MIDDLE_FILE + 20 * (_RANKS == 6),
    950 + 2 * _CENTRE,
    30 * np.isin(_FILES, (1, 2, 6)) - 30 * np.minimum(_RANKS, 3),
)
_IN_THE_ENDING = (100 + 4 * (_RANKS - 1) ** 2, *_IN_THE_OPENING[1:KING], 12 * _CENTRE)
WORTH = np.array([_IN_THE_OPENING, _IN_THE_ENDING], np.int16)
"""(opening or ending, kind, square): centipawns for a piece of the mover's."""


@kernel
def phase(board: Board) -> float:
    """From 1 with all the pieces to 0 with only kings and pawns."""
    units = count_bits(board.knights | board.bishops) + 2 * count_bits(board.rooks) + 4 * count_bits(board.queens)
    return min(1.0, units / 24)


@kernel
def is_mop_up(state: State) -> bool:
    """A bare king against a queen or a rook, at least."""
    board = board_of(state)
    return min(count_bits(board.ours), count_bits(board.theirs)) == 1 and board.rooks | board.queens != ZERO


@kernel
def _mop_up(board: Board) -> int:
    """For the stronger side, who needs the bare king in a corner and its own king near."""
    bare = lowest_bit(board.ours if count_bits(board.ours) == 1 else board.theirs)
    other = lowest_bit(board.kings ^ bit(bare))
    apart = abs(bare // 8 - other // 8) + abs(bare % 8 - other % 8)
    return int(MOP_UP_BONUS - 30 * _CENTRE[bare] - 12 * apart + 200 * count_bits(board.queens | board.rooks))


@kernel
def evaluate(state: State) -> float:
    board = board_of(state)
    if is_mop_up(state):
        return value_of(-_mop_up(board) if count_bits(board.ours) == 1 else _mop_up(board))
    opening = ending = 0
    for owner, sign, view in ((OURS, 1, 0), (THEIRS, -1, FLIP)):
        for kind in range(KING + 1):
            pieces = Bits(state[kind] & state[owner])
            while pieces:
                opening += sign * WORTH[0, kind, lowest_bit(pieces) ^ view]
                ending += sign * WORTH[1, kind, lowest_bit(pieces) ^ view]
                pieces &= pieces - ONE
    return value_of(ending + (opening - ending) * phase(board))

"""The numbering of moves, which records and models depend on.

From the mover's side there are 1,880: each step of a queen or a knight, and then each promotion. Castling is the
king's step of two squares.
"""

from itertools import product

import numpy as np

from plyground.games.chess.board import BLACK, KNIGHT, PAWN, PIECE_LETTERS, QUEEN
from plyground.games.chess.squares import FLIP, KNIGHT_ATTACKS, LINES, PAWN_ATTACKS, SQUARE_NAMES

PROMOTIONS = range(KNIGHT, QUEEN + 1)
NO_PROMOTION = PAWN
SEVENTH_RANK = 48


def _steps(reach: np.ndarray, origins: range) -> list[tuple[int, int]]:
    return [(origin, target) for origin, target in product(origins, range(64)) if int(reach[origin]) >> target & 1]


_PLAIN = _steps(np.bitwise_or.reduce(LINES, axis=1) | KNIGHT_ATTACKS, range(64))
_PROMOTING = sorted([*_steps(PAWN_ATTACKS, range(SEVENTH_RANK, 56)), *((at, at + 8) for at in range(SEVENTH_RANK, 56))])

MOVES = np.array(
    [*((*step, NO_PROMOTION) for step in _PLAIN), *((*step, kind) for step in _PROMOTING for kind in PROMOTIONS)],
    np.int8,
)
"""(move, 3): its origin, its target, and the piece that it promotes to."""
PLAIN_MOVE = np.zeros((64, 64), np.int16)
"""(origin, target): the move."""
FIRST_PROMOTION = np.zeros((8, 8), np.int16)
"""(origin's file, target's file): the promotion to a knight, which the other three follow."""
for _move, (_origin, _target, _kind) in enumerate(MOVES):
    if _kind == NO_PROMOTION:
        PLAIN_MOVE[_origin, _target] = _move
    elif _kind == KNIGHT:
        FIRST_PROMOTION[_origin % 8, _target % 8] = _move


def _names(side: int) -> tuple[str, ...]:
    squares = [SQUARE_NAMES[square ^ FLIP if side == BLACK else square] for square in range(64)]
    return tuple(
        squares[origin] + squares[target] + ("" if kind == NO_PROMOTION else PIECE_LETTERS[kind])
        for origin, target, kind in MOVES.tolist()
    )


UCI_NAMES = tuple(map(_names, range(2)))
"""(side, move)"""

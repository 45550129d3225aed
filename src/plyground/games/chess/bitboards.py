"""Sets of squares as bitboards, and what each piece attacks.

Square 0 is the corner on the mover's queen side, 7 the one on its king side, and 56 to 63 are the far rank.
"""

from collections.abc import Iterable
from itertools import product

import numpy as np

from plyground.games.bits import ONE, ZERO, highest_bit
from plyground.games.compiling import kernel

Bits = np.uint64
Step = tuple[int, int]
"""(files, ranks)"""

FLIP = 56
"""`square ^ FLIP` is the same square as the other side sees it."""
SQUARE_NAMES = tuple(file + rank for rank, file in product("12345678", "abcdefgh"))
SQUARES = {name: square for square, name in enumerate(SQUARE_NAMES)}
HOME_RANK = Bits(0xFF)
PAWN_RANK = Bits(0xFF << 8)
LAST_RANK = Bits(0xFF << 56)
DARK_SQUARES = Bits(0xAA55AA55AA55AA55)
LEFT_HALF = Bits(0x0F0F0F0F0F0F0F0F)
LEFT_EDGE = Bits(0x0101010101010101)
RIGHT_EDGE = Bits(0x8080808080808080)
FILE, RANK, DIAGONAL, ANTIDIAGONAL = range(4)


def _attack_table(steps: Iterable[Step]) -> np.ndarray:
    """For each square, the bitboard of the squares that one of the steps reaches."""
    reached = [0] * 64
    for square, (across, up) in product(range(64), steps):
        if 0 <= square % 8 + across < 8 and 0 <= square // 8 + up < 8:
            reached[square] |= 1 << square + across + 8 * up
    return np.array(reached, Bits)


KNIGHT_ATTACKS = _attack_table((x, y) for x, y in product(range(-2, 3), repeat=2) if abs(x * y) == 2)
KING_ATTACKS = _attack_table((x, y) for x, y in product(range(-1, 2), repeat=2) if x or y)
PAWN_ATTACKS = _attack_table([(-1, 1), (1, 1)])
"""Of the mover's pawns. They are also the squares from which the other side's pawns attack."""
LINES = np.stack(
    [_attack_table((n * x, n * y) for n in range(-7, 8) if n) for x, y in ((0, 1), (1, 0), (1, 1), (1, -1))], axis=1
)
"""(square, direction): the other squares of its file, its rank and its two diagonals."""


@kernel
def bit(square: int) -> Bits:
    return ONE << Bits(square)


@kernel
def flipped(squares: Bits) -> Bits:
    """The ranks in reverse order."""
    ranks = Bits(0x00FF00FF00FF00FF)
    pairs = Bits(0x0000FFFF0000FFFF)
    squares = (squares >> 8 & ranks) | (squares & ranks) << 8
    squares = (squares >> 16 & pairs) | (squares & pairs) << 16
    return squares >> 32 | squares << 32


@kernel
def mirrored(squares: Bits) -> Bits:
    """The files in reverse order."""
    files = Bits(0x5555555555555555)
    pairs = Bits(0x3333333333333333)
    squares = (squares >> 1 & files) | (squares & files) << 1
    squares = (squares >> 2 & pairs) | (squares & pairs) << 2
    return (squares >> 4 & LEFT_HALF) | (squares & LEFT_HALF) << 4


@kernel
def slide(square: int, direction: int, occupied: Bits) -> Bits:
    """The squares that a slider attacks both ways along a line, up to and including the first piece.

    Subtracting the nearest piece below from the pieces above borrows through every bit between the two.
    """
    line: Bits = LINES[square, direction]
    blockers = line & occupied
    lower = bit(square) - ONE
    above = blockers & ~lower
    nearest_below = bit(highest_bit(blockers & lower | ONE))
    return line & (above ^ (above - nearest_below))


@kernel
def rook_attacks(square: int, occupied: Bits) -> Bits:
    return slide(square, FILE, occupied) | slide(square, RANK, occupied)


@kernel
def bishop_attacks(square: int, occupied: Bits) -> Bits:
    return slide(square, DIAGONAL, occupied) | slide(square, ANTIDIAGONAL, occupied)


@kernel
def line_through(one: int, other: int) -> Bits:
    """The whole line that joins two squares, but for the first of them. It is empty if there is none."""
    for direction in range(4):
        if LINES[one, direction] & bit(other):
            return Bits(LINES[one, direction])
    return ZERO


@kernel
def between(one: int, other: int) -> Bits:
    """The squares strictly between two squares on one line."""
    return line_through(one, other) & ((bit(one) - ONE) ^ (bit(other) - ONE)) & ~bit(other)

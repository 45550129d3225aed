"""The state of a game of chess, the attacks on its squares, and the numbering of moves.

The board is flipped after every move, so the mover always plays up the board.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from plyground.games.bits import ONE, ZERO, lowest_bit
from plyground.games.chess import bitboards
from plyground.games.chess.bitboards import KING_ATTACKS, KNIGHT_ATTACKS, PAWN_ATTACKS, Bits, bit
from plyground.games.compiling import State, kernel

PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING, OURS, THEIRS, CASTLING, EN_PASSANT, CLOCK, PLY, FIRST_CLAIM = range(13)
"""The fields of a state: the bitboards of `Board`, the plies since a capture or pawn move, those since White's first
move, and the first ply at which a draw is claimed."""
BITBOARDS = CLOCK
STATE_SIZE = FIRST_CLAIM + 1
PIECE_LETTERS = "pnbrqk"
WHITE, BLACK = range(2)


class Board(NamedTuple):
    """The bitboards of a state, unsigned and by name."""

    pawns: Bits
    knights: Bits
    bishops: Bits
    rooks: Bits
    queens: Bits
    kings: Bits
    ours: Bits
    theirs: Bits
    castling: Bits
    """The rooks that may still castle."""
    en_passant: Bits
    """The square that a pawn has just passed, if it can legally be taken there."""


@kernel
def board_of(state: State) -> Board:
    return Board(
        Bits(state[PAWN]),
        Bits(state[KNIGHT]),
        Bits(state[BISHOP]),
        Bits(state[ROOK]),
        Bits(state[QUEEN]),
        Bits(state[KING]),
        Bits(state[OURS]),
        Bits(state[THEIRS]),
        Bits(state[CASTLING]),
        Bits(state[EN_PASSANT]),
    )


@kernel
def mover(state: State) -> int:
    return int(state[PLY] % 2)


@kernel
def piece_on(state: State, square: int) -> int:
    """The kind of the piece on this square, or -1 if it is empty."""
    for kind in range(KING + 1):
        if Bits(state[kind]) & bit(square):
            return kind
    return -1


@kernel
def our_king(board: Board) -> int:
    return lowest_bit(board.kings & board.ours)


@kernel
def slider_attackers(board: Board, square: int, occupied: Bits) -> Bits:
    """Their bishops, rooks and queens that attack the square, if only `occupied` were in the way."""
    straight = bitboards.rook_attacks(square, occupied) & (board.rooks | board.queens)
    diagonal = bitboards.bishop_attacks(square, occupied) & (board.bishops | board.queens)
    return board.theirs & (straight | diagonal)


@kernel
def attackers(board: Board, square: int, occupied: Bits) -> Bits:
    """Their pieces that attack the square, if only `occupied` were in the way."""
    pawns: Bits = PAWN_ATTACKS[square] & board.pawns
    leapers: Bits = KNIGHT_ATTACKS[square] & board.knights | KING_ATTACKS[square] & board.kings
    return board.theirs & (pawns | leapers) | slider_attackers(board, square, occupied)


@kernel
def checkers(board: Board) -> Bits:
    return attackers(board, our_king(board), board.ours | board.theirs)


@kernel
def can_capture_en_passant(board: Board, square: int) -> bool:
    """Whether our pawn on this square can. Two pawns leave their squares at once, so the move is tried out."""
    if not PAWN_ATTACKS[square] & board.en_passant:
        return False
    victim = board.en_passant >> 8
    occupied = (board.ours | board.theirs) ^ bit(square) ^ victim ^ board.en_passant
    return bool(attackers(board, our_king(board), occupied) & ~victim == ZERO)


@kernel
def has_legal_en_passant(board: Board) -> bool:
    pawns = board.pawns & board.ours & (board.en_passant >> 7 | board.en_passant >> 9)
    while pawns:
        if can_capture_en_passant(board, lowest_bit(pawns)):
            return True
        pawns &= pawns - ONE
    return False


PROMOTIONS = range(KNIGHT, QUEEN + 1)
NO_PROMOTION = PAWN
SEVENTH_RANK = 48  # its first square


def _steps(reach: np.ndarray, origins: range) -> list[tuple[int, int]]:
    return [(origin, target) for origin, target in product(origins, range(64)) if int(reach[origin]) >> target & 1]


_PLAIN = _steps(np.bitwise_or.reduce(bitboards.LINES, axis=1) | KNIGHT_ATTACKS, range(64))
_PROMOTING = sorted([*_steps(PAWN_ATTACKS, range(SEVENTH_RANK, 56)), *((at, at + 8) for at in range(SEVENTH_RANK, 56))])

MOVES = np.array(
    [*((*step, NO_PROMOTION) for step in _PLAIN), *((*step, kind) for step in _PROMOTING for kind in PROMOTIONS)],
    np.int8,
)
"""(moves, 3): each move's origin, target and promotion. Records and models depend on this numbering.

There are 1,880: each step of a queen or a knight, and then each promotion. Castling is the king's step of two squares.
"""
PLAIN_MOVE = np.zeros((64, 64), np.int16)
"""(origin, target): the number of the move that does not promote."""
FIRST_PROMOTION = np.zeros((8, 8), np.int16)
"""(origin's file, target's file): the promotion to a knight, which the other three follow."""
for _move, (_origin, _target, _kind) in enumerate(MOVES):
    if _kind == NO_PROMOTION:
        PLAIN_MOVE[_origin, _target] = _move
    elif _kind == KNIGHT:
        FIRST_PROMOTION[_origin % 8, _target % 8] = _move


def _uci_names(side: int) -> tuple[str, ...]:
    squares = [bitboards.SQUARE_NAMES[square ^ bitboards.FLIP if side == BLACK else square] for square in range(64)]
    return tuple(
        squares[origin] + squares[target] + ("" if kind == NO_PROMOTION else PIECE_LETTERS[kind])
        for origin, target, kind in MOVES.tolist()
    )


UCI_NAMES = tuple(map(_uci_names, range(2)))
"""(side, move): the name of the move in UCI form."""

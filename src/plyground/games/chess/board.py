"""The state of a game of chess. It is turned over after every move, so the mover always plays up the board."""

from typing import NamedTuple

from plyground.games.arrays import State
from plyground.games.bits import ONE, ZERO, lowest_bit
from plyground.games.chess.squares import (
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    PAWN_ATTACKS,
    Bits,
    bishop_attacks,
    bit,
    rook_attacks,
)
from plyground.games.compiling import kernel

PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING, OURS, THEIRS, CASTLING, EN_PASSANT, CLOCK, PLY, FIRST_CLAIM = range(13)
"""A state holds the bitboards of `Board`, the plies since a capture or pawn move, those since White's first move,
and the first ply at which a draw is claimed."""
BITBOARDS, STATE_SIZE = CLOCK, FIRST_CLAIM + 1
PIECE_LETTERS = "pnbrqk"
WHITE, BLACK = 0, 1


class Board(NamedTuple):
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
    """Its kind, or -1."""
    for kind in range(KING + 1):
        if Bits(state[kind]) & bit(square):
            return kind
    return -1


@kernel
def our_king(board: Board) -> int:
    return lowest_bit(board.kings & board.ours)


@kernel
def sliders_aimed_at(board: Board, square: int, occupied: Bits) -> Bits:
    """Their bishops, rooks and queens that attack the square, if only `occupied` were in the way."""
    straight = rook_attacks(square, occupied) & (board.rooks | board.queens)
    return board.theirs & (straight | bishop_attacks(square, occupied) & (board.bishops | board.queens))


@kernel
def attackers(board: Board, square: int, occupied: Bits) -> Bits:
    near: Bits = (
        PAWN_ATTACKS[square] & board.pawns | KNIGHT_ATTACKS[square] & board.knights | KING_ATTACKS[square] & board.kings
    )
    return board.theirs & near | sliders_aimed_at(board, square, occupied)


@kernel
def checkers(board: Board) -> Bits:
    return attackers(board, our_king(board), board.ours | board.theirs)


@kernel
def may_take_en_passant(board: Board, square: int) -> bool:
    """Two pawns leave their squares at once, so this one move is tried out on the board."""
    if not PAWN_ATTACKS[square] & board.en_passant:
        return False
    victim = board.en_passant >> 8
    occupied = (board.ours | board.theirs) ^ bit(square) ^ victim ^ board.en_passant
    return bool(attackers(board, our_king(board), occupied) & ~victim == ZERO)


@kernel
def en_passant_is_possible(board: Board) -> bool:
    pawns = board.pawns & board.ours & (board.en_passant >> 7 | board.en_passant >> 9)
    while pawns:
        if may_take_en_passant(board, lowest_bit(pawns)):
            return True
        pawns &= pawns - ONE
    return False

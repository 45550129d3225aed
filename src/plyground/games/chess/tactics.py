"""Checks, captures and exchanges, for alpha-beta."""

import numpy as np

from plyground.games.arrays import State
from plyground.games.bits import ZERO, lowest_bit
from plyground.games.chess.board import CLOCK, EN_PASSANT, KING, PAWN, Board, board_of, checkers, piece_on
from plyground.games.chess.evaluation import is_mop_up
from plyground.games.chess.legality import captures
from plyground.games.chess.moves import MOVES, NO_PROMOTION
from plyground.games.chess.rules import turn_over
from plyground.games.chess.squares import (
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    LEFT_EDGE,
    PAWN_ATTACKS,
    RIGHT_EDGE,
    Bits,
    bishop_attacks,
    bit,
    rook_attacks,
)
from plyground.games.compiling import kernel
from plyground.games.tactics import Tactics

MATERIAL = np.array([100, 320, 320, 500, 950, 20_000])


@kernel
def in_check(state: State) -> bool:
    return bool(checkers(board_of(state)) != ZERO)


@kernel
def gain(state: State, move: int) -> int:
    board, origin, target, promotion = board_of(state), MOVES[move, 0], MOVES[move, 1], MOVES[move, 2]
    taken = 0
    if board.theirs & bit(target):
        taken = MATERIAL[piece_on(state, target)]
    elif board.en_passant == bit(target) and board.pawns & bit(origin):
        taken = MATERIAL[PAWN]
    return int(taken + MATERIAL[promotion] - MATERIAL[NO_PROMOTION])


@kernel
def wins_at_least(state: State, move: int, least: int) -> bool:
    """Static exchange: whoever is behind takes with its cheapest piece, until it has none or taking is not enough."""
    board, origin, target, promotion = board_of(state), MOVES[move, 0], MOVES[move, 1], MOVES[move, 2]
    surplus = gain(state, move) - least
    if surplus < 0:
        return False
    at_stake = MATERIAL[piece_on(state, origin) if promotion == NO_PROMOTION else promotion]
    occupied = (board.ours | board.theirs) ^ bit(origin)
    while True:
        ahead = surplus >= 0
        surplus += -at_stake if ahead else at_stake
        if (surplus >= 0) == ahead:
            return ahead
        takers = _all_attackers(board, target, occupied) & occupied & (board.theirs if ahead else board.ours)
        if not takers:
            return ahead
        for kind in range(KING + 1):
            if takers & Bits(state[kind]):
                at_stake = MATERIAL[kind]
                occupied ^= bit(lowest_bit(takers & Bits(state[kind])))
                break


@kernel
def _all_attackers(board: Board, square: int, occupied: Bits) -> Bits:
    below = bit(square) >> 7 & ~LEFT_EDGE | bit(square) >> 9 & ~RIGHT_EDGE
    found = board.pawns & (PAWN_ATTACKS[square] & board.theirs | below & board.ours)
    found |= KNIGHT_ATTACKS[square] & board.knights | KING_ATTACKS[square] & board.kings
    found |= bishop_attacks(square, occupied) & (board.bishops | board.queens)
    return Bits(found | rook_attacks(square, occupied) & (board.rooks | board.queens))


@kernel
def skip_turn(state: State) -> bool:
    """A side with only pawns is often in zugzwang."""
    board = board_of(state)
    if board.ours & ~(board.pawns | board.kings) == ZERO:
        return False
    state[EN_PASSANT] = state[CLOCK] = 0
    turn_over(state)
    return True


@kernel
def reversible_plies(state: State) -> int:
    return int(state[CLOCK])


TACTICS = Tactics(in_check, captures, gain, wins_at_least, skip_turn, reversible_plies, is_mop_up)

"""Making a move, and the ways in which a game ends. Draws that a player could claim are taken as claimed."""

import numpy as np

from plyground.games.arrays import Ints, State
from plyground.games.bits import GOLDEN_RATIO, ZERO, count_bits, scramble
from plyground.games.chess.board import (
    BITBOARDS,
    CASTLING,
    CLOCK,
    EN_PASSANT,
    FIRST_CLAIM,
    KING,
    OURS,
    PAWN,
    PLY,
    ROOK,
    THEIRS,
    Board,
    board_of,
    en_passant_is_possible,
    piece_on,
)
from plyground.games.chess.legality import can_move, guard_of
from plyground.games.chess.moves import MOVES, NO_PROMOTION
from plyground.games.chess.squares import DARK_SQUARES, HOME_RANK, Bits, bit, flipped
from plyground.games.compiling import kernel

FIFTY_MOVES = 100  # plies


@kernel
def play(state: State, move: int) -> None:
    origin, target, promotion = int(MOVES[move, 0]), int(MOVES[move, 1]), int(MOVES[move, 2])
    board, kind = board_of(state), piece_on(state, origin)
    victim = target - 8 if kind == PAWN and bit(target) == board.en_passant else target
    captures = board.theirs & bit(victim) != ZERO
    if captures:
        _toggle(state, piece_on(state, victim), THEIRS, bit(victim))
    _toggle(state, kind, OURS, bit(origin))
    _toggle(state, kind if promotion == NO_PROMOTION else promotion, OURS, bit(target))
    if kind == KING and abs(target - origin) == 2:
        _toggle(state, ROOK, OURS, bit(7 if target > origin else 0) | bit((origin + target) // 2))
    state[CASTLING] = board.castling & ~(bit(origin) | bit(target) | (HOME_RANK if kind == KING else ZERO))
    state[EN_PASSANT] = bit(origin + 8) if kind == PAWN and target == origin + 16 else ZERO
    state[CLOCK] = 0 if captures or kind == PAWN else state[CLOCK] + 1
    turn_over(state)
    if state[EN_PASSANT] and not en_passant_is_possible(board_of(state)):
        state[EN_PASSANT] = 0


@kernel
def _toggle(state: State, kind: int, owner: int, squares: Bits) -> None:
    state[kind] ^= np.int64(squares)
    state[owner] ^= np.int64(squares)


@kernel
def turn_over(state: State) -> None:
    for field in range(BITBOARDS):
        state[field] = flipped(Bits(state[field]))
    state[OURS], state[THEIRS] = state[THEIRS], state[OURS]
    state[PLY] += 1


@kernel
def outcome(state: State, earlier: Ints) -> tuple[bool, int]:
    board = board_of(state)
    guard = guard_of(board)
    if not can_move(board, guard):
        return True, -1 if guard.in_check else 0
    if state[PLY] < state[FIRST_CLAIM]:
        return False, 0
    return state[CLOCK] >= FIFTY_MOVES or _no_mate_is_possible(board) or _is_third_time(state, earlier), 0


@kernel
def _no_mate_is_possible(board: Board) -> bool:
    """Beside the kings there is one knight, or there are only bishops that all stand on one colour."""
    others = (board.ours | board.theirs) ^ board.kings
    if others == board.knights and count_bits(others) == 1:
        return True
    return bool(others == board.bishops and (others & DARK_SQUARES == ZERO or others & ~DARK_SQUARES == ZERO))


@kernel
def _is_third_time(state: State, earlier: Ints) -> bool:
    """Nothing from before the last capture or pawn move can come again."""
    plies = min(state[CLOCK], len(earlier))
    if plies < 8:
        return False
    key, times = repetition_key(state), 1
    for back in range(4, plies + 1, 2):
        times += earlier[-back] == key
    return times >= 3


@kernel
def repetition_key(state: State) -> int:
    """It leaves out the mover's colour, so only keys an even number of plies apart may be compared."""
    key = ZERO
    for field in range(BITBOARDS):
        key += scramble(Bits(state[field]) + Bits(field + 1) * GOLDEN_RATIO)
    return int(np.int64(key))

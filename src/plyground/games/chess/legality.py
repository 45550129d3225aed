"""The legal moves. Checks and pins are worked out once for a position, so no move has to be tried and taken back."""

from typing import NamedTuple

from plyground.games.arrays import Ints, State
from plyground.games.bits import ONE, ZERO, count_bits, lowest_bit
from plyground.games.chess.board import (
    Board,
    attackers,
    board_of,
    checkers,
    may_take_en_passant,
    our_king,
    sliders_aimed_at,
)
from plyground.games.chess.moves import FIRST_PROMOTION, PLAIN_MOVE, SEVENTH_RANK
from plyground.games.chess.squares import (
    HOME_RANK,
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    LAST_RANK,
    PAWN_ATTACKS,
    PAWN_RANK,
    Bits,
    between,
    bishop_attacks,
    bit,
    line_through,
    rook_attacks,
)
from plyground.games.compiling import kernel


class Guard(NamedTuple):
    """What the king's safety asks of the other pieces."""

    king: int
    in_check: bool
    allowed: Bits
    """Where they may go: in check, only onto the checker or into its way."""
    pinned: Bits


@kernel
def guard_of(board: Board) -> Guard:
    king, checking = our_king(board), checkers(board)
    allowed = ~board.ours
    if checking:
        allowed = checking | between(king, lowest_bit(checking)) if count_bits(checking) == 1 else ZERO
    pinned, aiming = ZERO, sliders_aimed_at(board, king, board.theirs)
    while aiming:
        shield = between(king, lowest_bit(aiming)) & board.ours
        if count_bits(shield) == 1:
            pinned |= shield
        aiming &= aiming - ONE
    return Guard(king, bool(checking), allowed, pinned)


@kernel
def targets_of(board: Board, guard: Guard, square: int) -> Bits:
    """Where the mover's piece on this square may go."""
    piece, occupied = bit(square), board.ours | board.theirs
    if piece & board.kings:
        return _kings_targets(board, guard)
    reach, en_passant = ZERO, ZERO
    if piece & board.pawns:
        step = piece << 8 & ~occupied
        leap = step << 8 & ~occupied if piece & PAWN_RANK else ZERO
        reach = step | leap | PAWN_ATTACKS[square] & board.theirs
        en_passant = board.en_passant if may_take_en_passant(board, square) else ZERO
    if piece & board.knights:
        reach = KNIGHT_ATTACKS[square]
    if piece & (board.bishops | board.queens):
        reach = bishop_attacks(square, occupied)
    if piece & (board.rooks | board.queens):
        reach |= rook_attacks(square, occupied)
    if piece & guard.pinned:
        reach &= line_through(guard.king, square)
    return reach & guard.allowed | en_passant


@kernel
def _kings_targets(board: Board, guard: Guard) -> Bits:
    others = (board.ours | board.theirs) ^ bit(guard.king)  # the king does not shield the squares behind it
    targets, steps = ZERO, KING_ATTACKS[guard.king] & ~board.ours
    while steps:
        if not attackers(board, lowest_bit(steps), others):
            targets |= bit(lowest_bit(steps))
        steps &= steps - ONE
    rooks = ZERO if guard.in_check else board.castling & HOME_RANK
    while rooks:
        rook = lowest_bit(rooks)
        way = 1 if rook > guard.king else -1
        is_clear = targets & bit(guard.king + way) and not between(guard.king, rook) & others
        if is_clear and not attackers(board, guard.king + 2 * way, others):
            targets |= bit(guard.king + 2 * way)
        rooks &= rooks - ONE
    return targets


@kernel
def legal_moves(state: State, earlier: Ints, moves: Ints) -> int:
    return _list_moves(board_of(state), moves, ~ZERO, ~ZERO)


@kernel
def captures(state: State, moves: Ints) -> int:
    """Promotions are among them."""
    board = board_of(state)
    return _list_moves(board, moves, board.theirs, board.theirs | board.en_passant | LAST_RANK)


@kernel
def _list_moves(board: Board, moves: Ints, for_pieces: Bits, for_pawns: Bits) -> int:
    """The legal moves onto these squares."""
    guard, pieces, count = guard_of(board), board.ours, 0
    while pieces:
        origin = lowest_bit(pieces)
        is_pawn = board.pawns & bit(origin) != ZERO
        targets = targets_of(board, guard, origin) & (for_pawns if is_pawn else for_pieces)
        promotes = is_pawn and origin >= SEVENTH_RANK
        while targets:
            target = lowest_bit(targets)
            first = FIRST_PROMOTION[origin % 8, target % 8] if promotes else PLAIN_MOVE[origin, target]
            for move in range(first, first + (4 if promotes else 1)):
                moves[count] = move
                count += 1
            targets &= targets - ONE
        pieces &= pieces - ONE
    return count


@kernel
def can_move(board: Board, guard: Guard) -> bool:
    pieces = board.ours
    while pieces:
        if targets_of(board, guard, lowest_bit(pieces)):
            return True
        pieces &= pieces - ONE
    return False

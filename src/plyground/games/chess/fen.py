"""Positions as FEN. A board that the rules could not handle is refused here, since kernels check nothing."""

import re

import numpy as np

from plyground.games.bits import count_bits, highest_bit
from plyground.games.chess.bitboards import FLIP, SQUARE_NAMES, SQUARES
from plyground.games.chess.board import (
    BLACK,
    CASTLING,
    CLOCK,
    EN_PASSANT,
    KING,
    OURS,
    PAWN,
    PIECE_LETTERS,
    PLY,
    STATE_SIZE,
    THEIRS,
    WHITE,
    board_of,
    checkers,
    has_legal_en_passant,
    mover,
)
from plyground.games.compiling import State
from plyground.system.errors import UserError, excerpt

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
COLOURS = ("White", "Black")
RIGHTS = {"K": ("e1", "h1"), "Q": ("e1", "a1"), "k": ("e8", "h8"), "q": ("e8", "a8")}
"""The squares on which each castling right needs its king and its rook."""
RIGHTS_BY_FILE = str.maketrans("HAha", "KQkq")
EMPTY = "."
Pieces = dict[str, str]
"""Each square's letter, which is a capital for White."""


def parse_fen(text: str) -> State:
    """The state that a FEN describes. Its counters may be left out, and stale castling rights are dropped."""
    fields = re.sub("[\u2013\u2014]", "-", text).strip("; \t").split()  # word processors turn a hyphen into a dash
    if not 4 <= len(fields) <= 6:
        raise UserError(f"there must be 4 to 6 fields, not {len(fields)}.")
    missing_counters = ["0", "1"][len(fields) - 4 :]
    placement, turn, rights, en_passant, clock, move = fields + missing_counters
    if turn.lower() not in ("w", "b"):
        raise UserError(f"the side to move must be w or b, not {excerpt(turn)}.")
    if not re.fullmatch(r"[0-9]{1,5} [0-9]{1,5}", f"{clock} {move}"):
        raise UserError("the last two fields must be whole numbers, under 100,000.")
    pieces = _parse_placement(placement)
    side = "wb".index(turn.lower())
    state = _state(pieces, side, _castling_rooks(pieces, rights), _en_passant_squares(pieces, side, en_passant.lower()))
    with np.errstate(over="ignore"):  # run by Python, the kernels' subtractions would warn as they wrap
        if checkers(board_of(_state(pieces, 1 - side, [], []))):
            raise UserError(f"{COLOURS[1 - side]} is in check, but it is {COLOURS[side]}'s move.")
        if count_bits(checkers(board_of(state))) > 2:
            raise UserError(f"{COLOURS[side]} is in check from more than two pieces.")
        if not has_legal_en_passant(board_of(state)):
            state[EN_PASSANT] = 0
    state[CLOCK] = int(clock)
    state[PLY] = 2 * max(0, int(move) - 1) + side
    return state


def as_fen(state: State) -> str:
    """Return the state as a FEN. It has an en passant square only if the capture is legal."""
    side = mover(state)
    placement = "/".join(ranks_of(state))
    for gap in range(8, 0, -1):
        placement = placement.replace(EMPTY * gap, str(gap))
    rights = "".join(right for right, (_, rook) in RIGHTS.items() if state[CASTLING] >> _movers_square(rook, side) & 1)
    en_passant = SQUARE_NAMES[highest_bit(state[EN_PASSANT]) ^ FLIP * side] if state[EN_PASSANT] else "-"
    return f"{placement} {'wb'[side]} {rights or '-'} {en_passant} {state[CLOCK]} {state[PLY] // 2 + 1}"


def ranks_of(state: State) -> list[str]:
    """The ranks from the eighth down, as text with a character for each square."""
    bitboards = state.view(np.uint64).tolist()
    side = mover(state)
    letters = [EMPTY] * 64
    flip = FLIP if side == WHITE else 0
    whites = bitboards[OURS if side == WHITE else THEIRS]
    for pieces, letter in zip(bitboards, PIECE_LETTERS, strict=False):
        while pieces:
            square = pieces.bit_length() - 1
            letters[square ^ flip] = letter.upper() if whites >> square & 1 else letter
            pieces ^= 1 << square
    return ["".join(letters[start : start + 8]) for start in range(0, 64, 8)]


def _movers_square(square: str, side: int) -> int:
    return SQUARES[square] ^ FLIP * side


def _parse_placement(placement: str) -> Pieces:
    ranks = re.sub("[1-8]", lambda gap: EMPTY * int(gap[0]), placement).split("/")
    if len(ranks) != 8 or not all(re.fullmatch(r"[pnbrqkPNBRQK.]{8}", rank) for rank in ranks):
        raise UserError("the board must be eight ranks of eight squares, with the pieces PNBRQK and pnbrqk.")
    if "p" in (ranks[0] + ranks[-1]).lower():
        raise UserError("a pawn stands on the first or last rank.")
    for colour, letters in zip(COLOURS, (PIECE_LETTERS.upper(), PIECE_LETTERS), strict=True):
        counts = [placement.count(letter) for letter in letters]
        if counts[KING] != 1:
            raise UserError(f"{colour} must have one king, not {counts[KING]}.")
        if counts[PAWN] > 8 or sum(counts) > 16:
            raise UserError(f"{colour} has more than 8 pawns, or more than 16 pieces in all.")
    return dict(zip(SQUARE_NAMES, "".join(reversed(ranks)), strict=True))


def _castling_rooks(pieces: Pieces, rights: str) -> list[str]:
    """The squares of the rooks that may castle: those with a right, if they and their king are still at home."""
    rooks = []
    for right in dict.fromkeys(rights.translate(RIGHTS_BY_FILE).replace("-", "")):
        if right not in RIGHTS:
            raise UserError(f"the castling rights must be among KQkq, not {excerpt(rights)}. Chess960 is not played.")
        king, rook = RIGHTS[right]
        if pieces[king] + pieces[rook] == ("KR" if right.isupper() else "kr"):
            rooks.append(rook)
        elif _is_shuffled_start(pieces):
            raise UserError("the pieces and castling rights are those of Chess960, which is not played.")
    return rooks


def _is_shuffled_start(pieces: Pieces) -> bool:
    """Whether every piece is on its first two ranks, with Black's mirroring White's."""
    first, second, seventh, eighth = ("".join(pieces[file + rank] for file in "abcdefgh") for rank in "1278")
    return EMPTY not in first and first.lower() == eighth and second + seventh == "P" * 8 + "p" * 8


def _en_passant_squares(pieces: Pieces, side: int, square: str) -> list[str]:
    if square == "-":
        return []
    ranks, pawn = ("234", "P") if side == BLACK else ("765", "p")
    if square[1:] != ranks[1] or [pieces.get(square[0] + rank) for rank in ranks] != [EMPTY, EMPTY, pawn]:
        raise UserError(f"no pawn of {COLOURS[1 - side]}'s can have just passed {excerpt(square)}.")
    return [square]


def _state(pieces: Pieces, side: int, castling: list[str], en_passant: list[str]) -> State:
    fields = [0] * STATE_SIZE
    for square, letter in pieces.items():
        if letter != EMPTY:
            owner = OURS if letter.isupper() == (side == WHITE) else THEIRS
            for field in (PIECE_LETTERS.index(letter.lower()), owner):
                fields[field] |= 1 << _movers_square(square, side)
    fields[CASTLING] = sum(1 << _movers_square(square, side) for square in castling)
    fields[EN_PASSANT] = sum(1 << _movers_square(square, side) for square in en_passant)
    return np.array(fields, np.uint64).view(np.int64)

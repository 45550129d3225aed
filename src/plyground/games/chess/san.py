"""Moves as people write them: standard algebraic notation, such as `Nbd7` or `exd8=Q+`, and its longer forms.

A written move becomes a `Pattern`, which compiled code matches against the legal moves. That reads a game about
ten times as fast as python-chess does.
"""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from plyground.games.arrays import Ints
from plyground.games.chess.board import BLACK, KING, PAWN, PIECE_LETTERS, mover, piece_on
from plyground.games.chess.moves import MOVES, NO_PROMOTION
from plyground.games.chess.squares import FLIP, SQUARE_NAMES, SQUARES
from plyground.games.compiling import entry_point, kernel
from plyground.games.line import Line, moves_at, outcome_at, push
from plyground.games.position import Position
from plyground.games.rules import Rules, in_check
from plyground.system.errors import UserError, excerpt

ANY = -1
ILLEGAL, AMBIGUOUS = -1, -2
SHORT_CASTLE, LONG_CASTLE = 64, 65
FIGURINES = str.maketrans("♘♗♖♕♔♞♝♜♛♚", "NBRQKNBRQK", "♙♟")
MOVE = re.compile(r"([PNBRQK])?([a-h])?([1-8])?[-x:]?([a-h][1-8])[=/(]?([NBRQnbrq])?\)?(?:e\.?p\.?)?")
CASTLE = re.compile(r"[Oo0][-\u2013\u2011]?[Oo0]([-\u2013\u2011]?[Oo0])?")


class Pattern(NamedTuple):
    """What the text says of a move, with squares as White sees them."""

    kind: int
    file: int
    rank: int
    target: int
    promotion: int


@lru_cache(maxsize=65_536)
def pattern_of(text: str) -> Pattern | None:
    """None unless all of the text is a move: a German `Sf3` must not pass for the pawn move `f3`."""
    text = text.translate(FIGURINES).rstrip("+#!?")
    if castle := CASTLE.fullmatch(text):
        return Pattern(KING, ANY, ANY, LONG_CASTLE if castle[1] else SHORT_CASTLE, NO_PROMOTION)
    if re.fullmatch("([A-H][1-8]){2}[NBRQ]?", text):
        text = text.lower()
    if (found := MOVE.fullmatch(text)) is None:
        return None
    letter, file, rank, target, promotion = found.groups()
    kind = PIECE_LETTERS.index(letter.lower()) if letter else ANY if file and rank else PAWN
    file = file or (target[0] if kind == PAWN else None)
    origin = ("abcdefgh".index(file) if file else ANY, int(rank) - 1 if rank else ANY)
    return Pattern(kind, *origin, SQUARES[target], PIECE_LETTERS.index((promotion or "p").lower()))


def read_move(position: Position, text: str) -> int:
    """In SAN or UCI form."""
    pattern = pattern_of(text.strip())
    if pattern is None:
        raise UserError(f"{excerpt(text)} is not a move in English SAN or UCI form.")
    move = _match_one(position.game.rules, position.state, np.array(pattern), position.legal_moves)
    if move < 0:
        raise UserError(f"{excerpt(text)} is {'not a legal move' if move == ILLEGAL else 'ambiguous'}.")
    return move


def is_check(position: Position) -> bool:
    return _is_check(position.game.rules, position.state)


def san(position: Position, move: int) -> str:
    origin, target, promotion = map(int, MOVES[move])
    kind, flip, after = piece_on(position.state, origin), FLIP * position.side, position.after(move)
    sign = ("#" if after.result < 0 else "+") if is_check(after) else ""
    if kind == KING and abs(target - origin) == 2:
        return ("O-O" if target > origin else "O-O-O") + sign
    (file, rank), square = tuple(SQUARE_NAMES[origin ^ flip]), SQUARE_NAMES[target ^ flip]
    if kind == PAWN:
        crown = "" if promotion == NO_PROMOTION else "=" + PIECE_LETTERS[promotion].upper()
        return ("" if file == square[0] else f"{file}x") + square + crown + sign
    rivals = [
        SQUARE_NAMES[other ^ flip]
        for other, reached, _ in MOVES[position.legal_moves].tolist()
        if reached == target and other != origin and piece_on(position.state, other) == kind
    ]
    which = next(part for part in ("", file, rank, file + rank) if not any(part in rival for rival in rivals))
    return PIECE_LETTERS[kind].upper() + which + "x" * (piece_on(position.state, target) >= 0) + square + sign


@entry_point
def play_patterns(rules: Rules, line: Line, patterns: Ints, moves: Ints, scratch: Ints) -> tuple[int, bool, bool, int]:
    """Fill in `moves` from the head of the line, up to and including the first that is ILLEGAL or AMBIGUOUS.

    Return how many were played, whether the players went on past a draw, and the outcome at the end.
    """
    played_on = False
    for ply in range(len(patterns)):
        played_on |= outcome_at(rules, line, ply)[0]
        moves[ply] = _match(line.states[ply], patterns[ply], scratch[: moves_at(rules, line, ply, scratch)])
        if moves[ply] < 0:
            return ply, played_on, False, 0
        push(rules, line, ply, moves[ply])
    finished, result = outcome_at(rules, line, len(patterns))
    return len(patterns), played_on, finished, result


@entry_point
def _match_one(rules: Rules, state: Ints, pattern: Ints, legal: Ints) -> int:
    return _match(state, pattern, legal)


@entry_point
def _is_check(rules: Rules, state: Ints) -> bool:
    return in_check(rules, state)


@kernel
def _match(state: Ints, pattern: Ints, legal: Ints) -> int:
    kind, file, rank, wanted, promotion = pattern[0], pattern[1], pattern[2], pattern[3], pattern[4]
    flip, found = FLIP if mover(state) == BLACK else 0, ILLEGAL
    for move in legal:
        origin, target = int(MOVES[move, 0]), int(MOVES[move, 1])
        arrives = target ^ flip == wanted
        if abs(target - origin) == 2 and piece_on(state, origin) == KING:
            rook, name = (7, SHORT_CASTLE) if target > origin else (0, LONG_CASTLE)
            arrives = arrives or wanted == name or (kind == ANY and wanted == rook ^ flip)  # Lichess writes e1h1
        if not arrives or MOVES[move, 2] != promotion:
            continue
        if file in (ANY, origin % 8) and rank in (ANY, (origin ^ flip) // 8) and kind in (ANY, piece_on(state, origin)):
            found = move if found == ILLEGAL else AMBIGUOUS
    return found

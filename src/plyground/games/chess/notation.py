"""Chess as people write it: moves in standard algebraic notation (SAN), such as `Nbd7`, and whole games as PGN.

A written move becomes a `Pattern`, which compiled code matches against the legal moves. That reads a game about
ten times as fast as python-chess does.
"""

import re
import textwrap
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from plyground.games.chess.bitboards import FLIP, SQUARE_NAMES, SQUARES
from plyground.games.chess.board import (
    BLACK,
    KING,
    MOVES,
    NO_PROMOTION,
    PAWN,
    PIECE_LETTERS,
    PLY,
    WHITE,
    mover,
    piece_on,
)
from plyground.games.chess.fen import START, as_fen
from plyground.games.compiling import Ints, entry_point, kernel
from plyground.games.game import Concession
from plyground.games.position import Position, start_position
from plyground.games.rules import Line, Rules, in_check, moves_at, outcome_at, push
from plyground.system.errors import UserError, excerpt

ANY = -1
AMBIGUOUS, ILLEGAL = range(-2, 0)  # in place of a move
SHORT_CASTLE, LONG_CASTLE = range(64, 66)  # in place of a target square
FIGURINES = str.maketrans("♘♗♖♕♔♞♝♜♛♚", "NBRQKNBRQK", "♙♟")
MOVE = re.compile(r"([PNBRQK])?([a-h])?([1-8])?[-x:]?([a-h][1-8])[=/(]?([NBRQnbrq])?\)?(?:e\.?p\.?)?")
CASTLE = re.compile(r"[Oo0][-\u2013\u2011]?[Oo0]([-\u2013\u2011]?[Oo0])?")


class Pattern(NamedTuple):
    """What the text of a move says about it, with squares as White sees them. What it leaves open is ANY."""

    kind: int
    file: int
    rank: int
    target: int
    promotion: int


@lru_cache(maxsize=65_536)
def pattern_of(text: str) -> Pattern | None:
    """Parse a written move. Return None unless all of the text is one: a German `Sf3` must not pass for `f3`."""
    text = text.translate(FIGURINES).rstrip("+#!?")
    if castle := CASTLE.fullmatch(text):
        return Pattern(KING, ANY, ANY, LONG_CASTLE if castle[1] else SHORT_CASTLE, NO_PROMOTION)
    if re.fullmatch("([A-H][1-8]){2}[NBRQ]?", text):
        text = text.lower()
    if (found := MOVE.fullmatch(text)) is None:
        return None
    letter, file, rank, target, promotion = found.groups()
    unnamed_kind = ANY if file and rank else PAWN  # UCI form gives the origin, and no letter
    kind = PIECE_LETTERS.index(letter.lower()) if letter else unnamed_kind
    if kind == PAWN and not file:
        file = target[0]
    origin = ("abcdefgh".index(file) if file else ANY, int(rank) - 1 if rank else ANY)
    return Pattern(kind, *origin, SQUARES[target], PIECE_LETTERS.index((promotion or "p").lower()))


def read_move(position: Position, text: str) -> int:
    """Return the legal move that the text names in SAN or UCI form, or raise a UserError."""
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
    """Write a legal move in standard algebraic notation."""
    origin, target, promotion = map(int, MOVES[move])
    kind = piece_on(position.state, origin)
    flip = FLIP * position.side
    after = position.after(move)
    check_sign = "#" if after.result < 0 else "+"
    sign = check_sign if is_check(after) else ""
    if kind == KING and abs(target - origin) == 2:
        return ("O-O" if target > origin else "O-O-O") + sign
    file, rank = tuple(SQUARE_NAMES[origin ^ flip])
    square = SQUARE_NAMES[target ^ flip]
    if kind == PAWN:
        suffix = "" if promotion == NO_PROMOTION else "=" + PIECE_LETTERS[promotion].upper()
        return ("" if file == square[0] else f"{file}x") + square + suffix + sign
    rivals = [
        SQUARE_NAMES[other ^ flip]
        for other, reached, _ in MOVES[position.legal_moves].tolist()
        if reached == target and other != origin and piece_on(position.state, other) == kind
    ]
    disambiguation = next(part for part in ("", file, rank, file + rank) if not any(part in rival for rival in rivals))
    capture = "x" if piece_on(position.state, target) >= 0 else ""
    return PIECE_LETTERS[kind].upper() + disambiguation + capture + square + sign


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
    """Return the one legal move that fits the pattern, or else ILLEGAL or AMBIGUOUS."""
    kind = pattern[0]
    file = pattern[1]
    rank = pattern[2]
    wanted = pattern[3]
    promotion = pattern[4]
    flip = FLIP if mover(state) == BLACK else 0
    found = ILLEGAL
    for move in legal:
        origin = int(MOVES[move, 0])
        target = int(MOVES[move, 1])
        reaches_target = target ^ flip == wanted
        if abs(target - origin) == 2 and piece_on(state, origin) == KING:
            rook, name = (7, SHORT_CASTLE) if target > origin else (0, LONG_CASTLE)
            reaches_target = (
                reaches_target or wanted == name or (kind == ANY and wanted == rook ^ flip)
            )  # Lichess writes e1h1
        if not reaches_target or MOVES[move, 2] != promotion:
            continue
        if file in (ANY, origin % 8) and rank in (ANY, (origin ^ flip) // 8) and kind in (ANY, piece_on(state, origin)):
            found = move if found == ILLEGAL else AMBIGUOUS
    return found


def as_pgn(end: Position, names: Sequence[str], resigned: Concession) -> str:
    """Return the game as PGN. `names` are White's and Black's. If `resigned`, the side to move at the end has lost."""
    position = start_position(end.game, end.start)
    fen = as_fen(position.state)
    result = _result_tag(end, bool(resigned))
    tags = {"Event": "Plyground", "Site": "?", "Date": "????.??.??", "Round": "?", "White": names[0], "Black": names[1]}
    tags["Result"] = result
    if fen != START:
        tags |= {"SetUp": "1", "FEN": fen}
    if resigned == "time":
        tags["Termination"] = "time forfeit"
    words: list[str] = []
    for move in end.moves:
        if position.side == WHITE or not words:
            words.append(f"{position.state[PLY] // 2 + 1}{'.' if position.side == WHITE else '...'}")
        words.append(san(position, move))
        position = position.after(move)
    header = "".join(f'[{name} "{_escaped(text)}"]\n' for name, text in tags.items())
    return f"{header}\n{textwrap.fill(' '.join([*words, result]), 79, break_on_hyphens=False)}\n\n"


def _result_tag(end: Position, resigned: bool) -> str:
    if not (end.finished or resigned):
        return "*"
    movers_result = -1 if resigned else end.result
    return {1: "1-0", 0: "1/2-1/2", -1: "0-1"}[movers_result if end.side == WHITE else -movers_result]


def _escaped(text: str) -> str:
    return " ".join(text.split()).replace("\\", "\\\\").replace('"', '\\"')

"""A position as Python sees it: a start and the moves played since, and how it is read from text."""

import re
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from plyground.games.compiling import Floats, Ints, State, entry_point
from plyground.games.rules import Line, Rules, can_end, encode, moves_at, outcome_at, push, repetition_key
from plyground.system import notebook
from plyground.system.errors import UserError, excerpt

if TYPE_CHECKING:  # a game makes its positions, so only annotations may name it here
    from plyground.games.game import Game

START = "start"
NO_MOVE = -1
RESIGN = -2
"""What an outside engine may choose in place of a move."""
WAIT = "wait"
"""The name of the only move of a side that has to wait, in a Python game in which the other side moves again."""


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Position:
    """An immutable position with its whole history. Get one from `Game.position`, and the next from `play`."""

    game: "Game"
    start: str
    """`start`, or the board that the game was set up from."""
    moves: tuple[int, ...]
    side: int
    """Whose turn it is, as an index into `game.colours`."""
    line: Line
    legal_moves: Ints
    """The moves' numbers, which are also their places in a network's policy."""
    finished: bool
    result: int
    """1, 0 or -1 for the side to move. It means nothing until the game is finished."""

    @property
    def state(self) -> State:
        return self.line.states[len(self.moves)]  # type: ignore[no-any-return]

    @property
    def must_wait(self) -> bool:
        """Whether the only move is to wait, because the other side moves again."""
        return len(self.legal_moves) == 1 and self.move_name(self.legal_moves[0]) == WAIT

    @property
    def legal_move_names(self) -> list[str]:
        """The names of `legal_moves`, in the same order."""
        return [self.move_name(move) for move in self.legal_moves.tolist()]

    @property
    def winner(self) -> int | None:
        """The side that won, as an index into `game.colours`. It is None after a draw, and before the end."""
        if not self.finished or self.result == 0:
            return None
        return self.side if self.result > 0 else 1 - self.side

    @property
    def text(self) -> str:
        """The board, drawn as text. `str(position)` gives the moves instead."""
        return self.game.draw(self.state)

    def planes(self, encoding: str | None = None) -> Floats:
        """Return a network's input, as (planes, height, width). The default encoding is the game's first."""
        encoding = encoding or self.game.default_encoding
        planes = np.zeros(self.game.encoding(encoding).shape, np.float32)
        _encode(self.game.rules_for(encoding), self.line, planes)
        return planes

    def play(self, *moves: int | str) -> "Position":
        """Return the position after these moves. Each is a name, such as "e2e4", or a number from `legal_moves`."""
        position = self
        for move in moves:
            position = position.after(position.parse_move(move) if isinstance(move, str) else move)
        return position

    def after(self, move: int) -> "Position":
        """Return the position after the move of this number. An illegal move raises a UserError."""
        if move not in self.legal_moves.tolist():
            raise UserError(f"Move number {move} is not legal after '{self}'.")
        return position_from_line(self.game, self.start, (*self.moves, int(move)), 1 - self.side, self._longer_line())

    def can_end_now(self) -> bool:
        """Whether some legal move finishes the game."""
        return _can_end(self.game.rules, self._longer_line(), len(self.moves), self.legal_moves)

    def move_name(self, move: int) -> str:
        return "resign" if move == RESIGN else self.game.move_name(self.state, move)

    def parse_move(self, text: str) -> int:
        """Return the legal move of this name, in either case, or raise a UserError that says why there is none."""
        state = self.state
        name = text.strip().lower()
        for move in self.legal_moves.tolist():
            if self.game.move_name(state, move).lower() == name:
                return int(move)
        raise UserError(f"{excerpt(text.strip())} {self._why_illegal(name)}.")

    def move_names(self) -> list[str]:
        """The names of the moves played."""
        return [self.game.move_name(self.line.states[ply], move) for ply, move in enumerate(self.moves)]

    def verdict(self) -> str:
        """Who won a finished game, such as "White wins", or "Drawn"."""
        return "Drawn" if self.winner is None else f"{self.game.colours[self.winner]} wins"

    def copy_into(self, line: Line) -> int:
        """Write the game so far at the head of a search's line, and return the ply of this position."""
        ply = len(self.moves)
        line.states[: ply + 1], line.keys[: ply + 1] = self.line
        return ply

    def _longer_line(self) -> Line:
        """A copy of the line, with room for one more state."""
        states, keys = self.line
        return Line(np.concatenate((states, states[-1:])), np.concatenate((keys, keys[-1:])))

    def _why_illegal(self, name: str) -> str:
        if self.finished:
            return "comes after the end of the game"
        known = [other.lower() for other in self.game.move_names]
        if self.game.why_illegal and name in known:
            return f"is not a legal move: {self.game.why_illegal(self.state, known.index(name))}"
        return f"is not a legal move; the legal ones are {' '.join(map(self.move_name, sorted(self.legal_moves)))}"

    def __str__(self) -> str:
        board = [] if self.start == START else [self.start, "moves"]
        return " ".join(board + self.move_names()) or START

    def __repr__(self) -> str:
        return f"<{self.game.name} position: {self}>"

    def _repr_html_(self) -> str:
        board = notebook.chess_board(self.game.fen(self.state)) if self.game.fen else notebook.text_board(self.text)
        status = self.verdict() if self.finished else f"{self.game.colours[self.side]} to move"
        return board + notebook.paragraph(f"{status}: {self}")

    def __reduce__(self) -> tuple[object, ...]:
        return parse_position, (self.game, str(self))


def start_position(game: "Game", start: str = START) -> Position:
    """Return the usual start, or the position on a written board."""
    if start == START:
        state = game.start_state
        side = 0
    elif game.setup and (board := game.setup(start)) is not None:
        state, side = board
    else:
        raise UserError(f"{excerpt(start)} is not a {game.name} board.")
    return position_from_line(game, start, (), side, Line(np.array([state], np.int64), np.zeros(1, np.int64)))


def parse_position(game: "Game", text: str, start: str = START) -> Position:
    """Read `start`, moves with or without spaces between them, or a board followed by `moves` and moves."""
    board, *after_board = re.split(r"\smoves(?:\s|$)", text.strip(), maxsplit=1, flags=re.IGNORECASE)
    if game.setup and game.setup(board) is not None:
        position = start_position(game, board.strip())
        moves = "".join(after_board).lower()
    else:
        position = start_position(game, start)
        moves = text.strip().lower().removeprefix(START)
    for number, word in enumerate(_move_pattern(game).findall(moves), start=1):
        try:
            position = position.after(position.parse_move(word))
        except UserError as error:
            raise UserError(f"In the {game.name} position {excerpt(text)}, move {number}: {error}") from None
    return position


@cache
def _move_pattern(game: "Game") -> re.Pattern[str]:
    """A pattern that finds the longest move name at each point, or else the word that should have been one."""
    names = [re.escape(name.lower()) for name in {*game.move_names, *game.other_move_names}]
    return re.compile("|".join([*sorted(names, key=len, reverse=True), r"[^\s,;]+"]))


def empty_line(game: "Game", spare_plies: int = 0) -> Line:
    """Return a line with room for the longest game."""
    length = game.max_plies + 1 + spare_plies
    return Line(np.zeros((length, len(game.start)), np.int64), np.zeros(length, np.int64))


def position_from_line(game: "Game", start: str, moves: tuple[int, ...], side: int, line: Line) -> Position:
    """Return the position after legal `moves`. The line holds their states, of which the last is filled in here."""
    legal = np.empty(game.max_moves, np.int64)
    count, finished, result = _complete_line(game.rules, line, moves[-1] if moves else NO_MOVE, legal)
    return Position(game, start, moves, side, line, legal[:count], finished, result)


@entry_point
def _complete_line(rules: Rules, line: Line, move: int, legal: Ints) -> tuple[int, bool, int]:
    """Fill in the line's last state and its `legal` moves. Return their number, and the outcome there."""
    ply = len(line.keys) - 1
    if move == NO_MOVE:
        line.keys[ply] = repetition_key(rules, line.states[ply])
    else:
        push(rules, line, ply - 1, move)
    finished, result = outcome_at(rules, line, ply)
    count = 0 if finished else moves_at(rules, line, ply, legal)
    return count, finished, result


@entry_point
def _can_end(rules: Rules, line: Line, ply: int, legal: Ints) -> bool:
    return can_end(rules, line, ply, legal)


@entry_point
def _encode(rules: Rules, line: Line, planes: Floats) -> None:
    encode(rules, line.states[max(0, len(line.states) - 1 - rules.history) :], planes)

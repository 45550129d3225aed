"""The Go Text Protocol, version 2: an engine, the board as the protocol treats it, and the clock."""

import inspect
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.metadata import version
from math import isfinite
from pathlib import Path
from typing import NamedTuple

from plyground.formats.filters import RejectedError
from plyground.formats.sgf import read_main_line, split_games
from plyground.formats.sources import open_all
from plyground.games.game import Game
from plyground.games.go.notation import COLOURS, VERTICES, Setup, parse_komi, score_text, setup_of, star_points
from plyground.games.go.points import POINTS, SIZE
from plyground.games.go.rules import WHITE
from plyground.games.position import RESIGN, Position, start_position
from plyground.players.alphabeta import AlphaBetaPlayer
from plyground.players.mcts import MctsPlayer
from plyground.players.player import Player
from plyground.players.rollout import RolloutPlayer
from plyground.system.errors import UserError

MIN_MOVES_TO_GO = 12
SAFE_SHARE = 0.8
"""A move uses this much of its share of the clock, less the lag."""
LAG_SECONDS = 0.05
MIN_SECONDS = 0.005


@dataclass(frozen=True)
class GtpBoard:
    """A Go board on which either colour may move at any time, and play may go on after two passes."""

    game: Game
    setup: Setup = field(default_factory=Setup)
    moves: tuple[tuple[int, int], ...] = ()
    """(colour, move)"""

    @cached_property
    def position(self) -> Position:
        position = start_position(self.game, str(self.setup))
        for colour, move in self.moves:
            position = _with_turn(position, colour).after(move)
        return position

    def for_mover(self, colour: int) -> Position:
        return _with_turn(self.position, colour)

    def after(self, colour: int, move: int) -> "GtpBoard":
        """The board after this move. Raises `UserError` if it is illegal."""
        self.for_mover(colour).after(move)
        return replace(self, moves=(*self.moves, (colour, move)))


def _with_turn(position: Position, colour: int) -> Position:
    """The position with this colour to move. Out of turn or after the end, that is a new game with no history."""
    if position.side == colour and not position.finished:
        return position
    return start_position(position.game, str(setup_of(position.state)._replace(side=colour)))


class Clock(NamedTuple):
    """A player's time. `seconds` are for `moves` moves in overtime, or for the rest of the main time if that is 0."""

    seconds: float
    moves: int = 0
    overtime_per_move: float = 0.0

    def seconds_for_move(self, moves_to_come: int) -> float:
        share = self.seconds / self.moves if self.moves else self.seconds / moves_to_come + self.overtime_per_move
        return max(MIN_SECONDS, SAFE_SHARE * share - LAG_SECONDS)


def with_time_limit(player: Player, seconds: float) -> Player:
    """The same player, except that it stops after these seconds if its own limits have not stopped it by then."""
    if isinstance(player, MctsPlayer | RolloutPlayer):
        limits = {"sims": player.spec.budget().simulations}
    elif isinstance(player, AlphaBetaPlayer):
        limits = {"depth": player.spec.max_depth()}
    else:
        return player
    return replace(player, spec=player.spec.model_copy(update=limits)).timed(seconds)  # type: ignore[arg-type]


class GtpEngine:
    """A player behind GTP. Each `do_` method is a command, and its parameters are the command's."""

    def __init__(self, player: Player, resign_below: float = 0.0, seed: int | None = None) -> None:
        self.player = player
        self.resign_below = resign_below
        self.seed = seed
        self.board = GtpBoard(player.game)
        self.initial_clock: Clock | None = None
        self.has_no_limit = False
        self.clocks: dict[int, Clock] = {}
        self.commands = [name.removeprefix("do_") for name in vars(GtpEngine) if name.startswith("do_")]
        player.warm_up()

    def answers(self, lines: Iterable[str]) -> Iterator[str]:
        """An answer for each line that holds a command, until `quit`."""
        for line in lines:
            words = re.sub(r"[\x00-\x08\x0a-\x1f\x7f\ufeff]", "", line.partition("#")[0]).split()
            number = words.pop(0) if words and words[0].isdigit() else ""
            if not words and not number:
                continue
            name = words[0].lower() if words else ""
            try:
                yield f"={number} {self._run(name, words[1:])}\n\n"
            except UserError as error:
                yield f"?{number} {' '.join(str(error).split())}\n\n"
            if name == "quit":
                return

    def _run(self, name: str, arguments: list[str]) -> str:
        if name not in self.commands:
            raise UserError("unknown command")
        command = getattr(self, f"do_{name}")
        try:
            inspect.signature(command).bind(*arguments)
        except TypeError:
            raise UserError("syntax error") from None
        return command(*arguments) or ""

    def do_protocol_version(self) -> str:
        return "2"

    def do_name(self) -> str:
        return "Plyground"

    def do_version(self) -> str:
        return version("plyground")

    def do_known_command(self, name: str) -> str:
        return str(name.lower() in self.commands).lower()

    def do_list_commands(self) -> str:
        return "\n".join(self.commands)

    def do_quit(self) -> None:
        """`answers` stops after this."""

    def do_boardsize(self, size: str) -> None:
        if _parse_number(size) != SIZE:
            raise UserError("unacceptable size")
        self.do_clear_board()

    def do_clear_board(self) -> None:
        self.board = GtpBoard(self.board.game, Setup(komi=self.board.setup.komi))
        self.clocks = {}

    def do_komi(self, komi: str) -> None:
        self.board = replace(self.board, setup=self.board.setup._replace(komi=parse_komi(komi)))

    def do_get_komi(self) -> str:
        return f"{self.board.setup.komi:g}"

    def do_fixed_handicap(self, stones: str) -> str:
        if _parse_number(stones) not in range(2, 10):
            raise UserError("invalid number of stones")
        names = [VERTICES[point] for point in sorted(star_points(int(_parse_number(stones))))]
        self.do_set_free_handicap(*names)
        return " ".join(names)

    def do_place_free_handicap(self, stones: str) -> str:
        """Place at most nine stones. The protocol lets an engine place fewer than asked, if it places nine."""
        return self.do_fixed_handicap("9" if 9 < _parse_number(stones) < POINTS else stones)

    def do_set_free_handicap(self, *vertices: str) -> None:
        current = setup_of(self.board.position.state)
        stones = frozenset(map(_parse_vertex, vertices))
        if current.black or current.white:
            raise UserError("board not empty")
        if not 2 <= len(stones) == len(vertices) < POINTS or POINTS in stones:
            raise UserError("bad vertex list")
        self.board = GtpBoard(self.board.game, Setup(stones, side=WHITE, komi=current.komi))

    def do_play(self, colour: str, vertex: str) -> None:
        mover = _parse_colour(colour)
        move = _parse_vertex(vertex)
        try:
            self.board = self.board.after(mover, move)
        except UserError:
            raise UserError("illegal move") from None

    def do_genmove(self, colour: str) -> str:
        started = time.monotonic()
        mover = _parse_colour(colour)
        if (vertex := self.do_reg_genmove(colour)) != "resign":
            self.do_play(colour, vertex)
        clock = self.clocks.get(mover, self.initial_clock)
        if clock and not clock.moves:  # for a controller that sends no time_left
            self.clocks[mover] = clock._replace(seconds=max(0.0, clock.seconds - (time.monotonic() - started)))
        return vertex

    def do_reg_genmove(self, colour: str) -> str:
        """Choose a move without playing it."""
        position = self.board.for_mover(_parse_colour(colour))
        player = self.player
        if clock := self.clocks.get(position.side, self.initial_clock):
            moves_to_go = max(MIN_MOVES_TO_GO, len(position.legal_moves) // 2)
            player = with_time_limit(player, clock.seconds_for_move(moves_to_go))
        decision = player.decide(position, None if self.seed is None else self.seed + len(self.board.moves))
        resigns = decision.win_probability is not None and decision.win_probability < self.resign_below
        return position.move_name(RESIGN if resigns else decision.move)

    def do_undo(self) -> None:
        if not self.board.moves:
            raise UserError("cannot undo")
        self.board = replace(self.board, moves=self.board.moves[:-1])

    def do_time_settings(self, main: str, overtime: str, stones: str) -> None:
        """Start both clocks. Overtime for no stones means no limit, and so does no time at all."""
        seconds, period, moves = map(_parse_number, (main, overtime, stones))
        is_limited = moves > 0 if period else seconds > 0
        self.initial_clock = Clock(seconds, 0, period / max(1, moves)) if is_limited else None
        self.clocks = {}
        self.has_no_limit = not is_limited

    def do_time_left(self, colour: str, seconds: str, stones: str) -> None:
        overtime = self.initial_clock.overtime_per_move if self.initial_clock else 0.0
        clock = Clock(_parse_number(seconds), int(_parse_number(stones)), overtime)
        if clock.seconds or not self.has_no_limit:  # a GUI with no clock may still send zeros
            self.clocks[_parse_colour(colour)] = clock

    def do_final_score(self) -> str:
        return score_text(self.board.position.state)

    def do_final_status_list(self, status: str) -> str:
        """The stones with this status. Under these rules every stone on the board is alive."""
        if status.lower() not in ("alive", "dead", "seki"):
            raise UserError("syntax error")
        current = setup_of(self.board.position.state)
        return " ".join(VERTICES[point] for point in sorted(current.black | current.white) if status.lower() == "alive")

    def do_loadsgf(self, first_word: str, *more_words: str) -> str:
        """Load a file's first game, up to a numbered move, and return whose turn it is. The name may hold spaces."""
        words = [first_word, *more_words]
        plies = max(0, int(words.pop()) - 1) if re.fullmatch(r"\d{1,9}", words[-1]) and more_words else None
        path = Path(" ".join(words))
        try:
            text = next((text for source in open_all(path, [".sgf"]) for text in split_games(source)), b"")
            if not text:
                raise UserError("it holds no SGF")
            info, setup, moves = read_main_line(text)
            setup = setup if "KM" in info else setup._replace(komi=self.board.setup.komi)
            board = GtpBoard(self.board.game, setup, tuple(moves[:plies]))
            side = board.position.side  # this replays the moves, and so checks them
        except (RejectedError, UserError) as error:
            raise UserError(f"cannot load file: {error}") from None
        self.board = board
        return COLOURS[moves[len(board.moves)][0] if len(board.moves) < len(moves) else side]

    def do_showboard(self) -> str:
        return "\n" + self.board.game.draw(self.board.position.state)


def _parse_colour(text: str) -> int:
    if text.lower() not in ("b", "w", *COLOURS):
        raise UserError("syntax error")
    return "bw".index(text.lower()[0])


def _parse_vertex(text: str) -> int:
    names = [name.lower() for name in VERTICES]
    if text.lower() not in names:
        raise UserError("illegal move" if re.fullmatch(r"[a-zA-Z]\d+", text) else "syntax error")
    return names.index(text.lower())


def _parse_number(text: str) -> float:
    with suppress(ValueError):
        if isfinite(number := float(text)):
            return max(0.0, number)
    raise UserError("syntax error")

"""The Go Text Protocol, version 2. Each `do_` method is a command, and its parameters are the command's."""

import inspect
import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib.metadata import version
from math import isfinite
from pathlib import Path

from plyground.formats.filters import RejectedError
from plyground.formats.sgf import read_main_line
from plyground.formats.sgf_text import split_games
from plyground.formats.sources import open_all
from plyground.games.go.counting import score_text
from plyground.games.go.points import POINTS, SIZE
from plyground.games.go.rules import WHITE
from plyground.games.go.setups import COLOURS, VERTICES, Setup, parse_komi, setup_of, star_points
from plyground.games.position import RESIGN
from plyground.players.player import Player
from plyground.protocols.clock import Clock, hurried
from plyground.protocols.free_board import FreeBoard
from plyground.system.errors import UserError

FEWEST_MOVES_TO_COME = 12


class GtpEngine:
    def __init__(self, player: Player, resign_below: float = 0.0, seed: int | None = None) -> None:
        self.player, self.resign_below, self.seed = player, resign_below, seed
        self.board = FreeBoard(player.game)
        self.fresh_clock: Clock | None = None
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
        if _number(size) != SIZE:
            raise UserError("unacceptable size")
        self.do_clear_board()

    def do_clear_board(self) -> None:
        self.board, self.clocks = FreeBoard(self.board.game, Setup(komi=self.board.setup.komi)), {}

    def do_komi(self, komi: str) -> None:
        self.board = replace(self.board, setup=self.board.setup._replace(komi=parse_komi(komi)))

    def do_get_komi(self) -> str:
        return f"{self.board.setup.komi:g}"

    def do_fixed_handicap(self, stones: str) -> str:
        if _number(stones) not in range(2, 10):
            raise UserError("invalid number of stones")
        names = [VERTICES[point] for point in sorted(star_points(int(_number(stones))))]
        self.do_set_free_handicap(*names)
        return " ".join(names)

    def do_place_free_handicap(self, stones: str) -> str:
        """The protocol lets an engine place fewer than asked, if it places at least nine."""
        return self.do_fixed_handicap("9" if 9 < _number(stones) < POINTS else stones)

    def do_set_free_handicap(self, *vertices: str) -> None:
        now, stones = setup_of(self.board.position.state), frozenset(map(_move, vertices))
        if now.black or now.white:
            raise UserError("board not empty")
        if not 2 <= len(stones) == len(vertices) < POINTS or POINTS in stones:
            raise UserError("bad vertex list")
        self.board = FreeBoard(self.board.game, Setup(stones, side=WHITE, komi=now.komi))

    def do_play(self, colour: str, vertex: str) -> None:
        mover, move = _colour(colour), _move(vertex)
        try:
            self.board = self.board.after(mover, move)
        except UserError:
            raise UserError("illegal move") from None

    def do_genmove(self, colour: str) -> str:
        started, mover = time.monotonic(), _colour(colour)
        if (vertex := self.do_reg_genmove(colour)) != "resign":
            self.do_play(colour, vertex)
        clock = self.clocks.get(mover, self.fresh_clock)
        if clock and not clock.moves:  # for a controller that sends no time_left
            self.clocks[mover] = clock._replace(seconds=max(0.0, clock.seconds - (time.monotonic() - started)))
        return vertex

    def do_reg_genmove(self, colour: str) -> str:
        position, player = self.board.for_mover(_colour(colour)), self.player
        if clock := self.clocks.get(position.side, self.fresh_clock):
            player = hurried(player, clock.seconds_for_move(max(FEWEST_MOVES_TO_COME, len(position.legal_moves) // 2)))
        decision = player.decide(position, None if self.seed is None else self.seed + len(self.board.moves))
        hopeless = decision.win_probability is not None and decision.win_probability < self.resign_below
        return position.move_name(RESIGN if hopeless else decision.move)

    def do_undo(self) -> None:
        if not self.board.moves:
            raise UserError("cannot undo")
        self.board = replace(self.board, moves=self.board.moves[:-1])

    def do_time_settings(self, main: str, overtime: str, stones: str) -> None:
        """Overtime for no stones means no limit, and so does no time at all."""
        seconds, period, moves = map(_number, (main, overtime, stones))
        is_limited = moves > 0 if period else seconds > 0
        self.fresh_clock, self.clocks = Clock(seconds, 0, period / max(1, moves)) if is_limited else None, {}
        self.has_no_limit = not is_limited

    def do_time_left(self, colour: str, seconds: str, stones: str) -> None:
        clock = (self.fresh_clock or Clock(0))._replace(seconds=_number(seconds), moves=int(_number(stones)))
        if clock.seconds or not self.has_no_limit:  # a GUI with no clock may still send zeros
            self.clocks[_colour(colour)] = clock

    def do_final_score(self) -> str:
        return score_text(self.board.position.state)

    def do_final_status_list(self, status: str) -> str:
        """Under these rules every stone on the board is alive."""
        if status.lower() not in ("alive", "dead", "seki"):
            raise UserError("syntax error")
        now = setup_of(self.board.position.state)
        return " ".join(VERTICES[point] for point in sorted(now.black | now.white) if status.lower() == "alive")

    def do_loadsgf(self, first_word: str, *more_words: str) -> str:
        """The position before the numbered move of the file's first game, or at its end. The name may hold spaces."""
        words = [first_word, *more_words]
        before = max(1, int(words.pop())) if re.fullmatch(r"\d{1,9}", words[-1]) and more_words else None
        path = Path(" ".join(words))
        try:
            text = next((text for source in open_all(path, [".sgf"]) for text in split_games(source)), b"")
            if not text:
                raise UserError("it holds no SGF")
            info, setup, moves = read_main_line(text)
            setup = setup if "KM" in info else setup._replace(komi=self.board.setup.komi)
            board = FreeBoard(self.board.game, setup, tuple(moves[: before and before - 1]))
            turn = moves[len(board.moves)][0] if len(board.moves) < len(moves) else None
            side = board.position.side
        except (RejectedError, UserError) as error:
            raise UserError(f"cannot load file: {error}") from None
        self.board = board
        return COLOURS[side if turn is None else turn]

    def do_showboard(self) -> str:
        return "\n" + self.board.game.draw(self.board.position.state)


def _colour(text: str) -> int:
    if text.lower() not in ("b", "w", *COLOURS):
        raise UserError("syntax error")
    return "bw".index(text.lower()[0])


def _move(text: str) -> int:
    names = [name.lower() for name in VERTICES]
    if text.lower() not in names:
        raise UserError("illegal move" if re.fullmatch(r"[a-zA-Z]\d+", text) else "syntax error")
    return names.index(text.lower())


def _number(text: str) -> float:
    try:
        if isfinite(number := float(text)):
            return max(0.0, number)
    except ValueError:
        pass
    raise UserError("syntax error")

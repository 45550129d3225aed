"""A GTP engine, such as GNU Go or GRhino, as a player. It only chooses moves: our rules judge and count every game."""

import time
from dataclasses import dataclass
from functools import partial
from math import ceil, floor
from pathlib import Path

import numpy as np

from plyground.games.game import Game
from plyground.games.position import RESIGN, Position
from plyground.players.engine import GameClock, OutsidePlayer
from plyground.players.player import Decision, only_move
from plyground.players.programs import EngineError, Program, find_program
from plyground.players.specs import GtpSpec
from plyground.system.errors import UserError, excerpt

COLOURS = ("black", "white")


class RefusalError(EngineError):
    """The engine answered a command with '?'."""


class Engine:
    """One process, which follows one game. It is started when first asked, and again after `close`."""

    def __init__(self, arguments: tuple[str, ...], timeout: float, spec: GtpSpec | None = None) -> None:
        self.arguments, self.timeout = arguments, timeout
        self.spec = spec or GtpSpec()
        self.clock = GameClock(self.spec)
        self._program: Program | None = None
        self._plies_told = 0

    def ask(self, command: str) -> str:
        program = self._program = self._program or Program(self.arguments)
        program.send(command)
        deadline = time.monotonic() + (self.clock.seconds_left or 0) + self.timeout
        while not (first := program.receive(deadline)).startswith(("=", "?")):
            pass  # a banner, or a spare blank line
        answer = "\n".join([first[1:].strip(), *iter(lambda: program.receive(deadline), "")])
        if first.startswith("?"):
            raise RefusalError(f"it answered {excerpt(answer)} to '{command}'")
        return answer

    def choose(self, position: Position) -> Decision:
        if [position.move_name(move) for move in position.legal_moves[:2]] == ["pass"]:
            return only_move(int(position.legal_moves[0]))  # some Othello engines skip such a turn by themselves
        if self._program is None:
            self._set_up(position)
        self._tell_moves(position)
        if self.clock.seconds_left is not None:
            self.ask(f"time_left {COLOURS[position.side]} {max(1, floor(self.clock.seconds_left))} 0")
        return self.clock.run(partial(self._generate_move, position))

    def close(self) -> None:
        if self._program is not None:
            self._program.close()
        self._program, self._plies_told = None, 0

    def _set_up(self, position: Position) -> None:
        """Send the starting board, the options and the clock. A refusal is final, since a new process would agree."""
        assert position.game.gtp_setup is not None
        try:
            for command in position.game.gtp_setup(position.line.states[0]):
                self.ask(command)
            for name, value in self.spec.option:
                self._set_option(name, value)
            if self.spec.clock and self._knows("kata-time_settings"):
                self.ask(f"kata-time_settings fischer {self.spec.clock:g} {self.spec.increment:g}")
            elif self.spec.clock:
                self.ask(f"time_settings {ceil(self.spec.clock)} 0 0")  # the increment shows in each time_left
        except RefusalError as error:
            command = excerpt(self.spec.command, 200)
            raise UserError(f"The engine {command} cannot play this game of {position.game.name}: {error}.") from None

    def _set_option(self, name: str, value: str) -> None:
        """GTP has no options of its own. They are commands, or else KataGo's or Leela Zero's parameters."""
        if self._knows(name.split()[0]):
            self.ask(f"{name} {value}")
        elif self._knows("kata-set-param"):
            self.ask(f"kata-set-param {name} {value}")
        elif self._knows("lz-setoption"):
            self.ask(f"lz-setoption name {name} value {value}")
        else:
            raise RefusalError(f"it has no command or option {excerpt(name)}")

    def _knows(self, command: str) -> bool:
        return self.ask(f"known_command {command}").lower() == "true"

    def _tell_moves(self, position: Position) -> None:
        for ply in range(self._plies_told, len(position.moves)):
            mover = (position.side + len(position.moves) - ply) % 2
            name = position.game.move_names[position.moves[ply]]
            try:
                self.ask(f"play {COLOURS[mover]} {name}")
            except RefusalError:
                if name != "pass":  # an engine that skips turns by itself may not know the word
                    raise

    def _generate_move(self, position: Position) -> Decision:
        answer = self.ask(f"genmove {COLOURS[position.side]}")
        self._plies_told = len(position.moves) + 1
        try:
            return only_move(RESIGN if answer.lower() == "resign" else position.parse_move(answer))
        except UserError:
            raise EngineError(f"it chose {excerpt(answer)}, which is not a legal move") from None


@dataclass(frozen=True)
class GtpPlayer(OutsidePlayer):
    spec: GtpSpec

    def __post_init__(self) -> None:
        if self.game.gtp_setup is None:
            raise UserError(f"A GTP engine cannot play {self.game.name}.")
        self.arguments(seed=1)

    def arguments(self, seed: int) -> tuple[str, ...]:
        """GNU Go's own defaults are territory scoring, simple ko and a seed from the clock."""
        program, *given = find_program(self.spec.command)
        if "gnugo" not in Path(program).name.lower():
            if only_gnugos := sorted(self.spec.model_fields_set & {"level", "strict"}):
                raise UserError(
                    f"'{only_gnugos[0]}' is for GNU Go, which is known by 'gnugo' in its file's name. "
                    f"{Path(program).name} has none: rename it, or put another engine's options in its command."
                )
            return (program, *given)
        if self.game.name != "go9":
            raise UserError(
                f"GNU Go cannot play {self.game.name}. Name an engine that does, as in gtp:command=gtp-rhino."
            )
        options = f"--mode gtp --chinese-rules --positional-superko --level {self.spec.level} --seed {seed}".split()
        return (program, *options, *["--capture-all-dead", "--never-resign"] * self.spec.strict, *given)

    def new_engine(self, rng: np.random.Generator) -> Engine:
        return Engine(self.arguments(int(rng.integers(1, 2**31))), self.spec.timeout, self.spec)


def engine_version(game: Game, spec: GtpSpec) -> str:
    engine = Engine(GtpPlayer(game, spec).arguments(seed=1), spec.timeout)
    try:
        return f"{engine.ask('name')} {engine.ask('version')}"
    except EngineError as error:
        raise UserError(f"{excerpt(spec.command, 200)} does not speak GTP: {error}.") from None
    finally:
        engine.close()

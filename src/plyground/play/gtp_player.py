"""A GTP engine, such as GNU Go, as a player. It only chooses moves: our rules judge and count every game."""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from plyground.errors import UserError, excerpt
from plyground.games.contract import Game
from plyground.games.position import RESIGN, Position
from plyground.play.outside import OutsidePlayer
from plyground.play.players import Decision, only_move
from plyground.play.programs import EngineError, Program, find_program
from plyground.play.specs import GtpSpec

COLOURS = ("black", "white")


class Engine:
    """One process, which follows one game. It is started when first asked, and again after `close`."""

    def __init__(self, arguments: tuple[str, ...], timeout: float) -> None:
        self.arguments, self.timeout = arguments, timeout
        self._program: Program | None = None
        self._plies_told = 0

    def ask(self, command: str) -> str:
        program = self._program = self._program or Program(self.arguments)
        program.send(command)
        deadline = time.monotonic() + self.timeout
        while not (first := program.receive(deadline)).startswith(("=", "?")):
            pass  # a banner, or a spare blank line
        answer = "\n".join([first[1:].strip(), *iter(lambda: program.receive(deadline), "")])
        if first.startswith("?"):
            raise EngineError(f"it answered {excerpt(answer)} to '{command}'")
        return answer

    def choose(self, position: Position) -> Decision:
        if self._program is None:
            assert position.game.gtp_setup is not None
            for command in position.game.gtp_setup(position.line.states[0]):
                self.ask(command)
        for ply in range(self._plies_told, len(position.moves)):
            mover = (position.side + len(position.moves) - ply) % 2
            self.ask(f"play {COLOURS[mover]} {position.game.move_names[position.moves[ply]]}")
        answer = self.ask(f"genmove {COLOURS[position.side]}")
        self._plies_told = len(position.moves) + 1
        try:
            return only_move(RESIGN if answer.lower() == "resign" else position.parse_move(answer))
        except UserError:
            raise EngineError(f"it chose {excerpt(answer)}, which is not a legal move") from None

    def close(self) -> None:
        if self._program is not None:
            self._program.close()
        self._program, self._plies_told = None, 0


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
        options = f"--mode gtp --chinese-rules --positional-superko --level {self.spec.level} --seed {seed}".split()
        return (program, *options, *["--capture-all-dead", "--never-resign"] * self.spec.strict, *given)

    def new_engine(self, rng: np.random.Generator) -> Engine:
        return Engine(self.arguments(int(rng.integers(1, 2**31))), self.spec.timeout)


def engine_version(game: Game, spec: GtpSpec) -> str:
    engine = Engine(GtpPlayer(game, spec).arguments(seed=1), spec.timeout)
    try:
        return f"{engine.ask('name')} {engine.ask('version')}"
    except EngineError as error:
        raise UserError(f"{excerpt(spec.command, 200)} does not speak GTP: {error}.") from None
    finally:
        engine.close()

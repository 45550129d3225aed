"""A GTP engine, such as GNU Go, as a player. It only chooses moves: our rules judge and count every game."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar

import numpy as np

from plyground.console import say
from plyground.errors import UserError, excerpt
from plyground.games.contract import Game
from plyground.games.position import RESIGN, Position
from plyground.play.players import Decision, Generators, Player
from plyground.play.programs import EngineError, Program, find_program
from plyground.play.specs import GtpSpec

ATTEMPTS = 3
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

    def choose(self, position: Position) -> int:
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
            return RESIGN if answer.lower() == "resign" else position.parse_move(answer)
        except UserError:
            raise EngineError(f"it chose {excerpt(answer)}, which is not a legal move") from None

    def close(self) -> None:
        if self._program is not None:
            self._program.close()
        self._program, self._plies_told = None, 0


@dataclass(frozen=True)
class GtpPlayer(Player):
    games_at_once: ClassVar[int] = 8  # each has a process
    spec: GtpSpec
    engines: dict[np.random.Generator, Engine] | None = field(default=None, compare=False)
    """While seated, the engine of each game, which is known by its generator."""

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

    @contextmanager
    def seated(self) -> Iterator[Player]:
        engines: dict[np.random.Generator, Engine] = {}
        try:
            yield replace(self, engines=engines)
        finally:
            for engine in engines.values():
                engine.close()

    def decide_all(self, positions: list[Position], rngs: Generators) -> list[Decision]:
        return [self._decide(position, rng) for position, rng in zip(positions, rngs, strict=True)]

    def _decide(self, position: Position, rng: np.random.Generator) -> Decision:
        if self.engines is None:
            with self.seated() as player:
                return player.decide_all([position], [rng])[0]
        if rng not in self.engines:
            self.engines[rng] = Engine(self.arguments(int(rng.integers(1, 2**31))), self.spec.timeout)
        for attempt in range(1, ATTEMPTS + 1):
            try:
                move = self.engines[rng].choose(position)
                return Decision(move, None, np.array([move]), np.ones(1))
            except EngineError as error:
                self.engines[rng].close()
                failure = (
                    f"The engine {excerpt(self.spec.command, 200)} failed after {excerpt(str(position))}: {error}."
                )
                if attempt < ATTEMPTS:
                    say(f"Warning: {failure} It is started again.")
        raise UserError(f"{failure} That was try {ATTEMPTS}, so no result is counted. Check the command and 'timeout'.")


def engine_version(game: Game, spec: GtpSpec) -> str:
    engine = Engine(GtpPlayer(game, spec).arguments(seed=1), spec.timeout)
    try:
        return f"{engine.ask('name')} {engine.ask('version')}"
    except EngineError as error:
        raise UserError(f"{excerpt(spec.command, 200)} does not speak GTP: {error}.") from None
    finally:
        engine.close()

"""What the players that run another program share: a process for each game, which is started again if it fails."""

import time
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import ClassVar, Protocol

import numpy as np

from plyground.games.position import RESIGN, Position
from plyground.players.player import Decision, Generators, Player, only_move
from plyground.players.programs import EngineError
from plyground.players.specs import EngineSpec
from plyground.system.console import say
from plyground.system.errors import UserError, excerpt

ATTEMPTS = 3
TIME_MARGIN = 0.05  # seconds past its clock that an engine is forgiven, for the delay of the pipes


class Engine(Protocol):
    """One process. It is started when first asked, and again after `close`."""

    def choose(self, position: Position) -> Decision: ...

    def close(self) -> None: ...


class GameClock:
    """An engine's time in one game. Only its searches count, and not starting it or sending it the position."""

    def __init__(self, spec: EngineSpec) -> None:
        self.seconds_left = spec.clock
        self.increment = spec.increment

    def run(self, search: Callable[[], Decision]) -> Decision:
        """Time a search. Return its decision, or a loss on time if it came too late."""
        started = time.monotonic()
        decision = search()
        if self.seconds_left is None:
            return decision
        self.seconds_left -= time.monotonic() - started
        if self.seconds_left < -TIME_MARGIN:
            return only_move(RESIGN, out_of_time=1)
        self.seconds_left = max(0.0, self.seconds_left) + self.increment
        return decision


@dataclass(frozen=True)
class OutsidePlayer(Player):
    games_at_once: ClassVar[int] = 8
    spec: EngineSpec
    engines: dict[np.random.Generator, Engine] | None = field(default=None, compare=False)
    """While seated, the engine of each game, which is known by its generator."""

    @abstractmethod
    def new_engine(self, rng: np.random.Generator) -> Engine: ...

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
            self.engines[rng] = self.new_engine(rng)
        return insist(self.engines[rng], position, self.spec.command)


def insist(engine: Engine, position: Position, command: str) -> Decision:
    """A failure is never a result: the engine is started again and asked again."""
    for attempt in range(1, ATTEMPTS + 1):
        try:
            return engine.choose(position)
        except EngineError as error:
            engine.close()
            failure = f"The engine {excerpt(command, 200)} failed after {excerpt(str(position))}: {error}."
            if attempt < ATTEMPTS:
                say(f"Warning: {failure} It is started again.")
    raise UserError(f"{failure} That was try {ATTEMPTS}, so no result is counted. Check the command and 'timeout'.")

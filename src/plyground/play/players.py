"""The players. Each keeps nothing between moves, and decides for many positions at once."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from plyground.errors import UserError
from plyground.games.arrays import Ints
from plyground.games.contract import Game
from plyground.games.position import Position
from plyground.models.devices import Device
from plyground.models.evaluators import search_for
from plyground.models.model import Model
from plyground.play.specs import MctsSpec, MinimaxSpec, PolicySpec, RolloutSpec
from plyground.search.budget import Budget
from plyground.search.minimax import best_move
from plyground.search.result import SearchResult, pick
from plyground.search.rollout import rollout_search
from plyground.search.settings import PuctSettings

CACHE_MEGABYTES = 32
Generators = Sequence[np.random.Generator]


@dataclass(frozen=True)
class Decision:
    move: int
    value: float | None
    """The expected result for the side to move, from -1 to 1, if the player has an opinion."""
    moves: Ints
    weights: NDArray[Any]
    """How much the player favours each of `moves`: visit counts, or priors."""
    details: dict[str, int] = field(default_factory=dict)

    @property
    def policy(self) -> dict[int, float]:
        return dict(sorted(zip(self.moves.tolist(), (self.weights / self.weights.sum()).tolist(), strict=True)))

    @property
    def win_probability(self) -> float | None:
        """The value as a chance of winning, a draw counting as half a win."""
        return None if self.value is None else (1 + self.value) / 2


@dataclass(frozen=True)
class Player(ABC):
    games_at_once: ClassVar[int] = 64
    game: Game

    @contextmanager
    def seated(self) -> Iterator["Player"]:
        """The player to use for whole games. One that runs an outside engine keeps it running meanwhile."""
        yield self

    @abstractmethod
    def decide_all(self, positions: list[Position], rngs: Generators) -> list[Decision]:
        """A decision for each unfinished position, using only that position's generator."""

    def decide(self, position: Position, seed: int | None = None) -> Decision:
        if position.game.name != self.game.name:
            raise UserError(f"This player plays {self.game.name}, not {position.game.name}.")
        if position.finished:
            raise UserError(f"The game is over after '{position}', so there is no move to choose.")
        return self.decide_all([position], [np.random.default_rng(seed)])[0]


def by_visits(result: SearchResult, temperature: float, rng: np.random.Generator) -> Decision:
    move = int(result.moves[pick(result.visit_counts, result.best, temperature, rng)])
    return Decision(move, result.value, result.moves, result.visit_counts, {"simulations": result.simulations})


@dataclass(frozen=True)
class RandomPlayer(Player):
    def decide_all(self, positions: list[Position], rngs: Generators) -> list[Decision]:
        options = [position.legal_moves for position in positions]
        return [
            Decision(int(rng.choice(moves)), None, moves, np.ones(len(moves)))
            for moves, rng in zip(options, rngs, strict=True)
        ]


@dataclass(frozen=True)
class RolloutPlayer(Player):
    spec: RolloutSpec

    def decide_all(self, positions: list[Position], rngs: Generators) -> list[Decision]:
        budget = self.spec.budget()
        return [
            by_visits(
                rollout_search(position, budget, self.spec.c, int(rng.integers(2**63))),
                self.spec.temperature,
                rng,
            )
            for position, rng in zip(positions, rngs, strict=True)
        ]


@dataclass(frozen=True)
class MinimaxPlayer(Player):
    spec: MinimaxSpec

    def decide_all(self, positions: list[Position], rngs: Generators) -> list[Decision]:
        decisions = []
        for position, rng in zip(positions, rngs, strict=True):
            move, value, depth, nodes = best_move(position, self.spec.max_depth(), self.spec.seconds, rng)
            moves = position.legal_moves
            decisions.append(Decision(move, value, moves, 1.0 * (moves == move), {"depth": depth, "nodes": nodes}))
        return decisions


@dataclass(frozen=True)
class PolicyPlayer(Player):
    """The network alone: a search of no simulations."""

    spec: PolicySpec
    model: Model
    device: Device

    def decide_all(self, positions: list[Position], rngs: Generators) -> list[Decision]:
        search = search_for(self.game, self.model, self.device, CACHE_MEGABYTES)
        decisions = []
        for result, rng in zip(search.search(positions, Budget(0), PuctSettings(proofs=False)), rngs, strict=True):
            move = int(result.moves[pick(result.priors, result.best, self.spec.temperature, rng)])
            decisions.append(Decision(move, result.value, result.moves, result.priors))
        return decisions


@dataclass(frozen=True)
class MctsPlayer(Player):
    spec: MctsSpec
    model: Model
    device: Device

    def decide_all(self, positions: list[Position], rngs: Generators) -> list[Decision]:
        search = search_for(self.game, self.model, self.device, CACHE_MEGABYTES)
        results = search.search(positions, self.spec.budget(), self.spec)
        return [by_visits(result, self.spec.temperature, rng) for result, rng in zip(results, rngs, strict=True)]

"""The players. Each decides for many positions at once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from plyground.games.arrays import Ints
from plyground.games.game import Game
from plyground.games.position import Position
from plyground.models.devices import Device
from plyground.models.evaluators import new_evaluator, search_for
from plyground.models.folder import Model
from plyground.players.specs import MctsSpec, PolicySpec, RolloutSpec
from plyground.search.budget import Budget, Overseer
from plyground.search.guided import GuidedSearch
from plyground.search.result import SearchResult, pick
from plyground.search.rollout import rollout_search
from plyground.search.settings import PuctSettings
from plyground.system.errors import UserError

CACHE_MEGABYTES = 32
Generators = Sequence[np.random.Generator]
Kept = TypeVar("Kept")


@dataclass(frozen=True)
class Decision:
    move: int
    value: float | None
    """The expected result for the side to move, from -1 to 1, if the player has an opinion."""
    moves: Ints
    weights: NDArray[Any]
    """How much the player favours each of `moves`: visit counts, or priors."""
    details: dict[str, float] = field(default_factory=dict)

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

    @property
    def needs_gpu(self) -> bool:
        return getattr(self, "device", "cpu") != "cpu"

    @contextmanager
    def seated(self) -> Iterator["Player"]:
        """The player to use for whole games. One that runs an outside engine keeps it running meanwhile."""
        yield self

    @abstractmethod
    def decide_all(self, positions: list[Position], rngs: Generators) -> list[Decision]:
        """A decision for each unfinished position, using only that position's generator."""

    def timed(self, seconds: float, overseer: Overseer | None = None) -> Self:
        """The same player, thinking for these seconds unless a limit that it was given stops it sooner."""
        return self

    def forget(self) -> None:  # noqa: B027  # most players keep nothing
        """Drop whatever a timed search keeps from move to move."""

    def warm_up(self) -> None:
        """Compile and load what it needs, before any clock runs or any worker starts."""
        self.timed(0.001).decide(self.game.position(), 0)

    def decide(self, position: Position, seed: int | None = None) -> Decision:
        if position.game.name != self.game.name:
            raise UserError(f"This player plays {self.game.name}, not {position.game.name}.")
        if position.finished:
            raise UserError(f"The game is over after '{position}', so there is no move to choose.")
        return self.decide_all([position], [np.random.default_rng(seed)])[0]


class SearchMemory:
    """One player's search, with its tables and caches. On a clock they save time, so no other player may share them."""

    def __init__(self) -> None:
        self._settings: Hashable = None
        self._search: object = None

    def get(self, settings: Hashable, new_search: Callable[[], Kept]) -> Kept:
        """The search that was made for these settings, or else a new one."""
        if settings != self._settings:
            self._search = new_search()
            self._settings = settings
        return cast(Kept, self._search)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy that is sent to a worker starts empty."""
        return SearchMemory, ()


@dataclass(frozen=True)
class Searcher(Player):
    """A player whose spec has `seconds`. The copies that `timed` makes are the same player, and share its memory."""

    spec: Any
    overseer: Overseer | None = field(default=None, kw_only=True, compare=False)
    memory: SearchMemory = field(default_factory=SearchMemory, kw_only=True, compare=False, repr=False)

    @contextmanager
    def seated(self) -> Iterator[Player]:
        yield replace(self, memory=SearchMemory())

    def timed(self, seconds: float, overseer: Overseer | None = None) -> Self:
        spec = self.spec.model_copy(update={"seconds": min(seconds, self.spec.seconds or seconds)})
        return replace(self, spec=spec, overseer=overseer)


def only_move(move: int, value: float | None = None, **details: float) -> Decision:
    """The decision of a player that has no opinion of the other moves."""
    return Decision(move, value, np.array([move]), np.ones(1), details)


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
class RolloutPlayer(Searcher):
    spec: RolloutSpec

    def decide_all(self, positions: list[Position], rngs: Generators) -> list[Decision]:
        budget = self.spec.budget(self.overseer)
        return [
            by_visits(
                rollout_search(position, budget, self.spec.c, int(rng.integers(2**63))),
                self.spec.temperature,
                rng,
            )
            for position, rng in zip(positions, rngs, strict=True)
        ]


@dataclass(frozen=True)
class PolicyPlayer(Player):
    """The network alone: a search of no simulations."""

    spec: PolicySpec
    model: Model
    device: Device

    def decide_all(self, positions: list[Position], rngs: Generators) -> list[Decision]:
        search = search_for(self.game, self.model, self.device, CACHE_MEGABYTES, self.spec.precision)
        decisions = []
        for result, rng in zip(search.search(positions, Budget(0), PuctSettings(proofs=False)), rngs, strict=True):
            move = int(result.moves[pick(result.priors, result.best, self.spec.temperature, rng)])
            decisions.append(Decision(move, result.value, result.moves, result.priors))
        return decisions


@dataclass(frozen=True)
class MctsPlayer(Searcher):
    spec: MctsSpec
    model: Model
    device: Device

    def decide_all(self, positions: list[Position], rngs: Generators) -> list[Decision]:
        results = self._search().search(positions, self.spec.budget(self.overseer), self.spec)
        return [by_visits(result, self.spec.temperature, rng) for result, rng in zip(results, rngs, strict=True)]

    def _search(self) -> GuidedSearch:
        """Without a clock the evaluation cache changes no result, so all the players of a model share one."""
        if self.spec.seconds is None:
            return search_for(self.game, self.model, self.device, CACHE_MEGABYTES, self.spec.precision)
        evaluator = new_evaluator(self.game, self.model, self.device, self.spec.precision)
        new_search = partial(GuidedSearch, self.game, self.model.info.encoding, evaluator, CACHE_MEGABYTES)
        return self.memory.get((self.model, self.device, self.spec.precision), new_search)

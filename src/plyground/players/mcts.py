"""The `mcts` player, which is AlphaZero's: a tree search that a network guides. Models are measured as this player."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from pydantic import Field

from plyground.games.game import Game
from plyground.games.position import Position
from plyground.models.devices import Device, resolve_device
from plyground.models.evaluators import new_evaluator, search_for
from plyground.models.folder import Model
from plyground.players.player import MAX_SECONDS, Decision, Generators, Player, SearchPlayer
from plyground.players.policy import PolicyPlayer, PolicySpec
from plyground.players.specs import CACHE_MEGABYTES, ModelSpec, TreeSpec, choose_by_visits
from plyground.search.batching import GuidedSearch
from plyground.search.settings import PuctSettings
from plyground.search.tree import MAX_SIMULATIONS
from plyground.system.settings import is_empty

PLAYING_C_PUCT = 0.77  # from a play study of the model v1


class MctsSpec(TreeSpec, ModelSpec, PuctSettings):
    help = "Searches by MCTS that a network guides, as AlphaZero does."
    default_sims = 100
    c_puct: float = Field(PLAYING_C_PUCT, gt=0, le=100)

    def build_with(self, game: Game, model: Model, device: Device) -> Player:
        return MctsPlayer(game, self, model, device)


@dataclass(frozen=True)
class MctsPlayer(SearchPlayer):
    """Searches all its positions together, so that the network evaluates their leaves in batches."""

    spec: MctsSpec
    model: Model
    device: Device

    def decide_all(self, positions: list[Position], rngs: Generators) -> list[Decision]:
        results = self._search().search(positions, self.spec.budget(self.overseer, self.explains), self.spec)
        return [choose_by_visits(result, self.spec.temperature, rng) for result, rng in zip(results, rngs, strict=True)]

    def _search(self) -> GuidedSearch:
        """Return the search. Without a clock its cache changes no result, so all the players of a model share one."""
        if self.spec.seconds is None:
            return search_for(self.game, self.model, self.device, CACHE_MEGABYTES, self.spec.precision)
        evaluator = new_evaluator(self.game, self.model, self.device, self.spec.precision)
        new_search = partial(GuidedSearch, self.game, self.model.info.encoding, evaluator, CACHE_MEGABYTES)
        return self.memory.get((self.model, self.device, self.spec.precision), new_search)


class PlaySettings(PuctSettings):
    """How a model plays when it is measured: the search keys of `evaluate` in `params.yaml`."""

    c_puct: float = Field(PLAYING_C_PUCT, gt=0, le=100)
    simulations: int = Field(32, ge=1, le=MAX_SIMULATIONS)
    """Simulations for each move, whenever a model is measured."""
    seconds: float | None = Field(None, gt=0, le=MAX_SECONDS, exclude_if=is_empty)
    """Seconds for each move, in place of `simulations`. Timed results do not repeat exactly."""
    temperature: float = Field(0.0, ge=0, le=100)
    """At 0 the most visited move is played; at 1, moves are drawn by their visits."""
    proofs: bool = False
    """Whether the search proves wins and losses. When off, results measure the network."""

    def spec(self) -> MctsSpec:
        """Return the same settings as the keys of an `mcts` player."""
        shared = self.model_dump(include={"temperature", *PuctSettings.model_fields})
        if self.seconds:
            return MctsSpec(seconds=self.seconds, **shared)
        return MctsSpec(sims=self.simulations, **shared)

    def limit(self) -> dict[str, float]:
        """Return what limits the search, as results record it: either its `seconds` or its `simulations`."""
        return {"seconds": self.seconds} if self.seconds else {"simulations": self.simulations}

    def with_simulations(self, simulations: int) -> Self:
        """Return the same settings with so many simulations a move, and with no clock."""
        return self.model_copy(update={"simulations": simulations, "seconds": None})


def limit_in_words(results: Mapping[str, Any]) -> str:
    """Return "32 simulations" or "0.01 s a move", for results that hold a `PlaySettings.limit`."""
    return f"{results['seconds']:g} s a move" if "seconds" in results else f"{results['simulations']} simulations"


NETWORK_ALONE = PlaySettings(simulations=1, proofs=False)


def network_player(game: Game, model: Model, settings: PlaySettings, device: Device = "cpu") -> Player:
    """Return a loaded model as a player. Without proofs, one simulation plays the network's own move."""
    if settings.simulations == 1 and not settings.seconds and not settings.proofs:
        return PolicyPlayer(game, PolicySpec(), model, resolve_device(device))
    return MctsPlayer(game, settings.spec(), model, resolve_device(device))

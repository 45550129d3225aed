"""The `rollout` player: MCTS with no network, which selects by UCT and values each leaf by one random game."""

from dataclasses import dataclass

from pydantic import Field

from plyground.games.game import Game
from plyground.games.position import Position
from plyground.players.player import Decision, Generators, Player, SearchPlayer
from plyground.players.specs import TreeSpec, choose_by_visits
from plyground.search.rollout import rollout_search


class RolloutSpec(TreeSpec):
    help = "Searches by plain MCTS, with one random game from each leaf."
    default_sims = 1000
    c: float = Field(1.2, ge=0, le=100)
    """The UCT constant, for results from -1 to 1. The default plays best in `benchmarks/baseline.py constants`."""

    def build(self, game: Game) -> Player:
        return RolloutPlayer(game, self)


@dataclass(frozen=True)
class RolloutPlayer(SearchPlayer):
    spec: RolloutSpec

    def decide_all(self, positions: list[Position], rngs: Generators) -> list[Decision]:
        budget = self.spec.budget(self.overseer, self.explains)
        decisions = []
        for position, rng in zip(positions, rngs, strict=True):
            result = rollout_search(position, budget, self.spec.c, int(rng.integers(2**63)))
            decisions.append(choose_by_visits(result, self.spec.temperature, rng))
        return decisions

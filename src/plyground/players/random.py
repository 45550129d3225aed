"""The `random` player. It is also the shortest example of a kind."""

from dataclasses import dataclass

import numpy as np

from plyground.games.game import Game
from plyground.games.position import Position
from plyground.players.player import Decision, Generators, Player, PlayerSpec


class RandomSpec(PlayerSpec):
    help = "Plays any legal move, each with the same chance."
    next_rung = "rollout:sims=100"

    def build(self, game: Game) -> Player:
        return RandomPlayer(game)


@dataclass(frozen=True)
class RandomPlayer(Player):
    def decide_all(self, positions: list[Position], rngs: Generators) -> list[Decision]:
        decisions = []
        for position, rng in zip(positions, rngs, strict=True):
            moves = position.legal_moves
            decisions.append(Decision(int(rng.choice(moves)), None, moves, np.ones(len(moves))))
        return decisions

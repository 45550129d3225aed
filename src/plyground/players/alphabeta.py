"""Alpha-beta as a player: `minimax` without a model, and `alphabeta` with one."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np
import safetensors.numpy

from plyground.games.game import Game
from plyground.games.position import Position
from plyground.models.devices import Device
from plyground.models.evaluators import new_evaluator
from plyground.models.folder import Model
from plyground.players.player import Decision, Generators, Searcher
from plyground.players.specs import AlphaBetaSpec, MinimaxSpec
from plyground.search.alphabeta.deepening import best_move
from plyground.search.alphabeta.searcher import AlphaBeta


@dataclass(frozen=True)
class AlphaBetaPlayer(Searcher):
    """On a clock it keeps its table from move to move. To a fixed depth it starts afresh, and so is repeatable."""

    games_at_once: ClassVar[int] = 1
    spec: MinimaxSpec
    model: Model | None = None
    device: Device = "cpu"

    def decide_all(self, positions: list[Position], rngs: Generators) -> list[Decision]:
        return [self._decide(position, rng) for position, rng in zip(positions, rngs, strict=True)]

    def forget(self) -> None:
        self._search().forget()

    def _search(self) -> AlphaBeta:
        spec = self.spec
        megabytes = spec.hash if spec.seconds else min(spec.hash, 2 ** (spec.max_depth() - 6))
        unlimited = spec.model_copy(update={"depth": None, "seconds": None})
        settings = (self.game, self.model, self.device, unlimited, megabytes)
        return self.memory.get(settings, partial(_new_search, *settings))

    def _decide(self, position: Position, rng: np.random.Generator) -> Decision:
        spec, moves, search = self.spec, position.legal_moves, self._search()
        if spec.seconds is None:
            search.forget()
        order = rng.permutation(moves).tolist()
        move, value, details = best_move(search, position, order, spec.max_depth(), spec.seconds, self.overseer)
        return Decision(move, value, moves, 1.0 * (moves == move), details)


def _new_search(game: Game, model: Model | None, device: Device, spec: MinimaxSpec, megabytes: float) -> AlphaBeta:
    selective = game.has_tactics if spec.selective is None else spec.selective
    if model is None or not isinstance(spec, AlphaBetaSpec):
        search = AlphaBeta(game, selective=selective, megabytes=megabytes)
    elif model.info.network.kind == "nnue":
        weights = safetensors.numpy.load(model.weights)
        search = AlphaBeta(game, model.info.encoding, weights=weights, selective=selective, megabytes=megabytes)
    else:
        network, policy = (
            new_evaluator(game, model, device, spec.precision),
            spec.policy and model.info.network.has_policy,
        )
        search = AlphaBeta(game, model.info.encoding, network, None, policy, selective, megabytes)
    search.score(game.position(), 1)  # compile off the clock
    search.forget()
    return search

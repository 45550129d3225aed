"""A player with an opening book."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from plyground.formats.books import Book
from plyground.games.position import Position
from plyground.players.player import Decision, Generators, Player
from plyground.search.budget import Overseer


@dataclass(frozen=True)
class BookPlayer(Player):
    """It draws a move by its weight in the book. Where the book has none, the player thinks for itself."""

    player: Player
    book: Book

    @property
    def needs_gpu(self) -> bool:
        return self.player.needs_gpu

    @contextmanager
    def seated(self) -> Iterator[Player]:
        with self.player.seated() as player:
            yield replace(self, player=player)

    def timed(self, seconds: float, overseer: Overseer | None = None) -> Self:
        return replace(self, player=self.player.timed(seconds, overseer))

    def forget(self) -> None:
        self.player.forget()

    def warm_up(self) -> None:
        self.book.weights(self.game.position())
        self.player.warm_up()

    def decide_all(self, positions: list[Position], rngs: Generators) -> list[Decision]:
        known = [self._from_book(position, rng) for position, rng in zip(positions, rngs, strict=True)]
        rest = [index for index, decision in enumerate(known) if decision is None]
        thought = iter(self.player.decide_all([positions[i] for i in rest], [rngs[i] for i in rest]) if rest else ())
        return [decision or next(thought) for decision in known]

    def _from_book(self, position: Position, rng: np.random.Generator) -> Decision | None:
        listed, moves = self.book.weights(position), position.legal_moves
        weights = np.array([listed.get(position.move_name(move), 0) for move in moves.tolist()], np.float64)
        if not weights.any():
            return None
        return Decision(int(rng.choice(moves, p=weights / weights.sum())), None, moves, weights, {"book": True})

"""A simul: one network plays many games at once, each at its own pace, so that its batches stay full."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from plyground.games.arrays import Floats
from plyground.games.game import Game
from plyground.games.line import Line
from plyground.games.position import Position
from plyground.search.guided import GuidedSearch, answer_leaves, gather_leaves
from plyground.search.settings import PuctSettings
from plyground.search.tree import IDLE, MAX_SIMULATIONS, bare_forest
from plyground.self_play.turns import TURN, Style, Turns, take_turns


class Turn(NamedTuple):
    board: int
    move: int
    value: float
    policy: dict[int, int]
    """It is empty after a quick search."""
    result: int | None
    """Once the game is over, for the side that would move next."""


class Simul:
    """A round is `gather`, the network, and `answer`. The network's part is the caller's, so that it can overlap."""

    def __init__(self, game: Game, search: GuidedSearch, settings: PuctSettings, style: Style, boards: int) -> None:
        self.search, self.style = search, style
        self.forest = bare_forest(game, boards, max(style.simulations, style.quick_simulations))
        self.forest.cursors["simulations"] = IDLE
        self.guide, self.batch = search.guide(settings, style.gumbel), search.batch(max(2, boards))
        self.turns = Turns(np.zeros(boards, TURN), *np.zeros((2, boards, game.max_moves), np.int64))
        self.free, self.waiting = list(range(boards)), 0

    @property
    def is_busy(self) -> bool:
        return len(self.free) < len(self.forest.cursors)

    def seat(self, position: Position, seed: int) -> int:
        """Start a game on a free board, and return the board."""
        board = self.free.pop()
        cursor = self.forest.cursors[board]
        ply = position.copy_into(Line(self.forest.states[board], self.forest.keys[board]))
        cursor["root_ply"], cursor["first_ply"], cursor["random"], cursor["simulations"] = ply, ply, seed, 0
        return board

    def gather(self) -> Floats:
        """The leaves that need the network. A lone one gets company, since alone it would be rounded differently."""
        self.waiting = gather_leaves(self.search.rules, self.forest, self.guide, self.batch, MAX_SIMULATIONS)
        self.search.effort.evaluations += self.waiting
        return self.batch.planes[: max(2, self.waiting)]

    def answer(self, logits: Floats, values: Floats) -> Iterator[Turn]:
        """Back the answers up, and make a move on each board whose search has ended."""
        rules, turns = self.search.rules, self.turns
        answer_leaves(rules, self.forest, self.guide, self.batch, logits, values[: self.waiting])
        made = take_turns(rules, self.forest, self.style, turns)
        for row, options, counts in zip(*(table[:made].tolist() for table in turns), strict=True):
            board, move, value, size, simulations, finished, result = row
            self.search.effort.simulations += simulations
            if finished:
                self.free.append(board)
            yield Turn(
                board, move, value, dict(zip(options[:size], counts, strict=False)), result if finished else None
            )

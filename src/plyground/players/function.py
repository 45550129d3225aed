"""A user's own player: a function of a position that returns a move, named as `players.py:greedy` or passed itself."""

import inspect
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from plyground.games.game import Game
from plyground.games.position import Position
from plyground.players.player import Decision, Generators, Player, PlayerSpec
from plyground.system.errors import UserError, excerpt
from plyground.system.own_code import Code, OwnCode, load

CHECK_GAMES = 20
CHECK_SECONDS = 2


class FunctionSpec(PlayerSpec):
    help = "Calls your own function of a position. FILE.py:NAME is short for function:code=FILE.py:NAME."
    code: Code

    def build(self, game: Game) -> Player:
        return FunctionPlayer(game, load(self.code))


@dataclass(frozen=True)
class FunctionPlayer(Player):
    """Plays the move whose number or name the function returns. If it has a parameter `rng`, it gets the game's own."""

    function: OwnCode

    def __post_init__(self) -> None:
        options = {"rng": None} if self._takes_rng else {}
        self.function.check_call(f"The player {self.function.name} must be a function of a position", None, **options)

    @cached_property
    def _takes_rng(self) -> bool:
        return callable(self.function.target) and "rng" in inspect.signature(self.function.target).parameters

    def decide_all(self, positions: list[Position], rngs: Generators) -> list[Decision]:
        decisions = []
        for position, rng in zip(positions, rngs, strict=True):
            answer = self.function(position, rng=rng) if self._takes_rng else self.function(position)
            move = self._legal_move(position, answer)
            moves = position.legal_moves
            decisions.append(Decision(move, None, moves, (moves == move).astype(np.float64)))
        return decisions

    def check(self) -> None:
        """Ask for a move in each position of some random games, for a few seconds at most."""
        rng = np.random.default_rng(0)
        deadline = time.monotonic() + CHECK_SECONDS
        for _ in range(CHECK_GAMES):
            position = self.game.position()
            while not position.finished and time.monotonic() < deadline:
                self.decide_all([position], [rng])
                position = position.after(rng.choice(position.legal_moves))

    def _legal_move(self, position: Position, answer: Any) -> int:
        legal = position.legal_moves.tolist()
        if isinstance(answer, Integral) and not isinstance(answer, bool) and int(answer) in legal:
            return int(answer)
        if isinstance(answer, str):
            with suppress(UserError):
                return position.parse_move(answer)
        shown = excerpt(answer) if isinstance(answer, str) else str(answer)[:60]
        choices = ", ".join(f"{move} or '{position.move_name(move)}'" for move in sorted(legal))
        raise UserError(
            f"The player {self.function.name} returned {shown}, an illegal move in the {self.game.name} position "
            f"'{position}'. It must return a legal move's number or name: {choices}."
        )

"""`PythonGame`, the base class of a game that is written in plain Python, with no Numba."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from random import Random
from typing import Any

from numpy.typing import ArrayLike

from plyground.games.game import Symmetries


class PythonGame(ABC):
    """The rules of a game for two sides. A state is any object that you like, and a move is an index of `move_names`.

    A subclass gives the first three attributes and the abstract methods. The rest is optional.
    """

    name: str
    move_names: Sequence[str]
    max_plies: int
    """A game of this many moves is drawn."""

    colours: tuple[str, str] = ("First", "Second")
    symmetries: Symmetries | None = None

    @abstractmethod
    def start(self) -> Any:
        """Return the state before the first move."""

    @abstractmethod
    def legal_moves(self, state: Any) -> Sequence[int]:
        """Return the legal moves of an unfinished game. There must be at least one."""

    @abstractmethod
    def play(self, state: Any, move: int) -> Any:
        """Return the state after a legal move. The given state must not change, because a search returns to it."""

    @abstractmethod
    def result(self, state: Any) -> int | None:
        """Return None if the game goes on. Otherwise return 1, 0 or -1 if the side to move has won, drawn or lost."""

    @abstractmethod
    def planes(self, state: Any) -> ArrayLike:
        """Return the network's input, (planes, height, width), as the side to move sees the position."""

    def draw(self, state: Any) -> str:
        """Return the board as text. One that is made by `grid` can be clicked in the browser."""
        return str(state)

    def to_move(self, state: Any) -> int | None:
        """Return the side to move, 0 or 1. Override this only if a side can move twice in a row."""
        return None

    def move_name(self, state: Any, move: int) -> str:
        """Return the name of a legal move. Override this only if it depends on the position."""
        return self.move_names[move]

    def evaluate(self, state: Any) -> float:
        """Return a hand-written evaluation from -1 to 1, for the side to move. Only `minimax` uses it."""
        return 0.0

    def playout(self, state: Any, rng: Random, plies_left: int) -> float:
        """Finish a game at random, and return the result for the side to move in `state`. Plain MCTS uses it."""
        side = self.to_move(state)
        plies = 0
        while (result := self.result(state)) is None:
            if plies == plies_left:
                return 0.0
            state = self.play(state, rng.choice(self.legal_moves(state)))
            plies += 1
        is_same_side = plies % 2 == 0 if side is None else self.to_move(state) == side
        return result if is_same_side else -result

"""A Go board as a GUI treats it: any colour may move at any time, and play may go on after two passes."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from plyground.games.game import Game
from plyground.games.go.setups import Setup, setup_of
from plyground.games.position import Position, start_position


@dataclass(frozen=True)
class FreeBoard:
    game: Game
    setup: Setup = field(default_factory=Setup)
    moves: tuple[tuple[int, int], ...] = ()
    """(colour, move)"""

    @cached_property
    def position(self) -> Position:
        position = start_position(self.game, str(self.setup))
        for colour, move in self.moves:
            position = _with_turn(position, colour).after(move)
        return position

    def for_mover(self, colour: int) -> Position:
        return _with_turn(self.position, colour)

    def after(self, colour: int, move: int) -> "FreeBoard":
        """Raise a UserError if the move is illegal."""
        self.for_mover(colour).after(move)
        return replace(self, moves=(*self.moves, (colour, move)))


def _with_turn(position: Position, colour: int) -> Position:
    """Out of turn, or after the end, the same stones start a fresh game, which knows of no earlier board."""
    if position.side == colour and not position.finished:
        return position
    return start_position(position.game, str(setup_of(position.state)._replace(side=colour)))

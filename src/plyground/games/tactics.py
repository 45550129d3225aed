"""What a game with captures and checks can tell alpha-beta, so that it searches forcing lines deep and others less."""

from collections.abc import Callable
from dataclasses import dataclass

from plyground.games.arrays import Ints, State
from plyground.games.compiling import kernel


@kernel
def _never(state: State) -> bool:
    return False


@kernel
def _no_plies(state: State) -> int:
    return 0


@kernel
def _no_captures(state: State, moves: Ints) -> int:
    return 0


@kernel
def _no_gain(state: State, move: int) -> int:
    return 0


@kernel
def _wins_nothing(state: State, move: int, least: int) -> bool:
    return least <= 0


@dataclass(frozen=True)
class Tactics:
    """Compiled functions. Material is in centipawns. A game that has these needs a `repetition_key` too."""

    in_check: Callable[[State], bool] = _never
    captures: Callable[[State, Ints], int] = _no_captures
    """(state, moves): fill `moves` with the legal moves that gain material, and return how many."""
    gain: Callable[[State, int], int] = _no_gain
    """(state, move): the material that it gains at once; 0 for a quiet move."""
    wins_at_least: Callable[[State, int, int], bool] = _wins_nothing
    """(state, move, least): whether it gains that much once both sides have traded on its square as suits them."""
    skip_turn: Callable[[State], bool] = _never
    """(state): pass in place and return True, unless having to move may well be a handicap here."""
    reversible_plies: Callable[[State], int] = _no_plies
    """(state): how far back the same position could lie, if repeating it leads to a draw."""
    is_mop_up: Callable[[State], bool] = _never
    """(state): whether only the mate is left to find, which `evaluate` guides better than any learnt value."""


NO_TACTICS = Tactics()

"""How generic compiled code reaches one game's kernels.

Each game and encoding has a tuple class of its own. `legal_moves(rules, ...)` and its siblings compile to a
direct call of the kernel registered for the class of `rules`, so the search is written once and pays nothing.
"""

from collections import namedtuple
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
from numba.extending import overload

from plyground.games.arrays import Floats, Ints, State
from plyground.games.compiling import kernel_sources_digest
from plyground.system.files import digest

if TYPE_CHECKING:
    from plyground.games.game import Game


class Rules(NamedTuple):
    max_plies: int
    history: int


_KERNELS: dict[type, dict[str, Any]] = {}


@cache
def register_rules(game: "Game", encoding_name: str) -> Rules:
    if not game.code:
        raise TypeError(f"Load {game.name} with plyground.game(FILE): compiled code is cached by its file.")
    encoding = game.encoding(encoding_name)
    version = digest(encoding_name, game.code, kernel_sources_digest())
    name = f"{game.name}_{version}"
    if name not in globals():  # Numba's cache pickles the class by name, so it has to be found here
        globals()[name] = namedtuple(name, Rules._fields, module=__name__)
        _KERNELS[globals()[name]] = {**vars(game.kernels), **vars(game.tactics), **vars(encoding)}
    return cast(Rules, globals()[name](game.max_plies, encoding.history))


def _dispatched(name: str) -> Any:
    def stub(rules: Rules, *arguments: Any) -> Any:
        raise TypeError(f"{name} runs only inside compiled code")

    def implementation(rules, *arguments):  # type: ignore[no-untyped-def]  # Numba compares the signatures
        games_kernel = _KERNELS[rules.instance_class][name]
        return lambda rules, *arguments: games_kernel(*arguments)

    overload(stub, jit_options={"forceinline": True, "_nrt": False})(implementation)
    return stub


legal_moves: Callable[[Rules, State, Ints, Ints], int] = _dispatched("legal_moves")
play: Callable[[Rules, State, int], None] = _dispatched("play")
outcome: Callable[[Rules, State, Ints], tuple[bool, int]] = _dispatched("outcome")
repetition_key: Callable[[Rules, State], int] = _dispatched("repetition_key")
evaluate: Callable[[Rules, State], float] = _dispatched("evaluate")
encode: Callable[[Rules, Ints, Floats], None] = _dispatched("encode")
bit_set: Callable[[Rules, State, int, int], np.uint64] = _dispatched("bit_set")
in_check: Callable[[Rules, State], bool] = _dispatched("in_check")
captures: Callable[[Rules, State, Ints], int] = _dispatched("captures")
gain: Callable[[Rules, State, int], int] = _dispatched("gain")
wins_at_least: Callable[[Rules, State, int, int], bool] = _dispatched("wins_at_least")
skip_turn: Callable[[Rules, State], bool] = _dispatched("skip_turn")
reversible_plies: Callable[[Rules, State], int] = _dispatched("reversible_plies")
is_mop_up: Callable[[Rules, State], bool] = _dispatched("is_mop_up")

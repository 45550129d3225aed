"""OpenSpiel's games as Plyground's: any that is for two players, deterministic, of perfect information and zero-sum."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from math import isqrt
from random import Random
from typing import Any

import numpy as np

from plyground.games.compiling import Floats
from plyground.games.python_game import PythonGame
from plyground.games.python_rules import MAX_PLIES
from plyground.system.errors import UserError, excerpt, suggest

PREFIX = "openspiel"
GAME_STRING = re.compile(r"\w+(\([\w.=,;()-]*\))?")
FILE_PARAMETER = re.compile(r"\b\w*(file|filename|path|root)(?==)", re.IGNORECASE)
"""A parameter that makes OpenSpiel read a file. A record or a model can name a game, so none is allowed."""


@cache
def import_pyspiel() -> Any:
    try:
        import open_spiel.python.games  # noqa: F401  # this registers the games that are written in Python
        import pyspiel
    except ImportError:
        raise UserError("This needs OpenSpiel. Install it with: pip install 'plyground[openspiel]'") from None
    return pyspiel


def name_of(game_string: str) -> str:
    """Return a name that folders and shells accept: `hex(board_size=5)` is `openspiel-hex-board_size=5`."""
    text = game_string.removesuffix("()").rstrip(")").replace(";", "__")
    return f"{PREFIX}-" + text.translate(str.maketrans("(,)", "-+~"))


def game_string_in(text: str) -> str | None:
    """Return OpenSpiel's own name of the game in `openspiel:NAME(params)` or in a `name_of`, or None for other text."""
    if text.lower().startswith(f"{PREFIX}:"):
        return re.sub(r"\s", "", text.partition(":")[2])
    if not text.lower().startswith(f"{PREFIX}-"):
        return None
    opened = re.sub(r"(?<!=)-", "(", text.partition("-")[2]).translate(str.maketrans("+~", ",)")).replace("__", ";")
    return opened + ")" * (opened.count("(") - opened.count(")"))


class OpenSpielGame(PythonGame):
    """The game of a string such as `hex(board_size=5)`. A state is OpenSpiel's own, and a move is its action."""

    def __init__(self, game_string: str) -> None:
        self.game = _load(game_string)
        self.name = name_of(str(self.game))
        self.move_names = [f"action_{number}" for number in range(self.game.num_distinct_actions())]
        self.max_plies = min(MAX_PLIES, self.game.max_game_length())
        self.first_player = self.game.new_initial_state().current_player()  # in chess, White is player 1
        self.shape = _as_planes(self.game.observation_tensor_shape())

    def start(self) -> Any:
        return self.game.new_initial_state()

    def legal_moves(self, state: Any) -> Sequence[int]:
        return list(state.legal_actions())

    def play(self, state: Any, move: int) -> Any:
        return state.child(move)

    def to_move(self, state: Any) -> int:
        """A finished game has no player to move, so its result is given for the first side."""
        return int(state.current_player() == 1 - self.first_player)

    def result(self, state: Any) -> int | None:
        return int(np.sign(state.player_return(self.first_player))) if state.is_terminal() else None

    def planes(self, state: Any) -> Floats:
        """The mover's observation, and a plane for each side that is 1 on its turn: many observations do not say."""
        side = self.to_move(state)
        planes = np.zeros((self.shape[0] + 2, *self.shape[1:]), np.float32)
        planes[:-2] = np.reshape(state.observation_tensor(side ^ self.first_player), self.shape)
        planes[-2 + side] = 1
        return planes

    def move_name(self, state: Any, move: int) -> str:
        return _words_for_actions(state).get(move) or self.move_names[move]

    def playout(self, state: Any, rng: Random, plies_left: int) -> float:
        """OpenSpiel plays the random game itself, in C++."""
        pyspiel = import_pyspiel()
        bots = [pyspiel.make_uniform_random_bot(player, rng.getrandbits(31)) for player in range(2)]
        returns = pyspiel.evaluate_bots(state.clone(), bots, 0)
        return float(np.sign(returns[state.current_player()]))


def _load(game_string: str) -> Any:
    """Return OpenSpiel's game, or raise a UserError that says why Plyground cannot play it."""
    pyspiel = import_pyspiel()
    name = game_string.partition("(")[0]
    if not GAME_STRING.fullmatch(game_string):
        raise UserError(f"{excerpt(game_string)} is not written as OpenSpiel's games are, such as hex(board_size=5).")
    if parameter := FILE_PARAMETER.search(game_string):
        raise UserError(f"{excerpt(game_string)} is refused, because its parameter {parameter[0]} names a file.")
    if name not in pyspiel.registered_names():
        raise UserError(f"OpenSpiel has no game {excerpt(name)}. {suggest(name, playable_games())}")
    try:
        game = pyspiel.load_game(game_string)
        game.new_initial_state()
    except (pyspiel.SpielError, ValueError, IndexError) as error:
        raise UserError(f"OpenSpiel cannot load {game_string}: {str(error).splitlines()[0]}") from None
    if reason := _why_unplayable(game.get_type(), game.num_players()):
        raise UserError(
            f"OpenSpiel's {game_string} {reason}. Plyground plays games for two players that are deterministic, "
            "of perfect information and zero-sum."
        )
    return game


def _why_unplayable(kind: Any, players: int) -> str | None:
    """Return what is wrong with a game of this `GameType`, or None if nothing is."""
    reasons = {
        f"is for {players} player{'s' * (players != 1)}": players != 2,
        "has simultaneous moves": kind.dynamics.name != "SEQUENTIAL",
        "has hidden information": kind.information.name != "PERFECT_INFORMATION",
        "has chance in it": kind.chance_mode.name != "DETERMINISTIC",
        "is not zero-sum": kind.utility.name != "ZERO_SUM",
        "gives no observation tensor for a network to read": not kind.provides_observation_tensor,
    }
    return " and ".join(reason for reason, applies in reasons.items() if applies) or None


def playable_games() -> list[str]:
    """Return the names of the installed OpenSpiel games that Plyground plays with their default parameters."""
    return sorted(
        kind.short_name
        for kind in import_pyspiel().registered_games()
        if kind.default_loadable and kind.min_num_players <= 2 <= kind.max_num_players and not _why_unplayable(kind, 2)
    )


def _as_planes(shape: Sequence[int]) -> tuple[int, int, int]:
    """An observation's shape as (planes, height, width). A flat one becomes planes of a single cell."""
    if len(shape) == 3:
        return shape[0], shape[1], shape[2]
    side = isqrt(shape[-1])
    if len(shape) == 2 and side * side == shape[1]:
        return shape[0], side, side
    return int(np.prod(shape)), 1, 1


@lru_cache(maxsize=16)
def _words_for_actions(state: Any) -> dict[int, str]:
    """OpenSpiel's name for each legal action, as one word. Actions whose words would be the same are left out."""
    words = {
        action: re.sub(r"[^\w+=/\\>@*-]+", "_", state.action_to_string(action)).lstrip("_+=/\\>@*-").rstrip("_")
        for action in state.legal_actions()
    }
    uses = Counter(word.lower() for word in words.values())
    return {action: word for action, word in words.items() if uses[word.lower()] == 1}

"""Plyground's players as OpenSpiel bots, for its `evaluate_bots` and any other program that calls `step`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from plyground.games.openspiel import game_string_in, import_pyspiel
from plyground.games.position import Position
from plyground.players.player import Player
from plyground.system.errors import UserError

MoveOfAction = Callable[[Position, Any, int], int]
"""(our position, OpenSpiel's state, its action): our number of that move."""


def _same_number(position: Position, state: Any, action: int) -> int:
    return action


def _go_move(position: Position, state: Any, action: int) -> int:
    return position.parse_move(state.action_to_string(action).split()[-1])  # as in "B e5"


def _chess_move(position: Position, state: Any, action: int) -> int:
    return position.parse_move(import_pyspiel().chess.action_to_move(action, state.board()).to_lan())


COUNTERPARTS: dict[str, tuple[str, MoveOfAction]] = {
    "connect4": ("connect_four", _same_number),
    "othello8": ("othello", _same_number),
    "gomoku9": ("gomoku(size=9)", _same_number),
    "hex7": ("hex(board_size=7)", _same_number),
    "go9": ("go(board_size=9)", _go_move),
    "chess": ("chess", _chess_move),
}
"""For each built-in game that OpenSpiel has too: its name there, and how its actions become our moves."""


def openspiel_bot(player: Player, seed: int = 0) -> Any:
    """Return a `pyspiel.Bot` that plays as `player` does. Its attribute `game` is the OpenSpiel game that it plays."""
    if not isinstance(player, Player):
        raise UserError("A bot is made from a player that knows its game: plyground.player(game, spec).")
    pyspiel = import_pyspiel()
    name = player.game.name
    game_string, move_of = COUNTERPARTS.get(name, (game_string_in(name), _same_number))
    if game_string is None:
        raise UserError(f"OpenSpiel has no {name}. A bot can play {', '.join(COUNTERPARTS)} or any openspiel:NAME.")
    rng = np.random.default_rng(seed)

    class Bot(pyspiel.Bot):  # type: ignore[name-defined, misc]  # defined here, because OpenSpiel is an extra
        game = pyspiel.load_game(game_string)

        def step(self, state: Any) -> int:
            if state.get_game().get_parameters() != self.game.get_parameters() or not _is_of(state, self.game):
                raise UserError(f"This bot plays {self.game}, not {state.get_game()}.")
            position = _position_of(state, player, move_of)
            actions = {move_of(position, state, action): int(action) for action in state.legal_actions()}
            return actions[player.decide(position, int(rng.integers(2**63))).move]

        def restart_at(self, state: Any) -> None:
            """There is nothing to forget: each step reads the whole game from its state."""

    return Bot()


def _is_of(state: Any, game: Any) -> bool:
    return bool(state.get_game().get_type().short_name == game.get_type().short_name)


def _position_of(state: Any, player: Player, move_of: MoveOfAction) -> Position:
    """Play the state's history from the start, with a `wait` wherever a side moved twice."""
    position = player.game.position()
    replayed = state.get_game().new_initial_state()
    for action in state.history():
        position = position.after(move_of(position, replayed, action))
        if position.must_wait:
            position = position.after(position.legal_moves[0])
        replayed.apply_action(action)
    return position

"""Loading a game by its name or from a user's file, and loading it again in a worker process."""

import copyreg
import importlib
import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from plyground.games.game import Game
from plyground.system.errors import UserError, excerpt, suggest
from plyground.system.own_code import run_source

BUILT_IN = {
    "connect4": "plyground.games.connect4:CONNECT4",
    "othello6": "plyground.games.othello:OTHELLO6",
    "othello8": "plyground.games.othello:OTHELLO8",
    "go9": "plyground.games.go:GO9",
    "chess": "plyground.games.chess:CHESS",
}
USERS_GAMES = Path("games")


def load_game(name: str | Path) -> Game:
    """Return a built-in game, the game in `games/NAME.py`, or the game in the `.py` file that `name` points to."""
    text = str(name).strip()
    if text.lower() in BUILT_IN:
        return _built_in(text.lower())
    is_path = text.lower().endswith(".py")
    path = Path(text) if is_path else USERS_GAMES / f"{text.lower()}.py"
    if path.is_file():
        return game_from_source(path.resolve(), path.read_bytes())
    if is_path:
        raise UserError(f"There is no game file {path}.")
    known = [*BUILT_IN, *(file.stem for file in sorted(USERS_GAMES.glob("*.py")))]
    raise UserError(f"Unknown game {excerpt(text)}. {suggest(text, known)}")


@cache
def _built_in(name: str) -> Game:
    module_name, variable = BUILT_IN[name].split(":")
    module = importlib.import_module(module_name)
    path = Path(str(module.__file__))
    return _register(getattr(module, variable), path, path.read_bytes())


@cache
def game_from_source(path: Path, source: bytes) -> Game:
    """Run the source of a user's file, and return its `GAME`. The path is for messages, and need not exist."""
    game = getattr(run_source(path, source), "GAME", None)
    if not isinstance(game, Game):
        raise UserError(f"{path} must define GAME = plyground.games.Game(...).")
    if game.name in BUILT_IN or not re.fullmatch(r"[a-z][a-z0-9_]*", game.name):
        raise UserError(
            f"{path}: the game cannot be called {excerpt(game.name)}. Use lower-case letters, digits and "
            "underscores, and no built-in game's name."
        )
    return _register(game, path, source)


def _register(game: Game, path: Path, source: bytes) -> Game:
    """Return the game with its source filled in, and tell `pickle` how to save games of its class."""
    copyreg.pickle(type(game), _reduce)
    return replace(game, source=path, code=source)


def _reduce(game: Game) -> tuple[Any, ...]:
    """Pickle a game as the call that loads it. A user's goes as its source, since a worker may not see the file."""
    return (load_game, (game.name,)) if game.name in BUILT_IN else (game_from_source, (game.source, game.code))

"""Loading a game by its name or from a user's file, and loading it again in a worker process."""

import copyreg
import importlib
import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import cloudpickle

from plyground.games.game import Game
from plyground.games.openspiel import OpenSpielGame, game_string_in
from plyground.games.python_game import PythonGame
from plyground.games.python_rules import as_game
from plyground.system.errors import UserError, excerpt, suggest
from plyground.system.object_digest import stable_digest
from plyground.system.own_code import run_source

BUILT_IN = {
    "connect4": "plyground.games.connect4:CONNECT4",
    "othello6": "plyground.games.othello:OTHELLO6",
    "othello8": "plyground.games.othello:OTHELLO8",
    "gomoku9": "plyground.games.gomoku:GOMOKU9",
    "hex7": "plyground.games.hex:HEX7",
    "go9": "plyground.games.go:GO9",
    "chess": "plyground.games.chess:CHESS",
}
USERS_GAMES = Path("games")
NAME = re.compile(r"[a-z][a-z0-9_]*|openspiel-[\w.=+~-]+")

_passed_in_python: dict[str, Game] = {}


def load_game(name: str | Path | Game | PythonGame) -> Game:
    """Return the game that a user gives: by its name, as the path of a `.py` file, or as an object."""
    if isinstance(name, Game):
        return name
    if isinstance(name, PythonGame):
        return _from_object(name)
    if isinstance(name, type):
        raise UserError(f"A game is given as an instance and not as its class. Write {name.__name__}().")
    text = str(name).strip()
    if not text.lower().endswith(".py"):
        return game_named(text)
    path = Path(text)
    if not path.is_file():
        raise UserError(f"There is no game file {path}.")
    return game_from_source(path.resolve(), path.read_bytes())


def game_named(text: str) -> Game:
    """Return a built-in game, one of OpenSpiel's, or the game in `games/NAME.py`.

    It takes no path, so it is safe for the name in a record or a model.
    """
    name = text.lower()
    if name in BUILT_IN:
        return _built_in(name)
    if (game_string := game_string_in(text)) is not None:
        return _from_openspiel(game_string)
    if name in _passed_in_python:
        return _passed_in_python[name]
    if NAME.fullmatch(name) and (path := USERS_GAMES / f"{name}.py").is_file():
        return game_from_source(path.resolve(), path.read_bytes())
    known = [*BUILT_IN, *(file.stem for file in sorted(USERS_GAMES.glob("*.py")))]
    raise UserError(f"Unknown game {excerpt(text)}. {suggest(text, known)}")


def needs_own_file(name: str) -> bool:
    """Whether a project finds the game of this name only if it has the file `games/NAME.py`."""
    return name not in BUILT_IN and game_string_in(name) is None


@cache
def _built_in(name: str) -> Game:
    module_name, variable = BUILT_IN[name].split(":")
    module = importlib.import_module(module_name)
    path = Path(str(module.__file__))
    return _register(getattr(module, variable), path, path.read_bytes())


@cache
def _from_openspiel(game_string: str) -> Game:
    """Return the game as if a file defined it, so that stages and workers treat it like any user's game."""
    name = OpenSpielGame(game_string).name
    source = f"from plyground.games.openspiel import OpenSpielGame\n\nGAME = OpenSpielGame({game_string_in(name)!r})\n"
    return game_from_source(Path(f"{name}.py"), source.encode())


def _from_object(rules: PythonGame) -> Game:
    """The same for a game from a script or a notebook. From now on, this process also knows it by its name.

    A pickle differs from one process to the next. So it goes in the docstring, which does not make a stage run again.
    """
    source = (
        f'"""{cloudpickle.dumps(rules).hex()}"""\n'
        "import pickle\n"
        f"DIGEST = {stable_digest(rules)!r}\n"
        "GAME = pickle.loads(bytes.fromhex(__doc__))\n"
    )
    game = game_from_source(Path(f"{type(rules).__name__}.py"), source.encode())
    _passed_in_python[game.name] = game
    return game


@cache
def game_from_source(path: Path, source: bytes) -> Game:
    """Run the source of a user's file, and return its `GAME`. The path is for messages, and need not exist."""
    game = getattr(run_source(path, source), "GAME", None)
    if isinstance(game, PythonGame):
        game = as_game(game)
    if not isinstance(game, Game):
        raise UserError(f"{path} must define GAME, as an instance of plyground.games.PythonGame or of Game.")
    if game.name in BUILT_IN or not NAME.fullmatch(game.name):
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

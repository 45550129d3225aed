"""Finding a game by its name, or in a user's own file."""

import importlib
import re
import sys
import traceback
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import ModuleType

from plyground.games.game import Game
from plyground.system.errors import UserError, excerpt, suggest
from plyground.system.files import digest

BUILT_IN = {"connect4": "connect4", "othello6": "othello", "othello8": "othello", "go9": "go", "chess": "chess"}
USERS_GAMES = Path("games")


def load_game(name: str | Path) -> Game:
    """A built-in game, the game in `games/NAME.py`, or the game in the `.py` file that `name` points to."""
    text = str(name).strip()
    if text.lower() in BUILT_IN:
        return _built_in(text.lower())
    path = Path(text) if text.lower().endswith(".py") else USERS_GAMES / f"{text.lower()}.py"
    if path.is_file():
        return users_game(path.resolve(), path.read_bytes())
    if text.lower().endswith(".py"):
        raise UserError(f"There is no game file {path}.")
    known = [*BUILT_IN, *(file.stem for file in sorted(USERS_GAMES.glob("*.py")))]
    raise UserError(f"Unknown game {excerpt(text)}. {suggest(text, known)}")


@cache
def _built_in(name: str) -> Game:
    module = importlib.import_module(f"plyground.games.{BUILT_IN[name]}")
    game: Game = getattr(module, name.upper())
    path = Path(str(module.__file__))
    return replace(game, source=path, code=path.read_bytes())


@cache
def users_game(path: Path, source: bytes) -> Game:
    module = ModuleType(f"plyground_game_{digest(source)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    try:
        exec(compile(source, path, "exec"), vars(module))  # not imported: bytecode can outlive a quick edit
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        where = f"{path}, line {lines[-1]}" if lines else path
        raise UserError(f"{where}: {type(error).__name__}: {error}") from None
    game = getattr(module, "GAME", None)
    if not isinstance(game, Game):
        raise UserError(f"{path} must define GAME = plyground.games.Game(...).")
    if game.name in BUILT_IN or not re.fullmatch(r"[a-z][a-z0-9_]*", game.name):
        raise UserError(
            f"{path}: the game cannot be called {excerpt(game.name)}. Use lower-case letters, digits and "
            "underscores, and no built-in game's name."
        )
    return replace(game, source=path, code=source)

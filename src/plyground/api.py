"""The public names, which `import plyground` offers."""

from pathlib import Path

from pydantic import Field

from plyground.errors import UserError
from plyground.games.contract import Game
from plyground.games.registry import load_game
from plyground.models.model import find_model
from plyground.play.factory import make_player
from plyground.play.matches import OPENING_PLIES, MatchResult, play_match
from plyground.play.players import Player
from plyground.settings import Settings
from plyground.workers import Workers

__all__ = ["UserError", "game", "match", "player"]


class MatchOptions(Settings):
    games: int = Field(ge=1, le=1_000_000)
    seed: int = Field(ge=0)
    workers: int = Field(ge=0, le=1024)
    opening_plies: int = Field(ge=0, le=100)


def game(name: str | Path) -> Game:
    """A built-in game, the game in `games/NAME.py`, or the game in a `.py` file."""
    return load_game(name)


def player(game: Game | str, spec: str) -> Player:
    """A player from its text, such as `mcts:model=default,sims=100`."""
    return make_player(game if isinstance(game, Game) else load_game(game), spec, locate_model)


def match(
    game: Game | str,
    a: Player | str,
    b: Player | str,
    games: int = 100,
    seed: int = 0,
    *,
    workers: int = 1,
    opening_plies: int = OPENING_PLIES,
    progress: bool = False,
) -> MatchResult:
    """Play A against B from random openings, each with both colours. Every figure in the result is for A.

    With `workers` other than 1 (0 is one a core), a script must call this under `if __name__ == "__main__":`.
    """
    given = {"games": games, "seed": seed, "workers": workers, "opening_plies": opening_plies}
    options = MatchOptions.parse(given, "match")
    game = game if isinstance(game, Game) else load_game(game)
    first, second = (side if isinstance(side, Player) else player(game, side) for side in (a, b))
    for side in (first, second):
        if side.game.name != game.name:
            raise UserError(f"A player of {side.game.name} cannot play in a match of {game.name}.")
    with Workers(options.workers) as pool:
        label = "Match" if progress else None
        return play_match((first, second), options.games, options.seed, pool, options.opening_plies, label)


def locate_model(game: Game, name: str) -> Path:
    if not name.startswith(("models:/", "runs:/")):
        return find_model(game, name)
    from plyground.stages.store import project_store
    from plyground.tracking.download import download_model

    return download_model(project_store(Path()), name)

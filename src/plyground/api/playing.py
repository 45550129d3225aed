"""`game`, `player` and `match`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, field_validator

from plyground.arena.match import OPENING_PLIES, Match, MatchResult, play_matches, play_until_decided
from plyground.formats.openings import read_openings
from plyground.games.game import Game
from plyground.games.python_game import PythonGame
from plyground.games.registry import load_game
from plyground.models.devices import Device
from plyground.pipelines.store import locate_model
from plyground.players.kinds import make_player
from plyground.players.player import Player
from plyground.stats.sprt import SequentialTest
from plyground.system.errors import UserError
from plyground.system.settings import Settings
from plyground.system.workers import ClusterAddress, Workers

AnyGame = Game | PythonGame | str | Path
"""A game, its name, or its `.py` file."""
AnyPlayer = Player | str | Callable[..., Any]
"""A player, its text such as `mcts:sims=100`, or a function from a position to a move."""
Elo = Annotated[float, Field(ge=-1000, le=1000)]


class CommonOptions(Settings):
    """The limits of the arguments that most of the library's functions take."""

    seed: int = Field(ge=0)
    workers: int = Field(ge=0, le=1024)


def check_seed_and_workers(seed: int, workers: int, function: str) -> None:
    CommonOptions.parse({"seed": seed, "workers": workers}, function)


class MatchOptions(CommonOptions):
    """The limits of the arguments of `match`."""

    games: int = Field(ge=1, le=1_000_000)
    opening_plies: int = Field(ge=0, le=100)
    cluster: ClusterAddress | None
    sprt: tuple[Elo, Elo] | None
    device: Device = "cpu"

    @field_validator("sprt")
    @classmethod
    def _check_order(cls, bounds: tuple[float, float] | None) -> tuple[float, float] | None:
        if bounds and bounds[0] >= bounds[1]:
            raise ValueError("the first Elo must be below the second")
        return bounds


def game(name: AnyGame) -> Game:
    """Return a built-in game, one of OpenSpiel's, or your own: from `games/NAME.py`, a `.py` file or an object."""
    return load_game(name)


def player(
    game: AnyGame, spec: AnyPlayer, device: Device = "cpu", *, evaluator: str | Callable[..., Any] | None = None
) -> Player:
    """Return the player that a text such as `mcts:model=default,sims=100` names, or that a function of a position is.

    A `device` in the text wins. An `evaluator` is a function of a batch of planes that takes the place of the model.
    """
    loaded = load_game(game)
    if not isinstance(spec, Player | str) and not callable(spec):
        raise UserError(
            f"A player is a text, a Player or a function of a position, and not a {type(spec).__name__}. "
            'A model plays as "mcts:model=FOLDER", and a run as run.player().'
        )
    if evaluator is not None and not isinstance(spec, str):
        raise UserError("An evaluator needs the text of a player that has a network, such as mcts:sims=100.")
    if not isinstance(spec, Player):
        return make_player(loaded, spec, locate_model, device, evaluator)
    if spec.game.name != loaded.name:
        raise UserError(f"A player of {spec.game.name} cannot play {loaded.name}.")
    return spec


def match(
    game: AnyGame,
    a: AnyPlayer,
    b: AnyPlayer,
    games: int = 100,
    seed: int = 0,
    *,
    workers: int = 1,
    opening_plies: int = OPENING_PLIES,
    progress: bool = False,
    cluster: str | None = None,
    sprt: tuple[float, float] | None = None,
    komi: float | None = None,
    handicap: int | None = None,
    openings: str | Path | None = None,
    device: Device = "cpu",
) -> MatchResult:
    """Play A against B from random openings, each with both colours. Every figure in the result is for A.

    Each opening is `opening_plies` random moves, unless `openings` names a file of move lists, EPD, PGN or SGF.
    `workers` is the number of processes, and 0 is one for each core. With any number but 1, a script must call this
    under `if __name__ == "__main__":`. `cluster` is a Ray cluster's HOST:PORT. With `sprt=(elo0, elo1)` the match
    stops as soon as it is clear which of the two is nearer to A's lead, and `games` is the most that it plays.
    `komi` and `handicap` are for Go, and `device` is for players that are given as text.
    """
    given = {"games": games, "seed": seed, "workers": workers, "opening_plies": opening_plies}
    options = MatchOptions.parse(given | {"cluster": cluster, "sprt": sprt, "device": device}, "match")
    game = load_game(game)
    first, second = (player(game, side, options.device) for side in (a, b))
    first.check()
    second.check()
    start = game.start_with(komi=komi, handicap=handicap)
    listed = read_openings(Path(openings), game, start) if openings else []
    planned = Match((first, second), options.games, options.seed, options.opening_plies, start, listed)
    with Workers(options.workers, options.cluster, gpu=first.needs_gpu or second.needs_gpu) as pool:
        label = "Match" if progress else None
        if options.sprt:
            return play_until_decided(planned, SequentialTest(*options.sprt), pool, label)
        return play_matches([planned], pool, label)[0]

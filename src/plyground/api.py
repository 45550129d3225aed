"""The public names, which `import plyground` offers."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, field_validator

from plyground.arena.match import OPENING_PLIES, Match, MatchResult, play_matches, play_until_decided
from plyground.formats.openings import read_openings
from plyground.games.game import Game
from plyground.games.registry import load_game
from plyground.models.devices import Device
from plyground.pipelines.store import locate_model
from plyground.players.kinds import make_player
from plyground.players.player import Player
from plyground.stats.sprt import SequentialTest
from plyground.system.errors import UserError
from plyground.system.settings import Settings
from plyground.system.workers import ClusterAddress, Workers

__all__ = ["UserError", "game", "match", "player"]

Elo = Annotated[float, Field(ge=-1000, le=1000)]


class MatchOptions(Settings):
    """The limits of the arguments of `match`."""

    games: int = Field(ge=1, le=1_000_000)
    seed: int = Field(ge=0)
    workers: int = Field(ge=0, le=1024)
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


def game(name: str | Path) -> Game:
    """Return a built-in game, the game in `games/NAME.py`, or the game in a `.py` file."""
    return load_game(name)


def player(game: Game | str, spec: str, device: Device = "cpu") -> Player:
    """Return the player that a text such as `mcts:model=default,sims=100` names. A `device` in the text wins."""
    return make_player(game if isinstance(game, Game) else load_game(game), spec, locate_model, device)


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
    game = game if isinstance(game, Game) else load_game(game)
    first, second = (side if isinstance(side, Player) else player(game, side, options.device) for side in (a, b))
    for side in (first, second):
        if side.game.name != game.name:
            raise UserError(f"A player of {side.game.name} cannot play in a match of {game.name}.")
    start = game.start_with(komi=komi, handicap=handicap)
    listed = read_openings(Path(openings), game, start) if openings else []
    planned = Match((first, second), options.games, options.seed, options.opening_plies, start, listed)
    with Workers(options.workers, options.cluster, gpu=first.needs_gpu or second.needs_gpu) as pool:
        label = "Match" if progress else None
        if options.sprt:
            return play_until_decided(planned, SequentialTest(*options.sprt), pool, label)
        return play_matches([planned], pool, label)[0]

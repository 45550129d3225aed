"""The main pipeline's fixed opponents: their openings, and the matches that put them on one Elo scale."""

from pathlib import Path

from plyground.arena.match import play_match
from plyground.formats.openings import read_openings
from plyground.games.game import Game
from plyground.games.position import Position
from plyground.players.kinds import make_player
from plyground.stages.layout import Layout
from plyground.stages.params import Params
from plyground.stats.elo import Pairing
from plyground.system.console import say
from plyground.system.files import digest, digest_path, read_json, write_json
from plyground.system.seeds import derive_seed
from plyground.system.workers import Workers


def openings_of(params: Params, game: Game) -> list[Position]:
    """The user's openings. With none, matches draw random ones."""
    return read_openings(Path(params.evaluate.openings).expanduser(), game) if params.evaluate.openings else []


def baseline_match(params: Params, game: Game, stronger: str, weaker: str, workers: Workers) -> Pairing:
    """Play two neighbours on the ladder against each other."""
    players = (make_player(game, stronger, device=params.device), make_player(game, weaker, device=params.device))
    label = f"{stronger} against {weaker}"
    games = params.evaluate.baseline_games
    result = play_match(players, games, derive_seed(label), workers, label=label, openings=openings_of(params, game))
    say(f"{label}: {result.score:.0%}")
    return result.pairing(stronger, weaker)


def added_baseline_match(
    params: Params, layout: Layout, game: Game, stronger: str, weaker: str, workers: Workers
) -> Pairing:
    """The same for a rung that the ladder has grown. Later generations need it too, so its result is kept."""
    key = digest(stronger, weaker, str(params.evaluate.baseline_games), digest_path(layout.code / "baselines.txt"))
    path = layout.data / "rungs" / f"{key}.json"
    if not path.exists():
        write_json(path, baseline_match(params, game, stronger, weaker, workers)._asdict())
    return Pairing(**read_json(path))

"""Commands that meet other programs: reading their game files, and speaking their protocols."""

import io
import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import plyground
from plyground.cli.options import AsJson, GameName, PlayerSpec, WorkerCount
from plyground.console import say

Rating = Annotated[str | None, Option(help="For both players: a number, or a rank such as 3k or 1d.")]


def import_(
    game: GameName,
    files: Annotated[list[Path], Argument(metavar="FILE...", help="SGF files, collections, folders or archives.")],
    out: Annotated[Path, Option(metavar="DIR", help="A new folder, for the records.")],
    min_rating: Rating = None,
    max_rating: Rating = None,
    result: Annotated[str, Option(help="any, known, played (not on time or by forfeit) or scored.")] = "any",
    workers: WorkerCount = 0,
    as_json: AsJson = False,
) -> None:
    """Turn game files into records. Repeated games are dropped."""
    from plyground.importers.filters import Filters
    from plyground.importers.importing import import_games
    from plyground.workers import Workers

    filters = Filters.parse({"min_rating": min_rating, "max_rating": max_rating, "result": result.lower()}, "import")
    with Workers(workers) as pool:
        tally = import_games(plyground.game(game), files, out, filters, pool)
    print(json.dumps(vars(tally)) if as_json else tally)
    if tally.games == 0:
        say(f"Warning: no game was kept, so nothing was written to {out}.")


def gtp(
    player: PlayerSpec = "mcts:model=default,sims=800",
    resign: Annotated[float, Option(min=0, max=0.5, help="Resign below this win probability; 0 is never.")] = 0.0,
    seed: Annotated[int | None, Option(min=0, help="The same seed gives the same moves.")] = None,
) -> None:
    """Be a 9x9 Go engine on standard input and output, for Sabaki, GoGui and the like."""
    from plyground.protocols.gtp import GtpEngine

    engine = GtpEngine(plyground.player("go9", player), resign, seed)
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    for answer in engine.answers(sys.stdin):
        print(answer, end="", flush=True)

"""Commands that meet other programs: reading their game files, and speaking their protocols."""

import io
import json
import sys
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import plyground
from plyground.cli.options import AsJson, GameName, PlayerSpec, WorkerCount
from plyground.system.errors import UserError

Rating = Annotated[str | None, Option(help="For both players: a number, or a rank such as 3k or 1d.")]
Seconds = Annotated[float | None, Option(help="For chess: a player's seconds for 40 moves; 3+2 is 260.")]


def import_(
    game: GameName,
    files: Annotated[list[Path], Argument(metavar="FILE...", help="SGF, PGN or labels: files, folders or archives.")],
    out: Annotated[Path, Option(metavar="DIR", help="A new folder, for the records.")],
    min_rating: Rating = None,
    max_rating: Rating = None,
    result: Annotated[str, Option(help="any, known, played (not on time or by forfeit) or scored.")] = "any",
    min_time: Seconds = None,
    max_time: Seconds = None,
    player: Annotated[str | None, Option(metavar="NAME", help="For chess: learn only this player's moves.")] = None,
    evaluation_side: Annotated[
        str | None, Option(help="For chess: whose side a table's evaluations are from: white (the default) or mover.")
    ] = None,
    evaluation_unit: Annotated[
        str | None, Option(help="For chess: auto (the default), centipawns, pawns, or value (from -1 to 1).")
    ] = None,
    workers: WorkerCount = 0,
    as_json: AsJson = False,
) -> None:
    """Turn game files into records. Repeated games are dropped."""
    from plyground.formats.importing import format_for, import_games
    from plyground.system.workers import Workers

    options = {"min_rating": min_rating, "max_rating": max_rating, "min_time": min_time, "max_time": max_time}
    words = {"evaluation_side": evaluation_side, "evaluation_unit": evaluation_unit}
    given = {key: value for key, value in {**options, "player": player}.items() if value is not None}
    given |= {key: word.lower() for key, word in words.items() if word is not None}
    kind = format_for(plyground.game(game)).filters
    if unknown := sorted(set(given) - set(kind.model_fields)):
        raise UserError(f"--{unknown[0].replace('_', '-')} is not for {game}.")
    filters = kind.parse(given | {"result": result.lower()}, "import")
    with Workers(workers) as pool:
        tally = import_games(plyground.game(game), files, out, filters, pool)
    summary = {key: value for key, value in vars(tally).items() if key != "notes" or value}
    print(json.dumps(summary) if as_json else tally)
    if tally.games == 0:
        raise UserError(f"No game was kept, so nothing was written to {out}. Rejected: {tally.reasons()}.")


def gtp(
    player: PlayerSpec = "mcts:model=default,sims=800",
    resign: Annotated[float, Option(min=0, max=0.5, help="Resign below this win probability; 0 is never.")] = 0.0,
    seed: Annotated[int | None, Option(min=0, help="The same seed gives the same moves.")] = None,
) -> None:
    """Be a 9x9 Go engine on standard input and output, for Sabaki, GoGui and the like."""
    from plyground.protocols.gtp import GtpEngine

    engine = GtpEngine(plyground.player("go9", player), resign, seed)
    _use_plain_lines()
    for answer in engine.answers(sys.stdin):
        print(answer, end="", flush=True)


def uci(player: PlayerSpec = "alphabeta:model=default") -> None:
    """Be a chess engine on standard input and output, for lichess-bot, Cute Chess and the like."""
    from plyground.protocols.uci_options import greeting

    _use_plain_lines()
    write, first = partial(print, flush=True), sys.stdin.readline()
    if first.strip() == "uci":  # answered before the seconds that loading takes
        write(greeting())
        first = ""
    from plyground.protocols.uci import UciEngine

    UciEngine(plyground.player("chess", player), write).serve(chain([first], sys.stdin))


def _use_plain_lines() -> None:
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")

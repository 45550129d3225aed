"""Commands that measure a chess player on outside scales."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import plyground
from plyground.cli.options import AsJson, Engine, Openings, PlayerSpec, Seed, WorkerCount
from plyground.system.errors import UserError, excerpt


def elo(
    player: PlayerSpec = "alphabeta",
    games: Annotated[int, Option(min=2, help="Against the engine, and between each two players of --via.")] = 100,
    seconds: Annotated[float, Option(help="A move, for both sides.")] = 0.1,
    levels: Annotated[str, Option(help="Such as 1500,1700,1900. By default they follow the rating so far.")] = "",
    via: Annotated[
        list[str] | None, Option(help="For a weak player: the next in a chain that leads up to the engine.")
    ] = None,
    engine: Engine = "stockfish",
    openings: Openings = None,
    save: Annotated[Path | None, Option(dir_okay=False, help="Write the games, as .pgn.")] = None,
    seed: Seed = 0,
    workers: WorkerCount = 0,
    as_json: AsJson = False,
) -> None:
    """Rate a chess player against an engine's UCI_Elo levels. It is no human rating."""
    from plyground.arena.gauntlet import EloSettings, rate
    from plyground.arena.saving import prepare_to_save, save_matches
    from plyground.formats.openings import read_openings
    from plyground.players.specs import UciSpec
    from plyground.system.workers import Workers

    game, chain = plyground.game("chess"), [player, *(via or [])]
    if twice := [text for text in chain if chain.count(text) > 1]:
        raise UserError(f"The player {excerpt(twice[0])} is named twice.")
    settings = EloSettings.parse(
        {"games": games, "seconds": seconds, "levels": levels.replace(",", " ").split()}, "elo"
    )
    players = {text: plyground.player(game, text) for text in chain}
    listed = read_openings(openings, game) if openings else []
    if save:
        prepare_to_save(save, game)
    with Workers(workers) as pool:
        gauntlet = rate(game, players, UciSpec.parse({"command": engine}, "elo"), settings, seed, pool, listed)
    print(json.dumps(gauntlet.as_dict()) if as_json else gauntlet.summary())
    if save:
        save_matches(save, game, gauntlet.results)


def puzzles(
    file: Annotated[Path, Argument(help="Lichess's puzzle CSV, or an EPD suite. It may be compressed.")],
    player: PlayerSpec = "alphabeta:seconds=0.1",
    limit: Annotated[int, Option(min=1, max=100_000, help="Try only the first so many.")] = 5000,
    seed: Seed = 0,
    workers: WorkerCount = 0,
    as_json: AsJson = False,
) -> None:
    """How many chess puzzles a player solves, by rating band."""
    from plyground.arena.puzzles import puzzle_accuracy
    from plyground.formats.puzzle_files import read_puzzles
    from plyground.system.workers import Workers

    solver = plyground.player("chess", player)
    with Workers(workers) as pool:
        found = puzzle_accuracy(solver, read_puzzles(solver.game, file, limit), seed, pool)
    rows = {f"{band['from']} to {band['to']}": band for band in found["bands"]} | {"All": found}
    line = "{:>12}: {solved} of {puzzles}, {accuracy:.1%} ({accuracy_low:.1%} to {accuracy_high:.1%})"
    print(json.dumps(found) if as_json else "\n".join(line.format(name, **row) for name, row in rows.items()))

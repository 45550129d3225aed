"""Single stages of learning from games, on any records or model."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import plyground
from plyground.cli.options import AsJson, Engine, Overrides, Seed, WorkerCount
from plyground.system.errors import UserError

if TYPE_CHECKING:
    from plyground.games.game import Game

Records = Annotated[list[Path], Argument(metavar="RECORDS...", help="Folders of records, as `import` writes them.")]
NewFolder = Annotated[Path, Option(metavar="DIR", help="A new folder. If it is stopped, the same command carries on.")]
Depth = Annotated[int, Option(min=1, max=200, help="Of the engine's search for each position.")]


def generate(
    out: NewFolder,
    games: Annotated[int, Option(min=1, max=10_000_000)] = 1000,
    engine: Engine = "stockfish",
    depth: Depth = 5,
    seed: Seed = 0,
    workers: WorkerCount = 0,
    as_json: AsJson = False,
) -> None:
    """Let a UCI engine play chess against itself, keeping each search as a label."""
    from plyground.players.specs import UciSpec
    from plyground.records.shards import check_unused
    from plyground.self_play.labelling import EngineGames, play_labelled_games
    from plyground.system.workers import Workers

    check_unused(out)
    spec = UciSpec.parse({"command": engine, "depth": depth}, "generate")
    with Workers(workers) as pool:
        sizes = play_labelled_games(plyground.game("chess"), spec, EngineGames(games=games), seed, out.resolve(), pool)
    _print_sizes(*sizes, as_json)


def label(
    records: Annotated[Path, Argument(metavar="RECORDS", help="A folder of records, as `import` writes it.")],
    out: NewFolder,
    engine: Engine = "stockfish",
    depth: Depth = 5,
    games: Annotated[int | None, Option(min=1, help="Keep only so many games, spread evenly.")] = None,
    timeout: Annotated[float, Option(help="Seconds for a position, after which the engine is started again.")] = 60,
    workers: WorkerCount = 0,
    as_json: AsJson = False,
) -> None:
    """Let a UCI engine name the best move and the value of each position."""
    from plyground.players.specs import UciSpec
    from plyground.records.shards import check_unused
    from plyground.self_play.labelling import label_records
    from plyground.system.workers import Workers

    check_unused(out)
    spec = UciSpec.parse({"command": engine, "depth": depth, "timeout": timeout}, "label")
    with Workers(workers) as pool:
        _print_sizes(*label_records(_game_of([records]), spec, records, out.resolve(), pool, games), as_json)


def train(
    records: Records,
    out: NewFolder,
    model: Annotated[str | None, Option(help="Fine-tune this model, rather than train a new network.")] = None,
    preset: Annotated[str | None, Option(help="nnue, hybrid, resnet, knightmare or style.")] = None,
    overrides: Overrides = None,
    workers: Annotated[int, Option(min=0, max=1024, help="Threads for training; 0 is one a core.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Train a model on records. --set takes the chess pipeline's `network`, `train`, `seed` and `device`."""
    from plyground.models.devices import explain_device, resolve_device
    from plyground.models.folder import load_model, results_beside
    from plyground.records.shards import check_unused
    from plyground.stages.store import locate_model
    from plyground.stages.training_job import parent_in, training_job
    from plyground.system.files import write_json

    check_unused(out)
    game, model = _game_of(records), model or parent_in(preset)
    parent = load_model(locate_model(game, model), game) if model else None
    job = training_job(game, parent, preset, overrides or [])
    from plyground.learning.export import random_model
    from plyground.learning.supervised import train_on_records
    from plyground.learning.trainer import limit_threads

    explain_device(job.device)
    limit_threads(workers)
    parent = parent or random_model(game, job.network, job.seed)
    figures = train_on_records(game, parent, records, job.train, job.seed, resolve_device(job.device), out.resolve())
    write_json(results_beside(out.resolve()), {"rating": None, "training": figures})
    error = figures["best"]["validation_value_loss"]  # it is 0 where no record has a value
    lines = [f"Saved {out}." + f" On held-out games its value's squared error is {error:.3f}." * (error > 0)]
    lines += [f"It predicts {row['top_1']:.1%} of the moves of {name}." for name, row in figures["held_out"].items()]
    print(json.dumps(figures) if as_json else "\n".join(lines))


def book(
    records: Records,
    out: Annotated[Path, Option(metavar="FILE.json", dir_okay=False)],
    plies: Annotated[int, Option(help="The longest line.")] = 20,
    min_games: Annotated[int, Option(help="A line is followed for as long as this many games played it.")] = 2,
    as_json: AsJson = False,
) -> None:
    """Build an opening book from records."""
    from plyground.formats.books import MAX_BYTES, BookSettings, build_book
    from plyground.system.files import read_text

    if out.suffix.lower() != ".json":
        raise UserError(f"A book is written as JSON, so {out} needs the suffix .json.")
    game = _game_of(records)
    if out.exists() and not read_text(out, MAX_BYTES).startswith('{"format_version"'):
        raise UserError(f"{out} is there already, and is no book. Choose another name.")
    settings = BookSettings.parse({"plies": plies, "min_games": min_games}, "book")
    sizes = build_book(game, records, settings, out)
    print(json.dumps(sizes) if as_json else "{lines:,} lines, {positions:,} positions, {games:,} games".format(**sizes))


def _game_of(records: list[Path]) -> "Game":
    from plyground.records.shards import game_of, shards_in

    names = [game_of(shards_in(folder)[0]) for folder in records]
    return plyground.game(names[0])


def _print_sizes(games: int, positions: int, as_json: bool) -> None:
    print(json.dumps({"games": games, "positions": positions}) if as_json else f"{games:,} games, {positions:,} labels")

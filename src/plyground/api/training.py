"""`train`: supervised learning on any game's records."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from plyground.api.playing import AnyGame, check_seed_and_workers
from plyground.api.records import Records, game_in, shards_at
from plyground.games.registry import load_game
from plyground.models.devices import explain_device, resolve_device
from plyground.models.folder import load_model, results_beside
from plyground.pipelines.params_file import Changes, changes_in
from plyground.pipelines.store import locate_model
from plyground.pipelines.training_job import parent_in, training_job
from plyground.records.shards import check_unused, game_lengths
from plyground.system.errors import UserError
from plyground.system.files import write_json

RecordSource = Records | str | Path


def train(
    records: RecordSource | Sequence[RecordSource],
    out: str | Path,
    *,
    network: Any = None,
    model: str | Path | None = None,
    preset: str | None = None,
    settings: Changes | None = None,
    game: AnyGame | None = None,
    workers: int = 0,
) -> Path:
    """Train a model on records, save it in the new folder `out`, and return that path. A stopped call resumes.

    `records` is a `Records`, a file or folder of records, or a list of those. Files are streamed from the disk.
    `network` is a kind such as "resnet", a torch module's class, or "FILE.py:NAME". `model` is a model to fine-tune.
    `settings` changes dotted keys of `network` and `train`, and `seed` and `device`. `workers` counts threads.
    The losses and the accuracy on held-out games are written beside the folder, in `OUT.results.json`.
    """
    check_seed_and_workers(0, workers, "train")
    out = Path(out).expanduser()
    check_unused(out)
    sources = _sources_in(records)
    in_memory = [source for source in sources if isinstance(source, Records)]
    folders = [Path(source).expanduser() for source in sources if not isinstance(source, Records)]
    shards = [shard for folder in folders for shard in shards_at(folder)]
    loaded = in_memory[0].game if in_memory else game_in(shards, game)
    if game is not None and load_game(game).name != loaded.name:
        raise UserError(f"These records are of {loaded.name}, not {load_game(game).name}.")
    games = sum(map(len, in_memory)) + sum(len(game_lengths(shard, loaded)) for shard in shards)
    if games == 0:
        raise UserError("These records hold no games.")

    model = model or parent_in(preset, loaded)
    parent = load_model(locate_model(loaded, str(model)), loaded) if model else None
    changes = changes_in(settings or {})
    if network is not None:
        changes.append(("network.kind", network))
    job = training_job(loaded, parent, preset, changes, games)
    from plyground.learning.export import random_model
    from plyground.learning.supervised import train_on_records
    from plyground.learning.trainer import limit_threads

    explain_device(job.device)
    limit_threads(workers)
    parent = parent.with_code(job.network) if parent else random_model(loaded, job.network, job.seed)
    with TemporaryDirectory() as scratch:
        if in_memory:
            folders.append(sum(in_memory[1:], in_memory[0]).save(Path(scratch, "records")))
        device = resolve_device(job.device)
        figures = train_on_records(loaded, parent, folders, job.train, job.seed, device, out.resolve())
    write_json(results_beside(out.resolve()), {"rating": None, "training": figures})
    return out


def _sources_in(records: Any) -> list[RecordSource]:
    """Return the argument `records` as a list."""
    sources = list(records) if isinstance(records, list | tuple | set | Iterator) else [records]
    for source in sources:
        if not isinstance(source, RecordSource):
            raise UserError(
                f"train takes Records, or files and folders of records, and not a {type(source).__name__}. "
                "To choose among games, slice the Records and join the slices with +."
            )
    return sources

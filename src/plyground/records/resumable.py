"""Records that take long to make. They are saved piece by piece, so that a stopped job carries on where it was."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from plyground.games.game import Game
from plyground.records.record import GameRecord
from plyground.records.shards import read_shard, write_shard, write_shards
from plyground.system.console import progress, say
from plyground.system.files import remove
from plyground.system.workers import Workers

Task = TypeVar("Task")


def make_in_pieces(
    game: Game,
    make: Callable[[Task], list[GameRecord]],
    tasks: Mapping[str, Task],
    out: Path,
    workers: Workers,
    label: str,
) -> tuple[int, int]:
    """Return the number of games, and of positions to learn from. A task's key must cover all that decides it.

    The pieces lie beside `out`, since DVC deletes a stage's outputs before it runs.
    """
    work = out.with_name(f".{out.name}.pieces")
    paths = {key: work / f"{key}.parquet" for key in tasks}
    missing = [key for key in tasks if not paths[key].exists()]
    if len(missing) < len(tasks):
        say(f"{label}: carrying on, with {len(tasks) - len(missing)} of {len(tasks)} pieces done")
    with progress(label, len(missing)) as advance:
        for key, records in zip(missing, workers.map(make, [tasks[key] for key in missing]), strict=True):
            write_shard(paths[key], game, records)
            advance(1)
    sizes = write_shards(out, game, (record for path in paths.values() for record in read_shard(path, game)))
    remove(work)
    return sizes

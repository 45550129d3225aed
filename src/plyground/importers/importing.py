"""From game files to shards of records: read in one process, replayed on all the workers."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from plyground.console import running_count
from plyground.errors import UserError
from plyground.files import MEGABYTE, digest
from plyground.games.contract import Game
from plyground.games.position import start_position
from plyground.importers import sgf, sgf_text
from plyground.importers.filters import Filters, RejectedError
from plyground.importers.sources import Source, open_all
from plyground.records.record import GameRecord
from plyground.records.shards import write_shards
from plyground.workers import Workers

GAMES_PER_TASK = 250
BYTES_PER_TASK = MEGABYTE
TASKS_PER_WORKER = 8
"""No more are read ahead, which bounds the memory."""


class Format(NamedTuple):
    name: str
    split: Callable[[Source], Iterator[bytes]]
    read: Callable[[Game, bytes, Filters], GameRecord]


FORMATS = {"go9": Format("SGF", sgf_text.split_games, sgf.read_game)}
Text = tuple[str, bytes]
"""The name of the file or folder that the user gave, and one game from it."""


@dataclass
class Tally:
    games: int = 0
    positions: int = 0
    rejected: Counter[str] = field(default_factory=Counter)

    def __str__(self) -> str:
        reasons = "".join(f"\nRejected, {reason}: {count:,}" for reason, count in self.rejected.most_common())
        return f"{self.games:,} games, with {self.positions:,} positions to learn from{reasons}"


def import_games(game: Game, paths: Sequence[Path], out: Path, filters: Filters, workers: Workers) -> Tally:
    """`out` is written whole or not at all, and only if some game was kept."""
    if game.name not in FORMATS:
        raise UserError(f"There is no importer for {game.name}. There is one for {', '.join(FORMATS)}.")
    if missing := [path for path in paths if not path.exists()]:
        raise UserError(f"There is no file or folder {missing[0]}.")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UserError(f"{out} is in use. Choose a new or empty folder for the records.")
    tally = Tally()
    write_shards(out.resolve(), game, _kept_records(game, paths, filters, workers, tally))
    return tally


def _kept_records(
    game: Game, paths: Sequence[Path], filters: Filters, workers: Workers, tally: Tally
) -> Iterator[GameRecord]:
    start_position(game)  # compile once, here
    tasks, seen = _tasks(_texts(FORMATS[game.name], paths, tally)), set[str]()
    with running_count("Importing", "games read") as advance:
        while wave := list(islice(tasks, TASKS_PER_WORKER * workers.count)):
            for kept, rejected in workers.map(partial(_read_games, game, filters), wave):
                advance(len(kept) + rejected.total())
                tally.rejected += rejected
                for key, record in kept:
                    if key in seen:
                        tally.rejected["duplicate"] += 1
                        continue
                    seen.add(key)
                    tally.games += 1
                    tally.positions += sum(weight > 0 for weight in record.weights)
                    yield record


def _texts(kind: Format, paths: Sequence[Path], tally: Tally) -> Iterator[Text]:
    for path in paths:
        found = 0
        for source in open_all(path, [f".{kind.name.lower()}"]):
            before = found
            for text in kind.split(source):
                found += 1
                yield path.resolve().name, text
            if found == before:
                tally.rejected[f"file with no {kind.name}"] += 1
        if found == 0:
            raise UserError(f"{path} holds no game in {kind.name}.")


def _tasks(texts: Iterator[Text]) -> Iterator[list[Text]]:
    task, size = list[Text](), 0
    for text in texts:
        task.append(text)
        size += len(text[1])
        if len(task) == GAMES_PER_TASK or size >= BYTES_PER_TASK:
            yield task
            task, size = [], 0
    if task:
        yield task


def _read_games(game: Game, filters: Filters, texts: list[Text]) -> tuple[list[tuple[str, GameRecord]], Counter[str]]:
    kept, rejected = [], Counter[str]()
    for source, text in texts:
        try:
            record = FORMATS[game.name].read(game, text, filters)
        except RejectedError as reason:
            rejected[str(reason)] += 1
        else:
            record.source = source
            kept.append((_identity(game, record), record))
    return kept, rejected


def _identity(game: Game, record: GameRecord) -> str:
    """Equal for games with the same start and moves, also if the board was turned."""
    images = game.symmetries_for(game.default_encoding).moves[:, np.array(record.moves)]
    return digest(record.start, min(image.tobytes() for image in images))

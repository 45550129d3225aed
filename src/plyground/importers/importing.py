"""From game files to shards of records: read in one process, replayed on all the workers."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from plyground.console import running_count, say
from plyground.errors import UserError
from plyground.files import MEGABYTE, digest
from plyground.games.contract import Game
from plyground.games.position import start_position
from plyground.importers import sgf, sgf_text
from plyground.importers.filters import Filters, RejectedError
from plyground.importers.sources import Source, files_in, open_all
from plyground.records.record import GameRecord
from plyground.records.shards import write_shards
from plyground.workers import Workers

GAMES_PER_TASK = 250
BYTES_PER_TASK = MEGABYTE
TASKS_PER_WORKER = 8
"""No more are read ahead, which bounds the memory."""


class Format(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    split: Callable[[Source], Iterator[bytes]]
    read: Callable[[Game, bytes, Filters], GameRecord]


FORMATS = {"go9": Format("SGF", (".sgf", ".sgfs"), sgf_text.split_games, sgf.read_game)}


class Text(NamedTuple):
    """One game, not yet read."""

    origin: str
    """The name of the file or folder that the user gave."""
    place: str
    content: bytes


class Reading(NamedTuple):
    identity: str
    record: GameRecord


@dataclass
class Tally:
    games: int = 0
    positions: int = 0
    rejected: Counter[str] = field(default_factory=Counter)

    def reject(self, reason: str, place: str) -> None:
        if reason not in self.rejected:
            say(f"The first to be rejected for '{reason}' is {place}")
        self.rejected[reason] += 1

    def __str__(self) -> str:
        reasons = "".join(f"\nRejected, {reason}: {count:,}" for reason, count in self.rejected.most_common())
        return f"{self.games:,} games, with {self.positions:,} positions to learn from{reasons}"


def import_games(game: Game, paths: Sequence[Path], out: Path, filters: Filters, workers: Workers) -> Tally:
    """`out` is written whole or not at all, and only if some game was kept."""
    if game.name not in FORMATS:
        raise UserError(f"There is no importer for {game.name}. There is one for {', '.join(FORMATS)}.")
    if missing := [path for path in paths if not path.exists()]:
        raise UserError(f"There is no file or folder {missing[0]}.")
    if out.exists() and (not out.is_dir() or any(out.iterdir()) or out.samefile(Path.cwd())):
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
            for task, readings in zip(wave, workers.map(partial(_read_games, game, filters), wave), strict=True):
                advance(len(task))
                for text, reading in zip(task, readings, strict=True):
                    if isinstance(reading, str):
                        tally.reject(reading, text.place)
                    elif reading.identity in seen:
                        tally.reject("duplicate", text.place)
                    else:
                        seen.add(reading.identity)
                        tally.games += 1
                        tally.positions += sum(weight > 0 for weight in reading.record.weights)
                        yield reading.record


def _texts(kind: Format, paths: Sequence[Path], tally: Tally) -> Iterator[Text]:
    """A file that cannot be read stops the import only if the user named it, or if there is nothing else."""
    found, first_error = False, None
    for path in paths:
        origin = path.resolve().name.encode(errors="replace").decode()
        for file in files_in(path, kind.suffixes) if path.is_dir() else [path]:
            try:
                for text in _texts_of(kind, file, origin, tally):
                    found = True
                    yield text
            except UserError as error:
                if file == path:
                    raise
                say(f"Warning: {error}")
                tally.rejected["unreadable file"] += 1
                first_error = first_error or error
    if not found:
        raise first_error or UserError(f"{paths[0]} holds no game in {kind.name}.")


def _texts_of(kind: Format, file: Path, origin: str, tally: Tally) -> Iterator[Text]:
    for source in open_all(file, kind.suffixes):
        number = 0
        for number, content in enumerate(kind.split(source), start=1):
            yield Text(origin, f"{source.name}, game {number:,}", content)
        if number == 0:
            tally.reject(f"file with no {kind.name}", source.name)


def _tasks(texts: Iterator[Text]) -> Iterator[list[Text]]:
    task, size = list[Text](), 0
    for text in texts:
        task.append(text)
        size += len(text.content)
        if len(task) == GAMES_PER_TASK or size >= BYTES_PER_TASK:
            yield task
            task, size = [], 0
    if task:
        yield task


def _read_games(game: Game, filters: Filters, texts: list[Text]) -> list[Reading | str]:
    """Each game, or why it is rejected."""
    readings: list[Reading | str] = []
    for text in texts:
        try:
            record = FORMATS[game.name].read(game, text.content, filters)
        except RejectedError as reason:
            readings.append(str(reason))
        else:
            record.source = text.origin
            readings.append(Reading(_identity(game, record), record))
    return readings


def _identity(game: Game, record: GameRecord) -> str:
    """Equal for games with the same start and moves, also if the board was turned."""
    images = game.symmetries_for(game.default_encoding).moves[:, np.array(record.moves)]
    return digest(record.start, min(image.tobytes() for image in images))

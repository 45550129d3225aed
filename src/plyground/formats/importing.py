"""From game files to shards of records: read in one process, replayed on all the workers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from plyground.formats.filters import Filters, RejectedError
from plyground.formats.kinds import FORMATS, Entry, Format
from plyground.formats.sources import files_in, open_all
from plyground.games.game import Game
from plyground.records.record import UNPLAYED, GameRecord
from plyground.records.shards import check_unused, write_shards
from plyground.system.console import running_count, say
from plyground.system.errors import UserError
from plyground.system.files import MEGABYTE, digest
from plyground.system.workers import Workers

GAMES_PER_TASK = 250
BYTES_PER_TASK = MEGABYTE
MOST_NOTES = 20
FAULTS_SHOWN = 20  # for each reason
TASKS_PER_WORKER = 6
"""No more are read ahead, which bounds the memory."""


class Text(NamedTuple):
    """One game, not yet read."""

    origin: str
    """The name of the file or folder that the user gave."""
    file: str
    entry: Entry

    def place(self, line: int | None = None) -> str:
        return f"{self.file}, {f'line {line}' if line else self.entry.place}"


class Reading(NamedTuple):
    identity: str
    record: GameRecord


@dataclass
class Tally:
    games: int = 0
    positions: int = 0
    rejected: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    """What was assumed about the files, such as the side that their evaluations are from, and what was ignored."""

    def note(self, sentence: str) -> None:
        if sentence not in self.notes and len(self.notes) < MOST_NOTES:
            self.notes.append(sentence)

    def reasons(self) -> str:
        """Each reason for a rejection, with its count."""
        return ", ".join(f"{reason} ({count:,})" for reason, count in self.rejected.most_common())

    def reject(self, reason: str, place: str, detail: str = "") -> None:
        if detail and self.rejected[reason] < FAULTS_SHOWN:
            say(f"{place}: rejected for '{reason}': {detail}")
        elif detail and self.rejected[reason] == FAULTS_SHOWN:
            say(f"From here on, those rejected for '{reason}' are only counted")
        elif reason not in self.rejected:
            say(f"The first to be rejected for '{reason}' is {place}")
        self.rejected[reason] += 1

    def __str__(self) -> str:
        reasons = "".join(f"\nRejected, {reason}: {count:,}" for reason, count in self.rejected.most_common())
        return "\n".join(
            [f"{self.games:,} games, with {self.positions:,} positions to learn from{reasons}", *self.notes]
        )


def format_for(game: Game) -> Format:
    if game.name not in FORMATS:
        raise UserError(f"There is no importer for {game.name}. There is one for {' and '.join(FORMATS)}.")
    return FORMATS[game.name]


def import_games(game: Game, paths: Sequence[Path], out: Path, filters: Filters, workers: Workers) -> Tally:
    """`out` is written whole or not at all, and only if some game was kept."""
    if missing := [path for path in paths if not path.exists()]:
        raise UserError(f"There is no file or folder {missing[0]}.")
    check_unused(out)
    tally = Tally()
    write_shards(out.resolve(), game, _kept_records(game, paths, filters, workers, tally))
    return tally


def import_some(game: Game, names: Sequence[str], out: Path, filters: Filters, workers: Workers) -> Tally:
    """For a pipeline's `data.files`, which must yield some game."""
    tally = import_games(game, [Path(name).expanduser() for name in names], out, filters, workers)
    if tally.games == 0:
        raise UserError(f"Every game in 'data.files' was rejected: {tally.reasons()}.")
    say(str(tally))
    return tally


def _kept_records(
    game: Game, paths: Sequence[Path], filters: Filters, workers: Workers, tally: Tally
) -> Iterator[GameRecord]:
    tasks, seen = _tasks(_texts(format_for(game), paths, tally)), set[str]()
    with running_count("Importing", "games read") as advance:
        while wave := list(islice(tasks, TASKS_PER_WORKER * workers.count)):
            if not seen:
                _read_games(game, filters, wave[0][:20])  # compile once, here
            for task, readings in zip(wave, workers.map(partial(_read_games, game, filters), wave), strict=True):
                advance(len(task))
                for text, reading in zip(task, readings, strict=True):
                    for sentence in format_for(game).notes(text.entry.content, filters):
                        tally.note(sentence)
                    if isinstance(reading, RejectedError):
                        tally.reject(str(reading), text.place(reading.line), reading.detail)
                    elif reading.identity in seen:
                        tally.reject("duplicate", text.place())
                    else:
                        seen.add(reading.identity)
                        tally.games += 1
                        tally.positions += reading.record.lessons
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
        raise first_error or UserError(f"{paths[0]} holds no game in {kind.name}.{kind.advice}")


def _texts_of(kind: Format, file: Path, origin: str, tally: Tally) -> Iterator[Text]:
    for source in open_all(file, kind.suffixes):
        entry = None
        for entry in kind.split(source):
            yield Text(origin, source.name, entry)
        if entry is None:
            tally.reject(f"file with no {kind.name}", source.name)


def _tasks(texts: Iterator[Text]) -> Iterator[list[Text]]:
    task, size = list[Text](), 0
    for text in texts:
        task.append(text)
        size += text.entry.size
        if len(task) == GAMES_PER_TASK or size >= BYTES_PER_TASK:
            yield task
            task, size = [], 0
    if task:
        yield task


def _read_games(game: Game, filters: Filters, texts: list[Text]) -> list[Reading | RejectedError]:
    """Each game, or why it is rejected."""
    readings: list[Reading | RejectedError] = []
    for text in texts:
        try:
            record = FORMATS[game.name].read(game, text.entry.content, filters)
        except RejectedError as reason:
            readings.append(reason.with_traceback(None))
        else:
            record.source = text.origin
            readings.append(Reading(_identity(game, record), record))
    return readings


def _identity(game: Game, record: GameRecord) -> str:
    """Equal for games with the same start and moves, also if the board was turned or a FEN's counters differ."""
    images = game.symmetries_for(game.default_encoding).moves[:, np.array(record.moves)]
    start = " ".join(record.start.split()[:4]) if game.fen else record.start
    return digest(start, b"" if record.ending == UNPLAYED else min(image.tobytes() for image in images))

"""Importing game files into shards of records. One process cuts the files into games, and the workers replay them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from plyground.formats.filters import Filters, RejectedError
from plyground.formats.format import Entry, Format
from plyground.formats.kinds import format_for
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
TASKS_PER_WORKER = 6
"""No more are read ahead, which bounds the memory."""
MAX_NOTES = 20
FAULTS_SHOWN_PER_REASON = 20


class UnparsedGame(NamedTuple):
    origin: str
    """The name of the file or folder that the user gave."""
    file: str
    entry: Entry

    def place(self, line: int | None = None) -> str:
        return f"{self.file}, line {line}" if line else f"{self.file}, {self.entry.place}"


class ParsedGame(NamedTuple):
    duplicate_key: str
    record: GameRecord


@dataclass
class ImportSummary:
    """How much an import kept, and how many games it rejected for each reason. Its fields are written as JSON."""

    games: int = 0
    positions: int = 0
    rejected: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    """What was assumed about the files, such as the side that their evaluations are from, and what was ignored."""

    def note(self, sentence: str) -> None:
        if sentence not in self.notes and len(self.notes) < MAX_NOTES:
            self.notes.append(sentence)

    def reasons(self) -> str:
        """Each reason for a rejection, with its count."""
        return ", ".join(f"{reason} ({count:,})" for reason, count in self.rejected.most_common())

    def reject(self, reason: str, place: str, detail: str = "") -> None:
        """Count a rejection, and tell the user of the first few for each reason."""
        if detail and self.rejected[reason] < FAULTS_SHOWN_PER_REASON:
            say(f"{place}: rejected for '{reason}': {detail}")
        elif detail and self.rejected[reason] == FAULTS_SHOWN_PER_REASON:
            say(f"From here on, those rejected for '{reason}' are only counted")
        elif reason not in self.rejected:
            say(f"The first to be rejected for '{reason}' is {place}")
        self.rejected[reason] += 1

    def __str__(self) -> str:
        kept = f"{self.games:,} games, with {self.positions:,} positions to learn from"
        rejected = [f"Rejected, {reason}: {count:,}" for reason, count in self.rejected.most_common()]
        return "\n".join([kept, *rejected, *self.notes])


def import_games(game: Game, paths: Sequence[Path], out: Path, filters: Filters, workers: Workers) -> ImportSummary:
    """Import files, folders and archives into `out`, which is written whole, and only if some game was kept."""
    if missing := [path for path in paths if not path.exists()]:
        raise UserError(f"There is no file or folder {missing[0]}.")
    check_unused(out)
    summary = ImportSummary()
    write_shards(out.resolve(), game, _kept_records(game, paths, filters, workers, summary))
    return summary


def import_data_files(game: Game, names: Sequence[str], out: Path, filters: Filters, workers: Workers) -> ImportSummary:
    """Import a pipeline's `data.files` and print the summary. Raises `UserError` if no game is kept."""
    summary = import_games(game, [Path(name).expanduser() for name in names], out, filters, workers)
    if summary.games == 0:
        raise UserError(f"Every game in 'data.files' was rejected: {summary.reasons()}.")
    say(str(summary))
    return summary


def _kept_records(
    game: Game, paths: Sequence[Path], filters: Filters, workers: Workers, summary: ImportSummary
) -> Iterator[GameRecord]:
    """The records that pass the filters and repeat no earlier one, in the files' order."""
    tasks = _group_into_tasks(_games_in(format_for(game), paths, summary))
    parse = partial(_parse_games, game, filters)
    seen = set[str]()
    with running_count("Importing", "games read") as advance:
        while batch := list(islice(tasks, TASKS_PER_WORKER * workers.count)):
            if not seen:
                parse(batch[0][:20])  # compile once, here, and not in every worker
            for task, results in zip(batch, workers.map(parse, batch), strict=True):
                advance(len(task))
                for unparsed, parsed in zip(task, results, strict=True):
                    for sentence in unparsed.entry.format.notes(unparsed.entry.content, filters):
                        summary.note(sentence)
                    if isinstance(parsed, RejectedError):
                        summary.reject(str(parsed), unparsed.place(parsed.line), parsed.detail)
                    elif parsed.duplicate_key in seen:
                        summary.reject("duplicate", unparsed.place())
                    else:
                        seen.add(parsed.duplicate_key)
                        summary.games += 1
                        summary.positions += parsed.record.lessons
                        yield parsed.record


def _games_in(formats: Format, paths: Sequence[Path], summary: ImportSummary) -> Iterator[UnparsedGame]:
    """Every entry of every file. An unreadable file stops the import only if the user named it, or it is alone."""
    found_any = False
    first_error = None
    for path in paths:
        origin = path.resolve().name.encode(errors="replace").decode()
        for file in files_in(path, formats.suffixes) if path.is_dir() else [path]:
            try:
                for source in open_all(file, formats.suffixes):
                    entry = None
                    for entry in formats.split(source):
                        found_any = True
                        yield UnparsedGame(origin, source.name, entry)
                    if entry is None:
                        summary.reject(f"file with no {formats.name}", source.name)
            except UserError as error:
                if file == path:
                    raise
                say(f"Warning: {error}")
                summary.rejected["unreadable file"] += 1
                first_error = first_error or error
    if not found_any:
        raise first_error or UserError(f"{paths[0]} holds no game in {formats.name}. {formats.advice}".rstrip())


def _group_into_tasks(games: Iterator[UnparsedGame]) -> Iterator[list[UnparsedGame]]:
    for first in games:
        task = []
        size = 0
        for one in chain([first], games):
            task.append(one)
            size += one.entry.size
            if len(task) == GAMES_PER_TASK or size >= BYTES_PER_TASK:
                break
        yield task


def _parse_games(game: Game, filters: Filters, task: list[UnparsedGame]) -> list[ParsedGame | RejectedError]:
    """Each game's record, or why it is rejected."""
    results: list[ParsedGame | RejectedError] = []
    for origin, _, entry in task:
        try:
            record = entry.format.read(game, entry.content, filters)
        except RejectedError as rejection:
            results.append(rejection.with_traceback(None))
        else:
            record.source = origin
            results.append(ParsedGame(_duplicate_key(game, record), record))
    return results


def _duplicate_key(game: Game, record: GameRecord) -> str:
    """A hash of the start and the moves, which is the same if the board was turned or a FEN's counters differ."""
    images = game.symmetries_for(game.default_encoding).moves[:, np.array(record.moves)]
    start = " ".join(record.start.split()[:4]) if game.fen else record.start
    return digest(start, b"" if record.ending == UNPLAYED else min(image.tobytes() for image in images))

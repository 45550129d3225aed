"""Opening books: reading Polyglot's, and reading and building our own, which are JSON keyed by simplified FEN."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal, Protocol

import pyarrow.compute as pc
from pydantic import Field

from plyground.games.game import Game
from plyground.games.position import START, Position, start_position
from plyground.records.record import UNPLAYED
from plyground.records.shards import read_columns, shards_in
from plyground.system.console import say
from plyground.system.errors import UserError
from plyground.system.files import MEGABYTE, read_json, write_text
from plyground.system.settings import Settings

MAX_BYTES = 64 * MEGABYTE
POLYGLOT_ENTRY_BYTES = 16
Opening = tuple[int, ...]
"""A game's first moves. A move that is not to be learnt from is stored as ~move."""


class BookSettings(Settings):
    plies: int = Field(20, ge=1, le=100)
    """How many plies of each game go into the book."""
    min_games: int = Field(3, ge=1)
    """A line is followed for as long as this many games played it."""


class BookFile(Settings):
    format_version: Literal[1] = 1
    game: str = "chess"
    positions: dict[str, dict[str, Annotated[float, Field(ge=0, le=1e15)]]]


class Book(Protocol):
    def weights(self, position: Position) -> dict[str, float]:
        """The weight of each book move, by the move's name. A damaged book may name moves that are not legal."""


@dataclass(frozen=True, eq=False)
class JsonBook:
    positions: dict[str, dict[str, float]] = field(repr=False)

    def weights(self, position: Position) -> dict[str, float]:
        return self.positions.get(simplified_fen(position), {})


@dataclass(frozen=True)
class PolyglotBook:
    path: Path

    def weights(self, position: Position) -> dict[str, float]:
        import chess.polyglot

        with chess.polyglot.open_reader(self.path) as reader:
            entries = reader.find_all(chess.Board(f"{simplified_fen(position)} 0 1"))
            return {entry.move.uci(): entry.weight for entry in entries}


def simplified_fen(position: Position) -> str:
    """The FEN without its two counters, and with an en passant square only where the capture is legal."""
    assert position.game.fen is not None
    return position.game.fen(position.state).rsplit(" ", 2)[0]


def read_book(game: Game, path: Path) -> Book:
    """The book in a file. A `.json` file is one of ours, and any other is taken for Polyglot's."""
    _check_has_books(game)
    if path.suffix.lower() == ".json":
        content = read_json(path, MAX_BYTES)
        if isinstance(content, dict) and content.get("format_version", 1) != 1:
            raise UserError(f"{path} has book format {content['format_version']}. Upgrade Plyground to read it.")
        return JsonBook(BookFile.parse(content, str(path)).positions)
    with path.open("rb") as file:
        keys = [entry[:8] for _ in range(64) if (entry := file.read(POLYGLOT_ENTRY_BYTES))]
    if not keys or keys != sorted(keys) or path.stat().st_size % POLYGLOT_ENTRY_BYTES:
        raise UserError(f"{path} is not a Polyglot book, or is cut short. A book in JSON needs the suffix .json.")
    return PolyglotBook(path.resolve())


def build_book(game: Game, folders: Sequence[Path], settings: BookSettings, out: Path) -> dict[str, int]:
    """Write a JSON book of the records in these folders, and return how many games, lines and positions it has.

    A move's weight is the number of games that played it, transpositions included.
    """
    _check_has_books(game)
    counts = Counter(_openings(game, folders, settings.plies))
    positions: dict[str, Counter[str]] = defaultdict(Counter)
    lines = 0
    pending = [(start_position(game), list(counts))]
    while pending:
        position, openings = pending.pop()
        ply = len(position.moves)
        by_move = defaultdict[int, list[Opening]](list)
        for opening in openings:
            if ply < len(opening):
                by_move[max(opening[ply], ~opening[ply])].append(opening)
        followed = [move for move in by_move if sum(counts[one] for one in by_move[move]) >= settings.min_games]
        if ply > 0 and not followed:
            lines += 1
        for move in followed:
            pending.append((position.after(move), by_move[move]))
            if weight := sum(counts[one] for one in by_move[move] if one[ply] >= 0):
                positions[simplified_fen(position)][position.move_name(move)] += weight
    if not positions:
        advice = "Lower min_games, or add games."
        say(f"The book is empty: no first move was played in {settings.min_games} games. {advice}")
    entries = ",\n".join(
        f"{json.dumps(fen)}: {json.dumps(dict(moves.most_common()))}" for fen, moves in positions.items()
    )
    write_text(out, f'{{"format_version": 1, "game": "{game.name}", "positions": {{\n{entries}\n}}}}\n')
    return {"games": counts.total(), "lines": lines, "positions": len(positions)}


def _openings(game: Game, folders: Sequence[Path], plies: int) -> Iterator[Opening]:
    for shard in (shard for folder in folders for shard in shards_in(folder)):
        table = read_columns(shard, game, ["start", "ending", "moves", "weights"])
        table = table.filter((pc.field("start") == START) & (pc.field("ending") != UNPLAYED))
        columns = (pc.list_slice(table[name], 0, plies).to_pylist() for name in ("moves", "weights"))
        for moves, weights in zip(*columns, strict=True):
            yield tuple(move if weight else ~move for move, weight in zip(moves, weights, strict=True))


def _check_has_books(game: Game) -> None:
    if game.fen is None:
        raise UserError(f"There are no opening books for {game.name}.")

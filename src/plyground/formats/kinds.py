"""Each game's kinds of file: how they are cut into entries, and how an entry becomes a record."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from plyground.formats import label_rows, labels, pgn, pgn_text, sgf, sgf_text
from plyground.formats.filters import ChessFilters, Filters
from plyground.formats.sources import Source, is_parquet
from plyground.formats.text_lines import CUT_OFF
from plyground.games.game import Game
from plyground.records.record import GameRecord

MOST_TITLE_LINES = 1000


class Entry(NamedTuple):
    """One game or label, not yet read."""

    place: str
    content: Any
    size: int


class Format(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    split: Callable[[Source], Iterator[Entry]]
    read: Callable[[Game, Any, Any], GameRecord]
    filters: type[Filters]
    notes: Callable[[Any, Any], Iterable[str]] = lambda content, filters: ()
    """What the summary should say of an entry's file."""
    advice: str = ""
    """What a file should hold, for a user whose file has no entry."""


def _split_sgf(source: Source) -> Iterator[Entry]:
    for number, text in enumerate(sgf_text.split_games(source), start=1):
        yield Entry(f"game {number:,}", text, len(text))


def _split_chess(source: Source) -> Iterator[Entry]:
    """The first line that is no title says whether these are games or labels, since names lie."""
    unit = "row" if is_parquet(source) else "line"
    rows, lines = label_rows.open_rows(source)
    yield from _row_entries(rows or (), unit)
    for number, line in lines:
        rest = chain([(number, line)], lines)
        if pgn_text.TAG_START.match(line) or pgn_text.FIRST_MOVE.match(line):
            games = pgn_text.split_games(rest, source.name)
            yield from (Entry(f"line {game.first_line}", game, len(game.text)) for game in games)
        elif label_rows.is_row_or_header(line):
            yield from _row_entries(label_rows.split_rows(rest), unit)
        elif line.endswith(CUT_OFF):
            yield Entry(f"line {number}", pgn_text.PgnText(number, CUT_OFF), 0)
        elif number > MOST_TITLE_LINES:
            return


def _row_entries(rows: Iterable[label_rows.Row], unit: str) -> Iterator[Entry]:
    for row in rows:
        yield Entry(f"{unit} {row.line}", row, sum(map(len, row.cells.values())))


def _chess_notes(content: pgn_text.PgnText | label_rows.Row, filters: ChessFilters) -> Iterable[str]:
    return labels.notes_on(content, filters) if isinstance(content, label_rows.Row) else ()


def _read_chess(game: Game, content: pgn_text.PgnText | label_rows.Row, filters: ChessFilters) -> GameRecord:
    if isinstance(content, label_rows.Row):
        return labels.read_row(game, content, filters)
    return pgn.read_game(game, content, filters)


FORMATS = {
    "go9": Format("SGF", (".sgf", ".sgfs"), _split_sgf, sgf.read_game, Filters),
    "chess": Format(
        "PGN or labels",
        (".pgn", *labels.SUFFIXES),
        _split_chess,
        _read_chess,
        ChessFilters,
        _chess_notes,
        " A table needs rows, with a column of FENs or of games' moves.",
    ),
}

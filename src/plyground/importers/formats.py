"""Each game's kinds of file: how they are cut into entries, and how an entry becomes a record."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from plyground.games.contract import Game
from plyground.importers import label_rows, labels, pgn, pgn_text, sgf, sgf_text
from plyground.importers.filters import ChessFilters, Filters
from plyground.importers.sources import Source
from plyground.importers.text_lines import lines_of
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


def _split_sgf(source: Source) -> Iterator[Entry]:
    for number, text in enumerate(sgf_text.split_games(source), start=1):
        yield Entry(f"game {number:,}", text, len(text))


def _split_chess(source: Source) -> Iterator[Entry]:
    """The first line that is no title says whether these are games or labels, since names lie."""
    lines = lines_of(source)
    for number, line in lines:
        rest = chain([(number, line)], lines)
        if pgn_text.TAG.match(line) or pgn_text.FIRST_MOVE.match(line):
            games = pgn_text.split_games(rest, source.name)
            yield from (Entry(f"line {game.first_line}", game, len(game.text)) for game in games)
        elif label_rows.is_row_or_header(line):
            yield from (Entry(f"line {row.line}", row, len(str(row))) for row in label_rows.split_rows(rest))
        elif number > MOST_TITLE_LINES:
            return


def _read_chess(game: Game, content: pgn_text.PgnText | label_rows.Row, filters: ChessFilters) -> GameRecord:
    if isinstance(content, label_rows.Row):
        return labels.read_row(game, content, filters)
    return pgn.read_game(game, content, filters)


FORMATS = {
    "go9": Format("SGF", (".sgf", ".sgfs"), _split_sgf, sgf.read_game, Filters),
    "chess": Format("PGN or labels", (".pgn", *labels.SUFFIXES), _split_chess, _read_chess, ChessFilters),
}

"""The table of file formats, and how a file's format is recognised."""

from collections.abc import Iterator
from itertools import chain
from typing import Any, NoReturn

from plyground.formats.filters import RejectedError
from plyground.formats.format import Entry, Format
from plyground.formats.pgn import Pgn
from plyground.formats.sgf import Sgf
from plyground.formats.sources import CUT_OFF, LENGTH_LIMIT, Source, lines_of
from plyground.formats.tables import Table
from plyground.games.game import Game
from plyground.system.errors import UserError

KINDS: dict[str, type[Format]] = {
    "sgf": Sgf,
    "pgn": Pgn,
    "table": Table,
}
"""A file is read by the first of its game's formats that recognises it."""
MAX_TITLE_LINES = 1000


class AnyFormat(Format):
    """All of a game's formats as one, which hands each file to the format that recognises it."""

    def __init__(self, formats: list[Format]) -> None:
        self.formats = formats
        self.name = " or ".join(one.name for one in formats)
        self.suffixes = tuple(suffix for one in formats for suffix in one.suffixes)
        self.filters = formats[0].filters
        self.advice = " ".join(one.advice for one in formats if one.advice)

    def split(self, source: Source) -> Iterator[Entry]:
        """The file's entries. If no format knows the file as a whole, its first line that is no title decides."""
        for one in self.formats:
            if len(self.formats) == 1 or one.recognises(source):
                yield from one.split(source)
                return
        lines = lines_of(source)
        for number, line in lines:
            if found := next((one for one in self.formats if one.recognises_line(line)), None):
                yield from found.split_lines(chain([(number, line)], lines))
            elif line.endswith(CUT_OFF):
                yield Entry(_OverlongLine(), f"line {number}", None, 0)
            elif number > MAX_TITLE_LINES:
                return


class _OverlongLine(Format):
    """Stands for the format of a line that is too long to be recognised."""

    def read(self, game: Game, content: Any, filters: Any) -> NoReturn:
        raise RejectedError("too long", LENGTH_LIMIT)


def importable_games() -> list[str]:
    return list(dict.fromkeys(name for kind in KINDS.values() for name in kind.games))


def format_for(game: Game) -> AnyFormat:
    """The formats in which this game's files may be. Raises `UserError` if there is none."""
    if game.name not in importable_games():
        raise UserError(f"There is no importer for {game.name}. There is one for {' and '.join(importable_games())}.")
    return AnyFormat([kind() for kind in KINDS.values() if game.name in kind.games])

"""A user's file of openings, for matches."""

from collections.abc import Iterator
from functools import reduce
from itertools import islice
from pathlib import Path

from plyground.formats.columns import Row
from plyground.formats.filters import RejectedError
from plyground.formats.kinds import FORMATS
from plyground.formats.pgn_text import PgnText
from plyground.formats.sources import open_all
from plyground.games.game import Game
from plyground.games.position import START, Position, start_position
from plyground.records.position_list import MAX_POSITIONS, read_positions
from plyground.system.errors import UserError


def read_openings(path: Path, game: Game, start: str = START) -> list[Position]:
    """The last position of each game in a PGN or SGF file, or else each line's position, as moves, FEN or EPD."""
    openings = list(islice(_ends_of_games(path, game), MAX_POSITIONS + 1)) or read_positions(path, game, start)
    if len(openings) > MAX_POSITIONS:
        raise UserError(f"{path} has more than the limit of {MAX_POSITIONS:,} openings. Split it.")
    for number, opening in enumerate(openings, start=1):
        if opening.finished:
            raise UserError(f"{path}: the game is already over in opening {number}. Remove it.")
    return openings


def _ends_of_games(path: Path, game: Game) -> Iterator[Position]:
    """The last position of each game in the file. A file of positions or labels has no games."""
    if game.name not in FORMATS:
        return
    kind = FORMATS[game.name]
    for source in open_all(path, kind.suffixes):
        for entry in kind.split(source):
            content = entry.content
            if isinstance(content, Row):
                return
            if isinstance(content, PgnText):
                content = content._replace(text=f"{content.text}\n*")  # an opening needs no result
            try:
                record = kind.read(game, content, kind.filters())
            except RejectedError as error:
                cause = ", ".join(filter(None, [str(error), error.detail]))
                raise UserError(f"{source.name}, {entry.place}: {cause}.") from None
            yield reduce(Position.after, record.moves, start_position(game, record.start))

"""Reading a user's file of openings, for matches."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from plyground.formats.filters import RejectedError
from plyground.formats.kinds import format_for, importable_games
from plyground.formats.sources import open_all
from plyground.games.game import Game
from plyground.games.position import START, Position
from plyground.records.position_files import MAX_POSITIONS, read_positions
from plyground.system.errors import UserError


def read_openings(path: Path, game: Game, start: str = START) -> list[Position]:
    """The last position of each game in a file of games, or else each line's position, as moves, FEN or EPD."""
    openings = list(islice(_final_positions(path, game), MAX_POSITIONS + 1)) or read_positions(path, game, start)
    if len(openings) > MAX_POSITIONS:
        raise UserError(f"{path} has more than the limit of {MAX_POSITIONS:,} openings. Split it.")
    for number, opening in enumerate(openings, start=1):
        if opening.finished:
            raise UserError(f"{path}: the game is already over in opening {number}. Remove it.")
    return openings


def _final_positions(path: Path, game: Game) -> Iterator[Position]:
    """The last position of each game in the file. A file of positions or labels has no games."""
    if game.name not in importable_games():
        return
    formats = format_for(game)
    for source in open_all(path, formats.suffixes):
        for entry in formats.split(source):
            try:
                position = entry.format.final_position(game, entry.content)
            except RejectedError as error:
                cause = f"{error}, {error.detail}" if error.detail else error
                raise UserError(f"{source.name}, {entry.place}: {cause}.") from None
            if position is None:
                return
            yield position

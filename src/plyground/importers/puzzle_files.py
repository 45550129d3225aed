"""Label files as puzzles to be solved."""

from pathlib import Path

from plyground.errors import UserError
from plyground.games.chess.san import read_move
from plyground.games.contract import Game
from plyground.games.position import start_position
from plyground.importers.filters import RejectedError
from plyground.importers.label_rows import split_rows
from plyground.importers.labels import SUFFIXES, is_puzzle, replayed, words_of
from plyground.importers.ratings import parse_rating
from plyground.importers.sources import open_all
from plyground.importers.text_lines import lines_of
from plyground.play.puzzles import Puzzle


def read_puzzles(game: Game, path: Path, most: int) -> list[Puzzle]:
    """The first `most` of a Lichess CSV, an EPD suite or a table of best moves. A bad row stops the reading."""
    puzzles: list[Puzzle] = []
    for source in open_all(path, SUFFIXES):
        for row in split_rows(lines_of(source)):
            try:
                puzzles.append(_puzzle(game, row.cells))
            except (RejectedError, UserError) as error:
                cause = f"{error}, {error.detail}." if isinstance(error, RejectedError) else error
                raise UserError(f"{source.name}, line {row.line}: {cause}") from None
            if len(puzzles) == most:
                return puzzles
    if not puzzles:
        raise UserError(f"{path} holds no puzzle. It should be Lichess's CSV, or EPD with 'bm' or 'am'.")
    return puzzles


def _puzzle(game: Game, cells: dict[str, str]) -> Puzzle:
    words, rating = words_of(cells.get("move", cells.get("moves", ""))), parse_rating(cells.get("rating", ""))
    avoided = words_of(cells.get("am", ""))
    record = replayed(game, cells, words if is_puzzle(cells) else [*words, *avoided][:1])
    position = start_position(game, record.start)
    if is_puzzle(cells):
        return Puzzle(position.after(record.moves[0]), {record.moves[1]}, tuple(record.moves[2:]), rating)
    best = {read_move(position, word) for word in (words if "either" in cells else words[:1])}
    allowed = (best or set(position.legal_moves.tolist())) - {read_move(position, word) for word in avoided}
    return Puzzle(position, allowed, (), rating)

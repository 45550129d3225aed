"""Label files as puzzles to be solved."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from plyground.arena.puzzles import Puzzle
from plyground.formats.columns import Row, words_of
from plyground.formats.filters import RejectedError
from plyground.formats.label_rows import open_rows, split_rows
from plyground.formats.labels import SUFFIXES, is_puzzle, moves_of, replayed
from plyground.formats.ratings import parse_rating
from plyground.formats.sources import files_in, open_all
from plyground.games.chess.san import read_move
from plyground.games.game import Game
from plyground.games.position import start_position
from plyground.system.console import say
from plyground.system.errors import UserError


def read_puzzles(game: Game, path: Path, most: int) -> list[Puzzle]:
    """The first `most` of a Lichess CSV, an EPD suite or a table of best moves. A bad row stops the reading."""
    puzzles: list[Puzzle] = []
    for name, row in islice(_rows(path), most):
        if not puzzles and row.cells.get("puzzle") == "inferred":
            say(f"{name}: taking each row's first move for the opponent's. If it is not, head the moves 'line'.")
        try:
            puzzles.append(_puzzle(game, row))
        except (RejectedError, UserError) as error:
            cause = f"{error}, {error.detail}." if isinstance(error, RejectedError) else error
            raise UserError(f"{name}, line {row.line}: {cause}") from None
    if not puzzles:
        raise UserError(f"{path} holds no puzzle. It should be a table of FENs and moves, or EPD with 'bm' or 'am'.")
    return puzzles


def _rows(path: Path) -> Iterator[tuple[str, Row]]:
    """Each row, with the name of its file."""
    for file in files_in(path, SUFFIXES) if path.is_dir() else [path]:
        for source in open_all(file, SUFFIXES):
            rows, lines = open_rows(source)
            for row in rows or split_rows(lines):
                yield source.name, row


def _puzzle(game: Game, row: Row) -> Puzzle:
    if row.fault:
        raise RejectedError(*row.fault)
    cells = row.cells
    if "pgn" in cells:
        raise RejectedError("no puzzle", "the row is a whole game")
    words = moves_of(cells)
    rating = parse_rating(cells.get("rating", ""))
    avoided = words_of(cells.get("am", ""))
    record = replayed(game, cells, words if is_puzzle(cells) else [*words, *avoided][:1])
    position = start_position(game, record.start)
    if is_puzzle(cells):
        solution = record.moves
        if len(solution) % 2 == 0:
            position = position.after(solution.pop(0))
        return Puzzle(position, {solution[0]}, tuple(solution[1:]), rating)
    best = {read_move(position, word) for word in (words if "either" in cells else words[:1])}
    allowed = (best or set(position.legal_moves.tolist())) - {read_move(position, word) for word in avoided}
    return Puzzle(position, allowed, (), rating)

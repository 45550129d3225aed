"""Reading chess puzzles from a table: Lichess's CSV, an EPD suite, or FENs with their best moves."""

from itertools import islice
from pathlib import Path
from typing import NamedTuple

from plyground.formats.filters import RejectedError, parse_rating
from plyground.formats.labels import Row, is_puzzle, moves_of, replay_from_fen, split_moves
from plyground.formats.sources import files_in, open_all
from plyground.formats.tables import Table, rows_in
from plyground.games.chess.notation import read_move
from plyground.games.game import Game
from plyground.games.position import Position, start_position
from plyground.system.console import say
from plyground.system.errors import UserError


class Puzzle(NamedTuple):
    position: Position
    answers: set[int]
    """The solver's first move must be one of these."""
    sequel: tuple[int, ...] = ()
    """The opponent's reply and the solver's next move, and so on. All of those must be found too."""
    rating: float | None = None


def read_puzzles(game: Game, path: Path, most: int) -> list[Puzzle]:
    """The first `most` puzzles in a file or a folder. Raises `UserError` at a bad row."""
    files = files_in(path, Table.suffixes) if path.is_dir() else [path]
    sources = (source for file in files for source in open_all(file, Table.suffixes))
    rows = ((source.name, row) for source in sources for row in rows_in(source))
    puzzles: list[Puzzle] = []
    for name, row in islice(rows, most):
        if not puzzles and row.cells.get("puzzle") == "inferred":
            say(f"{name}: taking each row's first move for the opponent's. If it is not, head the moves 'line'.")
        try:
            puzzles.append(_read_puzzle(game, row))
        except (RejectedError, UserError) as error:
            cause = f"{error}, {error.detail}." if isinstance(error, RejectedError) else error
            raise UserError(f"{name}, line {row.line}: {cause}") from None
    if not puzzles:
        raise UserError(f"{path} holds no puzzle. It should be a table of FENs and moves, or EPD with 'bm' or 'am'.")
    return puzzles


def _read_puzzle(game: Game, row: Row) -> Puzzle:
    if row.fault:
        raise RejectedError(*row.fault)
    cells = row.cells
    if "pgn" in cells:
        raise RejectedError("no puzzle", "the row is a whole game")
    words = moves_of(cells)
    rating = parse_rating(cells.get("rating", ""))
    avoided = split_moves(cells.get("am", ""))
    record = replay_from_fen(game, cells, words if is_puzzle(cells) else [*words, *avoided][:1])
    position = start_position(game, record.start)
    if is_puzzle(cells):
        solution = record.moves
        if len(solution) % 2 == 0:  # it opens with the opponent's move
            position = position.after(solution.pop(0))
        return Puzzle(position, {solution[0]}, tuple(solution[1:]), rating)
    best = {read_move(position, word) for word in (words if "either" in cells else words[:1])}
    allowed = (best or set(position.legal_moves.tolist())) - {read_move(position, word) for word in avoided}
    return Puzzle(position, allowed, (), rating)

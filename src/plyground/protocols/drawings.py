"""Reading a game's drawing as a grid of cells, whether it was made by `grid` or is only text, as OpenSpiel's are."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import partial
from itertools import zip_longest

from plyground.games.game import Grid, grid

Place = tuple[int, int]
"""A row and a column, from the top left."""
NO_CELL = " "
EMPTY_MARKS = (".", "·", "-", "+", "_")
"""How games write an empty cell, the likeliest first."""
FEN_BOARD = re.compile(r"[\w+~]+(/[\w+~]+){3,}")


def without_colours(text: str) -> str:
    """The text without the escape codes that colour it in a terminal."""
    return re.sub(r"\x1b\[[0-9;]*m", "", text)


def empty_mark(marks: Collection[str]) -> str | None:
    """The one of these marks that stands for an empty cell, if any does."""
    return next((mark for mark in EMPTY_MARKS if mark in marks), None)


def grid_reader(samples: list[str]) -> Callable[[str], Grid] | None:
    """Return a function that turns a drawing like these into a `Grid`, or None if they show no grid."""
    if all(isinstance(drawing, Grid) for drawing in samples):
        return _as_grid
    if all(FEN_BOARD.match(drawing) for drawing in samples):
        return _from_fen
    cells = _find_cells(_marks_by_place(samples))
    return partial(_from_text, *_arrange(cells)) if cells else None


def _as_grid(drawing: str) -> Grid:
    """The drawing itself, or a grid with no cells if a game that uses `grid` has drawn this position without it."""
    return drawing if isinstance(drawing, Grid) else _as_grid(grid([], ()))


def _from_fen(text: str) -> Grid:
    """Read the board of a FEN, in which a number counts empty cells, and `+` or `~` marks a promoted piece."""
    board = re.sub(r"\d+", lambda count: "." * int(count[0]), re.split(r"[\s\[]", text)[0])
    return _as_grid(grid([re.findall(r"\+?[^+~]", row) for row in board.split("/")], (), numbered=False))


def _lines(text: str) -> list[str]:
    """The lines of a drawing, without the brackets that some put round the last move."""
    return without_colours(text).replace("[", " ").replace("]", " ").splitlines()


def _marks_by_place(drawings: Iterable[str]) -> dict[Place, set[str]]:
    """The characters that occur at each line and column of the drawings."""
    seen = {}
    for line, versions in enumerate(zip_longest(*map(_lines, drawings), fillvalue="")):
        for column, marks in enumerate(zip_longest(*set(versions), fillvalue=" ")):
            seen[line, column] = set(marks)
    return seen


def _find_cells(seen: dict[Place, set[str]]) -> set[Place]:
    """The places of a text that are cells. They are on the lines where an empty cell has changed into a piece."""
    changing = {place for place, marks in seen.items() if len(marks) > 1 and not _is_shifted_label(marks)}
    never_blank = {place for place in changing if " " not in seen[place]}
    empty = empty_mark({mark for place in never_blank for mark in seen[place]})
    lines = {line for line, column in never_blank if empty in seen[line, column]}
    if not lines:
        return set()
    on_board = {place for place in changing if min(lines) <= place[0] <= max(lines)}
    if on_board - never_blank:  # walls or links come and go between the cells, and a grid would not show them
        return set()
    return on_board | {place for place, marks in seen.items() if place[0] in lines and empty in marks}


def _is_shifted_label(marks: set[str]) -> bool:
    return len(marks) == 2 and " " in marks and max(marks).isalpha()


def _arrange(cells: set[Place]) -> tuple[list[list[Place | None]], bool]:
    """Put these places of a text into rows and columns, with None for a gap. Also say if the board is hexagonal."""
    lines = sorted({line for line, _ in cells})
    columns = sorted({column for _, column in cells})
    is_hexagonal = len(lines) > 1 and len({(line + column) % 2 for line, column in cells}) == 1
    if is_hexagonal:
        diagonals = sorted({column - line for line, column in cells})
        rows = [[(line, line + diagonal) for diagonal in diagonals] for line in lines]
    else:
        rows = [[(line, column) for column in columns] for line in lines]
    return [[place if place in cells else None for place in row] for row in rows], is_hexagonal


def _from_text(rows: list[list[Place | None]], is_hexagonal: bool, text: str) -> Grid:
    marks = {(line, column): mark for line, row in enumerate(_lines(text)) for column, mark in enumerate(row)}
    cells = [[marks.get(place, NO_CELL) if place else NO_CELL for place in row] for row in rows]
    return _as_grid(grid(cells, (), numbered=False, hexagonal=is_hexagonal))

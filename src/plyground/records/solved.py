"""Tables of exactly solved positions: the moves played, then a score for each next move."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from plyground.games.game import Game
from plyground.games.position import Position
from plyground.records.tables import separator_of, split_cells
from plyground.system.errors import UserError, excerpt
from plyground.system.files import read_text, write_csv

COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A)")
"""A spreadsheet's errors, such as #REF!, are not comments."""


class Solved(NamedTuple):
    position: Position
    results: dict[int, int]
    """For each legal move, the mover's result under perfect play: 1, 0 or -1."""


def write_solved(path: Path, table: Sequence[Solved]) -> None:
    rows = [
        {"moves": str(position)} | {position.move_name(move): result for move, result in results.items()}
        for position, results in table
    ]
    write_csv(path, rows)


def read_solved(path: Path, game: Game) -> list[Solved]:
    """Only the sign of a score counts. A move's column is headed by its name, with or without `column_`."""
    table = []
    for number, cells in _rows(path):
        try:
            if not cells["moves"]:
                raise UserError("'moves' is empty. Write 'start' for the starting position.")
            position = game.position(cells["moves"])
            if position.finished:
                raise UserError("the game is already over.")
            names = {move: position.move_name(move) for move in position.legal_moves.tolist()}
            table.append(Solved(position, {move: _sign(name, cells) for move, name in names.items()}))
        except UserError as error:
            raise UserError(f"{path}, line {number}: {error}") from None
    if not table:
        raise UserError(f"{path} has no solved positions: it needs a header with a 'moves' column, and rows below.")
    return table


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Each line's number and cells. The header is the first line with a `moves` cell, and sets the separator."""
    header: list[str] = []
    separator = ","
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if not header:
            separator = separator_of(line)
            names = [re.sub(r"^column[ _-]?", "", name.lower()) for name in split_cells(line, separator)]
            if "moves" in names and len(names) > 1:
                header = names
        elif any(cells := split_cells(line, separator)) and not COMMENT.match(line):
            yield number, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))


def _sign(move_name: str, cells: dict[str, str]) -> int:
    text = cells.get(move_name.lower(), "")
    score = re.fullmatch(r"([-+\u2212]?)(\d{1,9})([.,]0*)?", text)
    if score is None:
        raise UserError(f"the legal move {move_name} needs a whole-number score, not {excerpt(text)}.")
    return 0 if int(score[2]) == 0 else 1 if score[1] in ("", "+") else -1

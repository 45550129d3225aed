"""Text files of positions, read as people save them: plain lists, and tables of exactly solved positions."""

import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from plyground.games.game import Game
from plyground.games.position import START, Position
from plyground.system.console import say
from plyground.system.errors import UserError, excerpt
from plyground.system.files import read_text, write_csv

SEPARATORS = ",;\t|"
SNIFFED_LENGTH = 2000
FEN = re.compile(
    r"(?<![\w/])((?:\w{1,8}/){7}\w{1,8}\s+\S(?:\s+[\w\u2013\u2014-]+){2}(?:[^\S\t]+\d+[^\S\t]+\d+\b(?!\.))?)"
)
"""The shape of a FEN, with or without its counters. Whether it is valid is for the rules to say."""
MAX_POSITIONS = 100_000
AFTER_FEN = re.compile(r"""\s*(?:$|["',;\t|#]|(?!moves\b)[a-z]{2,}\d?\s|c\d\s|[a-z]\w*\s[^;]*;)""", re.IGNORECASE)
"""The end of a line or a cell, or an EPD operation."""
COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A)")
"""A spreadsheet's errors, such as #REF!, are not comments."""


def read_positions(path: Path, game: Game, start: str = START) -> list[Position]:
    """Read a file with one position a line. For chess it may also be EPD, or a table with a column of FENs.

    Blank lines, `#` comments, and a title or header above the first position are passed over.
    """
    lines = [_position_text(line, game) for line in read_text(path).split("\n")]
    if sum(map(bool, lines)) > MAX_POSITIONS:
        raise UserError(f"{path} has more than the limit of {MAX_POSITIONS:,} positions. Split it.")
    positions: list[Position] = []
    for number, line in enumerate(lines, start=1):
        try:
            if line:
                positions.append(game.position(line, start))
        except UserError as error:
            if positions or not _is_title(line, game):
                raise UserError(f"{path}, line {number}: {error}") from None
            say(f"{path}, line {number}: taking {excerpt(line)} for a title")
    if not positions:
        raise UserError(f"{path} holds no position. Write one a line: the moves played, or '{START}'.")
    return positions


def _position_text(line: str, game: Game) -> str:
    """The line without its comment, and without the EPD operations or other cells around its one FEN."""
    is_comment = re.match(r"\s*#(?![-+]?\w*[,;\t|])", line)
    fens = list(FEN.finditer(line)) if game.fen and not is_comment else []
    if len(fens) != 1 or not AFTER_FEN.match(line, fens[0].end()) or re.match(r"\s+moves\s", line[fens[0].end() :]):
        return line.partition("#")[0].strip().strip(",;\t\"' ")
    clock = re.search(r"\bhmvc (\d+)", line)
    number = re.search(r"\bfmvn (\d+)", line)
    if (clock or number) and len(fens[0][1].split()) == 4:
        return f"{fens[0][1]} {clock[1] if clock else 0} {number[1] if number else 1}"
    return fens[0][1]


def _is_title(line: str, game: Game) -> bool:
    """Whether the line names a column of FENs, or opens with a word that is no move and no board."""
    if game.fen and "/" not in line and re.search("fen|epd|position|board", line.lower()):
        return True
    word = re.match(r"(?:[^\W\d_]{1,2} )?([^\W\d_]{3,20})(?![^\W\d_])", line.lower())
    if word is None or (game.start_options and "=" in line) or line.count("/") > 3:
        return False
    return not word[1].startswith((START, *game.move_names)) and len(set(word[1])) > 2


class Solved(NamedTuple):
    """A position whose moves all have exactly known results."""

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
    """Read a table with a column `moves` for the position, and a column of scores for each next move.

    Only the sign of a score counts. A move's column is headed by its name, with or without `column_`.
    """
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
    """Yield each row's line number and cells. The header, the first line with `moves`, sets the separator."""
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
    sign = 1 if score[1] in ("", "+") else -1
    return sign if int(score[2]) else 0


def separator_of(header: str) -> str:
    """The character between a header's names. A header with a single name gets a comma."""
    try:
        return csv.Sniffer().sniff(header[:SNIFFED_LENGTH].replace('"', ""), SEPARATORS).delimiter
    except csv.Error:
        return ","


def split_cells(line: str, separator: str) -> list[str]:
    """The cells of one row, without their quotes and the spaces around them."""
    rows = csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in next(rows, [])]

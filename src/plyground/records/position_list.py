"""A text file with one position a line."""

import re
from pathlib import Path

from plyground.games.game import Game
from plyground.games.position import START, Position
from plyground.records.tables import FEN
from plyground.system.console import say
from plyground.system.errors import UserError, excerpt
from plyground.system.files import read_text

MAX_POSITIONS = 100_000
AFTER_FEN = re.compile(r"""\s*(?:$|["',;\t|#]|(?!moves\b)[a-z]{2,}\d?\s|c\d\s|[a-z]\w*\s[^;]*;)""", re.IGNORECASE)
"""The end of a line or a cell, or an EPD operation."""


def read_positions(path: Path, game: Game, start: str = START) -> list[Position]:
    """The positions in a file. For chess it may also be EPD, or a table with a column of FENs.

    Blank lines, `#` comments, and a title or header above the first position are passed over.
    """
    lines = [_position_text(line, game) for line in read_text(path).split("\n")]
    if sum(map(bool, lines)) > MAX_POSITIONS:
        raise UserError(f"{path} has more than the limit of {MAX_POSITIONS:,} positions. Split it.")
    positions: list[Position] = []
    for number, line in enumerate(lines, start=1):
        try:
            positions += [game.position(line, start)] if line else []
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
    """It names a column of FENs, or opens with a word that is no move and no board."""
    if game.fen and "/" not in line and re.search("fen|epd|position|board", line.lower()):
        return True
    word = re.match(r"(?:[^\W\d_]{1,2} )?([^\W\d_]{3,20})(?![^\W\d_])", line.lower())
    if word is None or (game.start_options and "=" in line) or line.count("/") > 3:
        return False
    return not word[1].startswith((START, *game.move_names)) and len(set(word[1])) > 2

"""A text file with one position a line."""

import re
from pathlib import Path

from plyground.console import say
from plyground.errors import UserError, excerpt
from plyground.files import read_text
from plyground.games.contract import Game
from plyground.games.position import START, Position

MAX_POSITIONS = 100_000


def read_positions(path: Path, game: Game, start: str = START) -> list[Position]:
    """Blank lines, `#` comments, and a title or header above the first position are passed over."""
    lines = [line.partition("#")[0].strip().strip(",;\t\"' ") for line in read_text(path).split("\n")]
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


def _is_title(line: str, game: Game) -> bool:
    """It opens with a word that is no move and no board."""
    word = re.match(r"[^\W\d_]{3,20}(?![^\W\d_])", line.lower())
    if word is None or (game.start_options and "=" in line) or line.count("/") > 3:
        return False
    return not word[0].startswith((START, *game.move_names)) and len(set(word[0])) > 2

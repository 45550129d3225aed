"""Cutting a stream of SGF into games, so that no collection has to fit in memory."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress

from plyground.formats.sources import Source
from plyground.formats.text_lines import BLOCK_BYTES, blocks_of
from plyground.system.files import MEGABYTE, decode

MAX_GAME_BYTES = 4 * MEGABYTE
MAX_NESTING = 10_000
CHUNK_BYTES = BLOCK_BYTES
TOO_LONG, TOO_DEEP = b"too long", b"too deep"
PAST_A_LIMIT = {
    TOO_LONG: ("too long", f"the limit is {MAX_GAME_BYTES // MEGABYTE} MB"),
    TOO_DEEP: ("nested too deeply", f"the limit is {MAX_NESTING:,} variations, one inside another"),
}
"""What stands for the text of a game that is past a limit, with the reason and the detail of its rejection."""
OVERLAP_BYTES = 4096
"""So much of a chunk is searched again with the next, in case a game's start lies across the two."""
GAME_START = re.compile(rb"\(\s{0,1000};")
ROOT = re.compile(rb"\(\s*+;(?:\s*+\w{0,20}+\[[^\[\]]{0,1000}+\]){0,50}?\s*+(?:GM|FF|SZ)\[[\d:]++\]")
"""A node that only the start of a game can have."""
NEXT_BRACKET = re.compile(rb"(?:[^()\[]++|\[(?:[^\\\]]++|\\.)*+\])*+([()])", re.DOTALL)
"""Up to the next round bracket that is not inside a [value]."""
TWO_BYTE_CODECS = {"gb2312": "gb18030", "gbk": "gb18030", "gb18030": "gb18030", "shift_jis": "cp932", "cp932": "cp932"}
TWO_BYTE_CODECS |= {"big5": "cp950", "cp950": "cp950", "euc_kr": "cp949", "cp949": "cp949"}


class _TooDeepError(Exception):
    pass


def split_games(source: Source) -> Iterator[bytes]:
    """The text of each game, in UTF-8. Text between games is passed over, and a game cut short comes as it is.

    A game that is past a limit comes as a key of `PAST_A_LIMIT`, and the search goes on at the next root node.
    """
    text = b""
    opening = GAME_START
    for chunk in _chunks(source):
        text += chunk
        done = 0
        while start := opening.search(text, done):
            game = _game_at(text, start.start())
            opening = ROOT if game in (TOO_LONG, TOO_DEEP) else GAME_START
            if game is None:
                break
            yield game
            done = start.start() + (1 if opening is ROOT else len(game))
        text = text[start.start() if start else max(done, len(text) - OVERLAP_BYTES) :]
    if opening.match(text):
        yield text


def _game_at(text: bytes, start: int) -> bytes | None:
    """The game that starts here, or None if more text is needed to find its end."""
    try:
        end = _end_of_game(text, start)
    except _TooDeepError:
        return TOO_DEEP
    if (end or len(text)) - start > MAX_GAME_BYTES:
        return TOO_LONG
    return text[start:end] if end else None


def _end_of_game(text: bytes, start: int) -> int | None:
    """Its last bracket or, if it was cut short, where the next game starts. That may be inside an open [value."""
    at, depth = start, 0
    while found := NEXT_BRACKET.match(text, at):
        at, depth = found.end(), depth + (1 if found[1] == b"(" else -1)
        if depth > 1 and ROOT.match(text, found.start(1)):
            at, depth = found.start(1), 0
        if depth == 0:
            return swallowed.start() if (swallowed := ROOT.search(text, start + 1, at)) else at
        if depth > MAX_NESTING:
            raise _TooDeepError
    return None


def _chunks(source: Source) -> Iterator[bytes]:
    """The file as UTF-8, in which no byte of a character can be taken for a bracket or a backslash."""
    code_page = "cp1252"
    for block in blocks_of(source):
        code_page = _declared_code_page(block) or code_page
        yield decode(block, code_page).encode()


def _declared_code_page(block: bytes) -> str | None:
    """The first East Asian character set that a CA property names."""
    for name in dict.fromkeys(re.findall(rb"CA\s*\[\s*([\w-]{1,30})\s*\]", block)):
        with suppress(LookupError):
            return TWO_BYTE_CODECS[codecs.lookup(name.decode()).name]
    return None

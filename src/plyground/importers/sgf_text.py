"""Cutting a stream of SGF into games, so that no collection has to fit in memory."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from plyground.errors import UserError
from plyground.files import MEGABYTE, utf16_codec
from plyground.importers.sources import Source, reading

MAX_GAME_BYTES = 4 * MEGABYTE
MAX_NESTING = 10_000
CHUNK_BYTES = MEGABYTE
GAME_START = re.compile(rb"\(\s{0,1000};")
ROOT = re.compile(rb"\(\s*+;(?:\s*+\w{0,20}+\[[^\[\]]{0,1000}+\]){0,50}?\s*+(?:GM|FF|SZ)\[[\d:]++\]")
"""A node that only the start of a game can have."""
NEXT_BRACKET = re.compile(rb"(?:[^()\[]++|\[(?:[^\\\]]++|\\.)*+\])*+([()])", re.DOTALL)
"""Up to the next round bracket that is not inside a [value]."""
TWO_BYTE_CODECS = {"gb2312": "gb18030", "gbk": "gb18030", "gb18030": "gb18030", "shift_jis": "cp932", "cp932": "cp932"}
TWO_BYTE_CODECS |= {"big5": "cp950", "cp950": "cp950", "euc_kr": "cp949", "cp949": "cp949"}


def split_games(source: Source) -> Iterator[bytes]:
    """The text of each game. Text between games is passed over, and a game that is cut short comes as it is."""
    text, skipped = b"", 0
    for chunk in _chunks(source):
        text, done = text + chunk, 0
        while (start := GAME_START.search(text, done)) and (end := _end_of_game(text, start.start(), source.name)):
            _check_size(end - start.start(), source.name, "a game in it is longer than")
            yield text[start.start() : end]
            done, skipped = end, 0
        kept = start.start() if start else max(done, len(text) - 1001)
        text, skipped = text[kept:], skipped + kept - done
        _check_size(len(text), source.name, "a game in it is longer than")
        _check_size(skipped, source.name, "it holds no SGF within")
    if GAME_START.match(text):
        yield text


def _check_size(size: int, name: str, cause: str) -> None:
    if size > MAX_GAME_BYTES:
        raise UserError(f"{name}: {cause} the limit of {MAX_GAME_BYTES // MEGABYTE} MB.")


def _end_of_game(text: bytes, start: int, name: str) -> int | None:
    """Its last bracket or, if it was cut short, where the next game starts. That may be inside an open [value."""
    at, depth = start, 0
    while found := NEXT_BRACKET.match(text, at):
        at, depth = found.end(), depth + (1 if found[1] == b"(" else -1)
        if depth > 1 and ROOT.match(text, found.start(1)):
            at, depth = found.start(1), 0
        if depth == 0:
            return swallowed.start() if (swallowed := ROOT.search(text, start + 1, at)) else at
        if depth > MAX_NESTING:
            raise UserError(f"{name}: a game's variations are nested deeper than the limit of {MAX_NESTING:,}.")
    return None


def _chunks(source: Source) -> Iterator[bytes]:
    """As they are, or as UTF-8 if a byte of some character could be taken for a bracket or a backslash."""
    with reading(source.name):
        head = source.file.read(CHUNK_BYTES)
        chunks = chain([head], iter(lambda: source.file.read(CHUNK_BYTES), b""))
        codec = utf16_codec(head) or _declared_codec(head)
        yield from (text.encode() for text in codecs.iterdecode(chunks, codec, "replace")) if codec else chunks


def _declared_codec(head: bytes) -> str | None:
    """Programs that save as UTF-8 often leave the old CA in place, so that is tried first."""
    declared = re.search(rb"\bCA\s*\[\s*([\w-]{1,30})\s*\]", head)
    with suppress(UnicodeDecodeError):
        codecs.getincrementaldecoder("utf-8")().decode(head)
        return None
    with suppress(LookupError):
        return TWO_BYTE_CODECS.get(codecs.lookup(declared[1].decode()).name) if declared else None
    return None

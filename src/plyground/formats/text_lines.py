"""A stream of text as numbered lines, in whatever encoding and with whatever line ends it was saved."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from plyground.formats.sources import Source, reading
from plyground.system.files import MEGABYTE, decode

MAX_LENGTH = 4 * MEGABYTE
"""Of a line, and of a game."""
TOO_LONG = f"the limit is {MAX_LENGTH // MEGABYTE} MB"
CUT_OFF = "\0"
"""Ends a line that was past the limit, of which only the start is kept. No other line ends in it."""
KEPT_LENGTH = 200
BLOCK_BYTES = MEGABYTE // 8
END_OF_CHARACTER = re.compile(rb"(?:..)*?[\x00-\x7f]{2}", re.DOTALL)
"""Two bytes under 128 at an even offset end a character in every encoding that is read."""
Lines = Iterator[tuple[int, str]]


def blocks_of(source: Source) -> Iterator[bytes]:
    """The bytes in blocks that hold whole characters. No block is short, unless the file is.

    Each block is decoded by itself, since a collection that was joined from many files can change its encoding.
    """
    with reading(source.name):
        waiting = source.file.read(2 * BLOCK_BYTES)
        while more := source.file.read(BLOCK_BYTES):
            waiting += more
            cut = END_OF_CHARACTER.match(waiting, BLOCK_BYTES, 2 * BLOCK_BYTES)
            end = cut.end() if cut else BLOCK_BYTES
            yield waiting[:end]
            waiting = waiting[end:]
        yield waiting


def text_of(source: Source) -> Iterator[str]:
    """The text in pieces, with no byte order marks, and with every line ending turned into a newline."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for block in blocks_of(source):
        yield newlines.decode(decode(block).replace("\ufeff", ""))


def lines_of(source: Source) -> Lines:
    """The numbered lines of a file, as `lines_in` gives them."""
    return lines_in(text_of(source))


def lines_in(pieces: Iterable[str]) -> Lines:
    """Numbered lines, stripped of spaces and of the NULs that some programs leave behind. See also `CUT_OFF`."""
    number = 0
    unfinished = ""
    for piece in chain(pieces, ["\n"]):
        *lines, unfinished = (unfinished + piece).split("\n")
        unfinished = unfinished[: MAX_LENGTH + 1]
        for line in lines:
            number += 1
            yield number, line[:KEPT_LENGTH] + CUT_OFF if len(line) > MAX_LENGTH else line.strip(" \0\x1a\xa0")

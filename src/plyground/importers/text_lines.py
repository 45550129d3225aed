"""A stream of text as numbered lines, in whatever encoding and with whatever line ends it was saved."""

import codecs
import io
from collections.abc import Iterator
from typing import Any, cast

from plyground.errors import UserError
from plyground.files import MEGABYTE, utf16_codec
from plyground.importers.sources import Source, reading

MAX_LENGTH = 4 * MEGABYTE
"""Of a line, and of a game."""
Lines = Iterator[tuple[int, str]]


def _as_windows_1252(error: Any) -> tuple[str, int]:
    """Collections are joined from many files, so one can hold both encodings."""
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("windows_1252", _as_windows_1252)


def lines_of(source: Source) -> Lines:
    """Stripped of spaces, byte order marks and the NULs that some programs leave behind."""
    with reading(source.name):
        codec = utf16_codec(cast(io.BufferedReader, source.file).peek(2))
        text = io.TextIOWrapper(source.file, codec or "utf-8", "replace" if codec else "windows_1252")
        for number, line in enumerate(iter(lambda: text.readline(MAX_LENGTH), ""), start=1):
            if len(line) == MAX_LENGTH:
                raise UserError(f"{source.name}, line {number}: it is past the limit of {MAX_LENGTH // MEGABYTE} MB.")
            yield number, line.replace("\ufeff", "").strip(" \n\0\x1a\xa0")

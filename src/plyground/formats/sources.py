"""From files, folders and archives to streams of bytes, text or numbered lines. Nothing is unpacked to disk."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

import pyarrow as pa

from plyground.system.errors import UserError
from plyground.system.files import MEGABYTE, decode

MAX_LAYERS = 4
"""Of archives and compressions, one inside another."""
HEAD_BYTES = 512
DECOMPRESSORS: dict[bytes | tuple[bytes, ...], Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
    (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"): lambda file: pa.CompressedInputStream(pa.PythonFile(file, "r"), "zstd"),
}
"""By a file's magic number. Zstandard's second is pzstd's, with which Lichess compresses."""
PARQUET_MAGIC = b"PAR1"
UNSUPPORTED_ARCHIVES = {b"7z\xbc\xaf": "7z", b"Rar!": "RAR"}
PACKED_SUFFIXES = (".zip", ".tar", ".tgz", ".tbz2", ".txz", ".gz", ".bz2", ".xz", ".7z", ".rar", ".zst")
READ_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, RuntimeError)
"""What the standard library raises for a bad archive. RuntimeError is for a zip with a password."""

MAX_LENGTH = 4 * MEGABYTE
"""Of a line, and of a game."""
LENGTH_LIMIT = f"the limit is {MAX_LENGTH // MEGABYTE} MB"
CUT_OFF = "\0"
"""Ends a line that was over the limit, of which `KEPT_LENGTH` characters are kept. No other line ends in it."""
KEPT_LENGTH = 200
BLOCK_BYTES = MEGABYTE // 8
END_OF_CHARACTER = re.compile(rb"(?:..)*?[\x00-\x7f]{2}", re.DOTALL)
"""Two bytes under 128 at an even offset end a character in every encoding that is read."""
Lines = Iterator[tuple[int, str]]
"""Each line with its number, from 1."""


@dataclass
class Source:
    """An open file, already decompressed, and the name that messages give it."""

    name: str
    file: IO[bytes]

    def is_parquet(self) -> bool:
        with reading(self.name):
            return cast(io.BufferedReader, self.file).peek(len(PARQUET_MAGIC)).startswith(PARQUET_MAGIC)

    def peek_text(self) -> str:
        """The first piece of `text_of`, without consuming it. The file cannot seek afterwards."""
        with reading(self.name):
            head = self.file.read(3 * BLOCK_BYTES)
        self.file = _stream(self.file, head)
        return next(text_of(Source(self.name, io.BytesIO(head))))


def files_in(folder: Path, suffixes: Sequence[str]) -> list[Path]:
    """The files at any depth that have one of the suffixes or are packed, sorted."""
    return [file for file in sorted(folder.rglob("*")) if _is_wanted(file.name, suffixes) and file.is_file()]


def open_all(file: Path, suffixes: Sequence[str]) -> Iterator[Source]:
    """Open the file itself, whatever its name, or else those members of an archive that `files_in` would take."""
    with reading(str(file)), file.open("rb") as opened:
        yield from _unpack(str(file), opened, suffixes, MAX_LAYERS)


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn an error in reading or unpacking into a `UserError` that names the file."""
    try:
        yield
    except READ_ERRORS as error:
        cause = getattr(error, "strerror", None) or f"it is cut short, damaged or locked ({error})"
        raise UserError(f"Cannot read {name}: {cause}.") from None


def _unpack(name: str, file: IO[bytes], suffixes: Sequence[str], layers: int) -> Iterator[Source]:
    """The plain files inside this one. Its first bytes tell how it is packed, since its name may be wrong."""
    head = file.read(HEAD_BYTES)
    stream = _stream(file, head)
    if kind := next((kind for magic, kind in UNSUPPORTED_ARCHIVES.items() if head.startswith(magic)), None):
        raise UserError(f"{name} is a {kind} archive, which cannot be read here. Unpack it first.")
    if layers < 0:
        raise UserError(f"{name} is past the limit of {MAX_LAYERS} archives or compressions, one inside another.")
    if decompress := next((opener for magic, opener in DECOMPRESSORS.items() if head.startswith(magic)), None):
        yield from _unpack(name, _stream(decompress(stream)), suffixes, layers - 1)
    elif head.startswith((b"PK\3\4", b"PK\5\6")):
        if not file.seekable():
            raise UserError(f"{name} is a zip file inside another kind of archive. Unpack that first.")
        with zipfile.ZipFile(file) as archive:
            if {"xl/workbook.xml", "content.xml"} & set(archive.namelist()):
                raise UserError(f"{name} is a spreadsheet, which cannot be read here. Save it as CSV first.")
            for entry in archive.infolist():
                if not entry.is_dir() and _is_wanted(entry.filename, suffixes):
                    with archive.open(entry) as member:
                        yield from _unpack(f"{name}/{entry.filename}", member, suffixes, layers - 1)
    elif head[257:262] == b"ustar":
        with tarfile.open(fileobj=stream, mode="r|") as tar:
            for info in tar:
                if info.isfile() and _is_wanted(info.name, suffixes) and (content := tar.extractfile(info)):
                    yield from _unpack(f"{name}/{info.name}", _stream(content), suffixes, layers - 1)
            if tar.fileobj and tar.fileobj.tell() % tarfile.BLOCKSIZE:  # tarfile takes half a header for the end
                raise EOFError("it ends inside a header")
    elif head.startswith(PARQUET_MAGIC) and file.seekable():
        file.seek(0)
        yield Source(name, file)
    else:
        yield Source(name, stream)


def _is_wanted(name: str, suffixes: Sequence[str]) -> bool:
    """Whether to open a file of this name. The `._NAME` that macOS adds beside each file is never wanted."""
    return name.lower().endswith((*suffixes, *PACKED_SUFFIXES)) and not PurePosixPath(name).name.startswith("._")


def _stream(file: IO[bytes], head: bytes = b"") -> IO[bytes]:
    """A file that cannot seek: `head`, which was already read from `file`, and then the rest of that."""
    return io.BufferedReader(_ChainedFile(head, file))


class _ChainedFile(io.RawIOBase):
    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self.head = io.BytesIO(head)
        self.rest = rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.head.read(len(buffer)) or self.rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def blocks_of(source: Source) -> Iterator[bytes]:
    """The bytes in blocks that hold whole characters. No block is short, unless the file is.

    Each block can be decoded by itself, since a collection that was joined from many files can change its encoding.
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
    """The decoded text in pieces, with no byte order marks, and with every line ending turned into a newline."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for block in blocks_of(source):
        yield newlines.decode(decode(block).replace("\ufeff", ""))


def lines_of(source: Source) -> Lines:
    """The numbered lines, stripped of spaces and of the NULs that some programs leave behind. See also `CUT_OFF`."""
    number = 0
    unfinished = ""
    for piece in chain(text_of(source), ["\n"]):
        *lines, unfinished = (unfinished + piece).split("\n")
        unfinished = unfinished[: MAX_LENGTH + 1]
        for line in lines:
            number += 1
            yield number, line[:KEPT_LENGTH] + CUT_OFF if len(line) > MAX_LENGTH else line.strip(" \0\x1a\xa0")

"""Files, folders and archives, as a stream of open files. Nothing is unpacked to disk."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple, cast

import pyarrow as pa

from plyground.system.errors import UserError


def _open_zstd(file: IO[bytes]) -> Any:
    return pa.CompressedInputStream(pa.PythonFile(file, mode="r"), "zstd")


MAX_LAYERS = 4
HEAD_BYTES = 512
DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
    b"\x28\xb5\x2f\xfd": _open_zstd,
    b"\x50\x2a\x4d\x18": _open_zstd,  # as pzstd writes it, for Lichess
}
PARQUET = b"PAR1"
UNSUPPORTED = {b"7z\xbc\xaf": "7z", b"Rar!": "RAR"}
PACKED_SUFFIXES = (".zip", ".tar", ".tgz", ".tbz2", ".txz", ".gz", ".bz2", ".xz", ".7z", ".rar", ".zst")
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, RuntimeError)
"""What the standard library raises for a bad archive; RuntimeError is for a zip with a password."""


class Source(NamedTuple):
    name: str
    file: IO[bytes]


def files_in(folder: Path, suffixes: Sequence[str]) -> list[Path]:
    """At any depth, those that have one of the suffixes or are packed."""
    return [file for file in sorted(folder.rglob("*")) if _is_wanted(file.name, suffixes) and file.is_file()]


def open_all(file: Path, suffixes: Sequence[str]) -> Iterator[Source]:
    """The file itself, whatever its name; or of an archive, the members that `files_in` would take."""
    with reading(str(file)), file.open("rb") as opened:
        yield from _unpacked(Source(str(file), opened), suffixes, MAX_LAYERS)


def is_parquet(source: Source) -> bool:
    with reading(source.name):
        return cast(io.BufferedReader, source.file).peek(len(PARQUET)).startswith(PARQUET)


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        cause = getattr(error, "strerror", None) or f"it is cut short, damaged or locked ({error})"
        raise UserError(f"Cannot read {name}: {cause}.") from None


def _unpacked(source: Source, suffixes: Sequence[str], layers: int) -> Iterator[Source]:
    """The kind of packing is told from the first bytes, since names lie."""
    name, head = source.name, source.file.read(HEAD_BYTES)
    file = io.BufferedReader(_Rejoined(head, source.file))
    if kind := next((kind for magic, kind in UNSUPPORTED.items() if head.startswith(magic)), None):
        raise UserError(f"{name} is a {kind} archive, which cannot be read here. Unpack it first.")
    if layers < 0:
        raise UserError(f"{name} is past the limit of {MAX_LAYERS} archives or compressions, one inside another.")
    if decompress := next((opener for magic, opener in DECOMPRESSORS.items() if head.startswith(magic)), None):
        yield from _unpacked(Source(name, _unseekable(decompress(file))), suffixes, layers - 1)
    elif head.startswith((b"PK\3\4", b"PK\5\6")):
        if not source.file.seekable():
            raise UserError(f"{name} is a zip file inside another kind of archive. Unpack that first.")
        with zipfile.ZipFile(source.file) as archive:
            if {"xl/workbook.xml", "content.xml"} & set(archive.namelist()):
                raise UserError(f"{name} is a spreadsheet, which cannot be read here. Save it as CSV first.")
            for entry in archive.infolist():
                if not entry.is_dir() and _is_wanted(entry.filename, suffixes):
                    with archive.open(entry) as member:
                        yield from _unpacked(Source(f"{name}/{entry.filename}", member), suffixes, layers - 1)
    elif head[257:262] == b"ustar":
        with tarfile.open(fileobj=file, mode="r|") as tar:
            for info in tar:
                if info.isfile() and _is_wanted(info.name, suffixes) and (content := tar.extractfile(info)):
                    yield from _unpacked(Source(f"{name}/{info.name}", _unseekable(content)), suffixes, layers - 1)
            if tar.fileobj and tar.fileobj.tell() % tarfile.BLOCKSIZE:  # tarfile takes half a header for the end
                raise EOFError("it ends inside a header")
    elif head.startswith(PARQUET) and source.file.seekable():
        source.file.seek(0)
        yield source
    else:
        yield Source(name, file)


def _is_wanted(name: str, suffixes: Sequence[str]) -> bool:
    """macOS adds a `._NAME` of its own beside each file."""
    return name.lower().endswith((*suffixes, *PACKED_SUFFIXES)) and not PurePosixPath(name).name.startswith("._")


def _unseekable(file: IO[bytes]) -> IO[bytes]:
    return io.BufferedReader(_Rejoined(b"", file))


class _Rejoined(io.RawIOBase):
    """The bytes that were looked at, and then the rest of a file that may be unable to seek."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self.head, self.rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.head.read(len(buffer)) or self.rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

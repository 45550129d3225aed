"""Reading text as people save it, and writing so that a crash leaves the old file or the new, never half."""

import codecs
import csv
import hashlib
import io
import json
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from plyground.errors import UserError

MEGABYTE = 2**20


def read_text(path: Path, max_bytes: int = 16 * MEGABYTE) -> str:
    """A text file in UTF-8, UTF-16 or Windows-1252, with any line ending turned into a newline."""
    try:
        with path.open("rb") as file:
            raw = file.read(max_bytes + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    if len(raw) > max_bytes:
        raise UserError(f"{path} is larger than the limit of {max_bytes // 1024:,} KB.")
    return _decode(raw).replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def utf16_codec(head: bytes) -> str | None:
    """The name of the codec, if a text that starts with these bytes is UTF-16."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return ("utf-16-be" if head[0] == 0 else "utf-16-le") if b"\0" in head[:2] else None


def _decode(raw: bytes) -> str:
    if codec := utf16_codec(raw):
        return raw.decode(codec, errors="replace")
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        return raw.decode("cp1252", errors="replace")


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary name for a file or folder, which takes the place of `path` once the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    remove(partial)
    try:
        yield partial
        if partial.is_dir():
            remove(path)
        partial.replace(path)
    finally:
        remove(partial)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=2, allow_nan=False) + "\n")


def read_json(path: Path, max_bytes: int = 16 * MEGABYTE) -> Any:
    try:
        return json.loads(read_text(path, max_bytes))
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is cut short or damaged ({error}). Restore it, or make it again.") from None


def write_csv(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    """One line a row, under every column that any row has."""
    text = io.StringIO()
    columns = list(dict.fromkeys(column for row in rows for column in row))
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    for row in rows:
        writer.writerow({key: round(cell, 5) if isinstance(cell, float) else cell for key, cell in row.items()})
    write_text(path, text.getvalue())


def digest(*parts: bytes | str) -> str:
    """A short content hash."""
    hasher = hashlib.sha256()
    for part in parts:
        hasher.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return hasher.hexdigest()[:16]


def digest_path(path: Path) -> str:
    """The content hash of a file, or of the names and contents of a folder's files."""
    if path.is_dir():
        return digest(*(child.name + digest_path(child) for child in sorted(path.iterdir())))
    if not path.exists():
        return "missing"
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]

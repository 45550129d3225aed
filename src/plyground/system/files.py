"""Reading text in any common encoding, writing so that a crash never leaves half a file, and hashing content."""

import csv
import hashlib
import io
import json
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import inf
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from plyground.system.errors import UserError

MEGABYTE = 2**20
ENCODING_PENALTIES = {"ascii": 0.0, "utf_8": 0.0, "latin_1": 1.5, "utf_16": 0.0, "utf_16_le": 3.0, "utf_16_be": 3.0}
"""Higher for rarer encodings; the code page's is 1. Latin-1 fits any bytes, so some encoding always fits."""


def read_text(path: Path, max_bytes: int = 16 * MEGABYTE) -> str:
    """Read a text file in UTF-8, UTF-16 or Windows-1252, with any line ending turned into a newline."""
    try:
        with path.open("rb") as file:
            raw = file.read(max_bytes + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    if len(raw) > max_bytes:
        raise UserError(f"{path} is larger than the limit of {max_bytes // 1024:,} KB.")
    return decode(raw).replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def decode(raw: bytes, code_page: str = "cp1252") -> str:
    """The text in these bytes, which are in UTF-8, UTF-16 or the code page.

    charset-normalizer scores how garbled each reading looks. Moves and FENs have too few words for that score
    to decide alone, so an encoding's penalty is added to it.
    """
    encodings = [*ENCODING_PENALTIES, code_page]
    readings = from_bytes(raw, cp_isolation=encodings, threshold=inf, preemptive_behaviour=False)
    return str(min(readings, key=lambda reading: reading.chaos + ENCODING_PENALTIES.get(reading.encoding, 1.0)))


def remove(path: Path) -> None:
    """Delete a file or a whole folder, if it exists."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary name for a file or folder, which takes the place of `path` once the block succeeds.

    A folder cannot replace another in one step, so the old one is moved aside first. It is put back if the new one
    does not arrive: at once after an error, and by the next call after a kill.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    old = path.with_name(f".{path.name}.old.partial")
    _clean_up(path, partial, old)
    try:
        yield partial
        if partial.is_dir() and path.exists():
            path.replace(old)
        partial.replace(path)
    finally:
        _clean_up(path, partial, old)


def _clean_up(path: Path, partial: Path, old: Path) -> None:
    """Put the old folder back if nothing took its place, and delete what is left over."""
    if old.exists() and not path.exists():
        old.replace(path)
    remove(partial)
    if old.exists():
        old.replace(partial)  # so that a half-deleted folder is never put back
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
    """Write the rows under every column that any of them has, with floats rounded to five places."""
    text = io.StringIO()
    columns = list(dict.fromkeys(column for row in rows for column in row))
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    for row in rows:
        writer.writerow({key: round(cell, 5) if isinstance(cell, float) else cell for key, cell in row.items()})
    write_text(path, text.getvalue())


def digest(*parts: bytes | str) -> str:
    """Hash the parts to 16 hexadecimal digits."""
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

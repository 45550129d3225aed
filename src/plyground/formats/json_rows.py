"""JSON and Parquet as rows of cells."""

import json
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from plyground.formats.columns import SAMPLE_ROWS, Row, columns_by_name, unnamed
from plyground.formats.sources import Source, reading
from plyground.formats.text_lines import MAX_LENGTH, TOO_LONG
from plyground.records.tables import FEN
from plyground.system.errors import UserError

DOCUMENT = re.compile(r'(?:\s*(?:#|//|```)[^\n]*\n)*\s*(?:\[\s*(?:\{|\[\s*["\d])|\{(?![^\n]*\},?[ \t]*\n)\s*")')
"""The start of an array of rows, or of an object that does not end with its line, as one of JSON Lines would."""
PUNCTUATION = re.compile(r'[\[\]{}"\\\n]')


def parquet_rows(source: Source) -> Iterator[Row]:
    """A file that cannot seek, as in an archive, is first copied to a temporary one."""
    with reading(source.name), ExitStack() as stack:
        file = source.file
        if not file.seekable():
            file = stack.enter_context(TemporaryFile())
            shutil.copyfileobj(source.file, file)
        try:
            table = pq.ParquetFile(file)
            if {"policy_moves", "policy_visits"} <= set(table.schema_arrow.names):
                yield Row(1, {}, ("already records", "these are Plyground's own records, which need no import"))
                return
            rows = (row for batch in table.iter_batches(SAMPLE_ROWS) for row in batch.to_pylist())
            for number, row in enumerate(rows, start=1):
                yield Row(number, _cells(row))
        except pa.ArrowException:
            raise UserError(f"Cannot read {source.name}: it is a Parquet file that is cut short or damaged.") from None


def document_rows(pieces: Iterable[str]) -> Iterator[Row]:
    """The rows of a JSON document. An array is read an item at a time, so it may be of any size."""
    for line, text in _items(pieces):
        yield from json_rows(line, text)


def json_rows(line: int, text: str) -> list[Row]:
    """The rows in one JSON value."""
    if len(text) > MAX_LENGTH:
        return [Row(line, {}, ("too long", TOO_LONG))]
    try:
        return [Row(line, _cells(row)) for row in _unwrapped(json.loads(text))]
    except (ValueError, RecursionError):
        return [Row(line, {}, ("unreadable row", "it is not valid JSON, or is nested too deeply"))]


def _items(pieces: Iterable[str]) -> Iterator[tuple[int, str]]:
    """The first line and the text of each outermost object, or of each item of an outermost array."""
    line = first_line = 1
    depth = 0
    in_array = in_string = False
    item = ""
    escaped_at = -1
    for piece in pieces:
        start = 0
        for found in PUNCTUATION.finditer(piece):
            mark = found[0]
            if mark == "\n":
                line += 1
                in_string = False
            elif found.start() == escaped_at:
                continue
            elif mark == "\\":
                escaped_at = found.end()
            elif mark == '"':
                in_string = not in_string
            elif in_string:
                continue
            elif depth == 0 and (mark in "]}" or (mark == "[" and not in_array)):
                in_array = mark == "["
            elif mark in "[{":
                if depth == 0:
                    start = found.start()
                    first_line = line
                depth += 1
            else:
                depth -= 1
                if depth == 0:
                    yield first_line, item + piece[start : found.end()]
                    item = ""
        if depth > 0 and len(item) <= MAX_LENGTH:
            item += piece[start:]
        escaped_at -= len(piece)
    if depth > 0:
        yield first_line, item


def _unwrapped(content: Any) -> list[Any]:
    """The rows in a value that is one row, a table by columns, an object keyed by FEN, or a wrapper of rows."""
    if not isinstance(content, dict) or not content:
        return [content]
    parts = list(content.values())
    if all(map(FEN.match, content)):
        return [{"fen": fen} | (row if isinstance(row, dict) else unnamed([row])) for fen, row in content.items()]
    key_names = [name for kind, name in columns_by_name(content).items() if kind in ("fen", "moves", "pgn")]
    if any(isinstance(content[name], str) for name in key_names):
        return [content]
    if key_names and all(isinstance(part, dict) for part in parts):
        return [{name: column.get(key) for name, column in content.items()} for key in parts[0]]
    if key_names and all(isinstance(part, list) for part in parts) and len(parts) > 1:
        return [dict(zip(content, row, strict=True)) for row in zip(*parts, strict=True)]
    if isinstance(content.get("columns"), list) and isinstance(content.get("data"), list):
        return [dict(zip(content["columns"], row, strict=True)) for row in content["data"] if isinstance(row, list)]
    tables = [part for part in parts if isinstance(part, list) and part and isinstance(part[0], dict)]
    return tables[0] if len(tables) == 1 and not key_names else [content]


def _cells(row: Any) -> dict[str, str]:
    if not isinstance(row, dict):
        return unnamed(map(_text, row if isinstance(row, list) else [row]))
    cells: dict[str, str] = {}
    for name, cell in row.items():
        if name == "evals" and (best := _deepest_line(cell)):
            cells |= {key: _text(best[key]) for key in ("line", "cp", "mate") if best.get(key) is not None}
        elif isinstance(cell, dict) and {"cp", "mate"} & set(cell):
            cells |= {key: _text(cell[key]) for key in ("cp", "mate") if key in cell}
        else:
            cells[str(name)] = _text(cell)
    return cells


def _deepest_line(searches: Any) -> dict[str, Any]:
    """Lichess's export lists several searches of a position, each with its best lines."""
    try:
        return dict(max(searches, key=lambda search: search["depth"])["pvs"][0])
    except (ValueError, LookupError, TypeError):
        return {}


def _text(cell: Any) -> str:
    if isinstance(cell, list):
        return " ".join(map(str, cell))
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    if isinstance(cell, float) and cell % 1:
        return f"{cell:.6f}"  # never three decimals, which could be taken for thousands
    return "" if cell is None else str(cell).strip()

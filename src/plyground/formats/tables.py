"""Chess tables, with a position or a game in each row: text with any separator, EPD, JSON and Parquet.

This file cuts them into rows of cells. `columns` then works out what the cells hold, and `labels` reads them.
"""

import csv
import json
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import zip_longest
from tempfile import TemporaryFile
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from plyground.formats.columns import SAMPLE_ROWS, SURPLUS, columns_by_name, named_rows, unnamed
from plyground.formats.filters import ChessFilters
from plyground.formats.format import Entry, Format
from plyground.formats.labels import Cells, Row, notes_on, read_row
from plyground.formats.sources import CUT_OFF, LENGTH_LIMIT, MAX_LENGTH, Lines, Source, lines_of, reading, text_of
from plyground.games.chess.notation import pattern_of
from plyground.games.game import Game
from plyground.records.position_files import FEN, SEPARATORS, SNIFFED_LENGTH, separator_of, split_cells
from plyground.records.record import GameRecord
from plyground.system.errors import UserError

EPD_OPERATION = re.compile(r'(?:^|;)\s*([A-Za-z]\w*)\s+("[^"]*"|[^;]*)')
EPD_CODES = ("bm", "am", "pv", "ce", "dm", "id")
GAME_CELL = re.compile(r'(?<=[,;\t|])"?(?:1\. ?)?(?:[a-h][12])?N?[a-h][34] (?:[a-h][78])?N?[a-h][56]\b')
"""A cell that opens with a first move for each side."""
FEN_BOARD = re.compile(r"(?:[pnbrqkPNBRQK1-8]+/){4}")
"""Part of a FEN. A line with one is a row and no title, even if the FEN is spoilt."""
HEADER_WORD = re.compile(r"fen|epd|position|board|move|eval|pgn|transcript|\ban\b", re.IGNORECASE)
"""A quick test that every header passes."""
JSON_DOCUMENT = re.compile(r'(?:\s*(?:#|//|```)[^\n]*\n)*\s*(?:\[\s*(?:\{|\[\s*["\d])|\{(?![^\n]*\},?[ \t]*\n)\s*")')
"""The start of an array of rows, or of an object that does not end with its line, as one of JSON Lines would."""
JSON_PUNCTUATION = re.compile(r'[\[\]{}"\\\n]')


class Table(Format):
    name = "labels"
    games = ("chess",)
    suffixes = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".epd")
    filters = ChessFilters
    advice = "A table needs rows, with a column of FENs or of games' moves."

    def recognises(self, source: Source) -> bool:
        return source.is_parquet() or bool(JSON_DOCUMENT.match(source.peek_text()))

    def split(self, source: Source) -> Iterator[Entry]:
        unit = "row" if source.is_parquet() else "line"
        return self._entries(rows_in(source), unit)

    def recognises_line(self, line: str) -> bool:
        return _is_json(line) or bool(
            _parse_header(line) or _cells_without_header(line) or FEN_BOARD.search(line[:SNIFFED_LENGTH])
        )

    def split_lines(self, lines: Lines) -> Iterator[Entry]:
        return self._entries(named_rows(_text_rows(lines)), "line")

    def read(self, game: Game, content: Row, filters: ChessFilters) -> GameRecord:
        return read_row(game, content, filters)

    def notes(self, content: Row, filters: ChessFilters) -> Iterator[str]:
        return notes_on(content, filters)

    def final_position(self, game: Game, content: Row) -> None:
        return None

    def _entries(self, rows: Iterator[Row], unit: str) -> Iterator[Entry]:
        return (Entry(self, f"{unit} {row.line}", row, sum(map(len, row.cells.values()))) for row in rows)


def rows_in(source: Source) -> Iterator[Row]:
    """The rows of a table of any kind, as `named_rows` gives them. A JSON array may be of any size."""
    if source.is_parquet():
        return named_rows(parquet_rows(source))
    if JSON_DOCUMENT.match(source.peek_text()):
        return named_rows(row for line, text in _json_items(text_of(source)) for row in json_rows(line, text))
    return named_rows(_text_rows(lines_of(source)))


class Header(NamedTuple):
    names: list[str]
    separator: str


def _text_rows(lines: Lines) -> Iterator[Row]:
    """The rows of a text. Titles above the first, blank rows, `#` comments and repeated headers are skipped."""
    header = None
    has_rows = False
    for number, line in _join_quoted_lines(lines):
        if not line.strip(SEPARATORS + '" []') or _is_comment(line):
            continue
        try:
            if line.endswith(CUT_OFF):
                yield Row(number, {}, ("too long", LENGTH_LIMIT))
            elif _is_json(line):
                yield from json_rows(number, line.strip("[], \t"))
            elif found := _parse_header(line):
                header = found
                continue
            elif header:
                yield Row(number, _cells_under_header(line, header))
            elif cells := _cells_without_header(line):
                yield Row(number, cells)
            elif has_rows or FEN_BOARD.search(line[:SNIFFED_LENGTH]):
                yield Row(number, {}, ("unreadable row", "it has no whole FEN and no game"))
            else:
                continue
        except csv.Error:
            yield Row(number, {}, ("unreadable row", "it has a stray quote, or a line break outside quotes"))
        has_rows = True


def _join_quoted_lines(lines: Lines) -> Lines:
    """Join the lines of a quoted cell. A row with a FEN is not joined to another, so a stray quote costs one row."""
    first = 0
    row = ""
    for number, line in lines:
        if row and (len(row) > csv.field_size_limit() or (_has_fen(row) and _has_fen(line))):
            yield first, row
            row = ""
        if row:
            row += "\n" + line
        else:
            first = number
            row = line
        if row.count('"') % 2 == 0 or _is_json(row) or _is_comment(row) or not re.search(r'(^|[,;\t|] ?)"', row):
            yield first, row
            row = ""
    if row:
        yield first, row


def _has_fen(line: str) -> bool:
    return "[FEN " not in line and bool(FEN.search(line[:SNIFFED_LENGTH]))


def _is_comment(line: str) -> bool:
    """Whether the line is a comment, and not a row that is numbered `#1` or opens with a mate score."""
    return line.startswith(("#", "//", "```")) and not re.match(r"#[-+]?[\w/!?]* ?[,;\t|]", line)


def _is_json(line: str) -> bool:
    return bool(re.match(r'\[?\s*\{\s*"', line))


def _parse_header(line: str) -> Header | None:
    if len(line) > SNIFFED_LENGTH or not HEADER_WORD.search(line):
        return None
    if FEN_BOARD.search(line) or GAME_CELL.search(f",{line}"):  # it is a row
        return None
    separator = separator_of(line)
    names = split_cells(line, separator)
    kinds = set(columns_by_name(names))
    needed = {"fen", "moves", "pgn", "move", "evaluation"} if len(names) > 1 else {"moves"}
    return Header(names, separator) if kinds & needed or names == ["movetext"] else None


def _cells_under_header(line: str, header: Header) -> Cells:
    cells = split_cells(line, header.separator)
    named = dict(zip_longest(header.names, cells[: len(header.names)], fillvalue=""))
    return named | {SURPLUS: ""} if any(cells[len(header.names) :]) else named


def _cells_without_header(line: str) -> Cells:
    """The cells of a line that has no header: EPD, or a row with a FEN or a game in it. Empty for any other line."""
    fen = FEN.search(line[:SNIFFED_LENGTH])
    if fen is None:
        game = GAME_CELL.search(line[:SNIFFED_LENGTH])
        return unnamed(split_cells(line, line[game.start() - 1])) if game else {}
    before = line[: fen.start()].rstrip('" ')
    after = line[fen.end() :].lstrip('" ')
    operations = {code.lower(): text.strip('" ') for code, text in EPD_OPERATION.findall(after.lstrip(SEPARATORS))}
    if any(code in operations for code in EPD_CODES):
        read = {code: operations[code] for code in EPD_CODES if code in operations and code != "id"}
        return {"fen": fen[1], **read} | ({"either": "of the moves"} if "bm" in read else {})
    beside = after[:1] or before[-1:]
    if beside and beside in SEPARATORS:
        return unnamed(split_cells(line, beside))
    words = after.rstrip(";").split()
    return unnamed([fen[1], " ".join(words)] if all(map(pattern_of, words)) else [fen[1], *words])


def parquet_rows(source: Source) -> Iterator[Row]:
    """The rows of a Parquet file. One that cannot seek, as in an archive, is first copied to a temporary file."""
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
                yield Row(number, _as_cells(row))
        except pa.ArrowException:
            raise UserError(f"Cannot read {source.name}: it is a Parquet file that is cut short or damaged.") from None


def json_rows(line: int, text: str) -> list[Row]:
    """The rows in one JSON value."""
    if len(text) > MAX_LENGTH:
        return [Row(line, {}, ("too long", LENGTH_LIMIT))]
    try:
        return [Row(line, _as_cells(row)) for row in _unwrap_rows(json.loads(text))]
    except (ValueError, RecursionError):
        return [Row(line, {}, ("unreadable row", "it is not valid JSON, or is nested too deeply"))]


def _json_items(pieces: Iterable[str]) -> Iterator[tuple[int, str]]:
    """The first line and the text of each outermost object, or of each item of an outermost array."""
    line = 1
    first_line = 1
    depth = 0
    in_array = False
    in_string = False
    item = ""
    escaped_at = -1
    for piece in pieces:
        start = 0
        for found in JSON_PUNCTUATION.finditer(piece):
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


def _unwrap_rows(content: Any) -> list[Any]:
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


def _as_cells(row: Any) -> Cells:
    """A row of JSON or Parquet as text. A nested evaluation becomes the cells `cp`, `mate` and `line`."""
    if not isinstance(row, dict):
        return unnamed(map(_as_text, row if isinstance(row, list) else [row]))
    cells: Cells = {}
    for name, cell in row.items():
        if name == "evals" and (best := _deepest_line(cell)):
            cells |= {key: _as_text(best[key]) for key in ("line", "cp", "mate") if best.get(key) is not None}
        elif isinstance(cell, dict) and {"cp", "mate"} & set(cell):
            cells |= {key: _as_text(cell[key]) for key in ("cp", "mate") if key in cell}
        else:
            cells[str(name)] = _as_text(cell)
    return cells


def _deepest_line(searches: Any) -> dict[str, Any]:
    """The best line of the deepest among the searches that Lichess's export lists for a position."""
    try:
        return dict(max(searches, key=lambda search: search["depth"])["pvs"][0])
    except (ValueError, LookupError, TypeError):
        return {}


def _as_text(cell: Any) -> str:
    if isinstance(cell, list):
        return " ".join(map(str, cell))
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    if isinstance(cell, float) and cell % 1:
        return f"{cell:.6f}"  # never three decimals, which could be taken for thousands
    return "" if cell is None else str(cell).strip()

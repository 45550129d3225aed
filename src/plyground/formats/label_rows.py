"""Files with a position or a game a row: tables with any separator, EPD, JSON and Parquet."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import NamedTuple

from plyground.formats.columns import NAMES, SURPLUS, TAGS, Row, columns_by_name, named_rows, unnamed
from plyground.formats.json_rows import DOCUMENT, document_rows, json_rows, parquet_rows
from plyground.formats.sources import Source, is_parquet
from plyground.formats.text_lines import CUT_OFF, TOO_LONG, Lines, lines_in, text_of
from plyground.games.chess.san import pattern_of
from plyground.records.tables import FEN, SEPARATORS, SNIFFED_LENGTH, separator_of, split_cells

__all__ = ["FEN", "NAMES", "SEPARATORS", "TAGS", "Header", "Row", "is_row_or_header", "open_rows", "split_rows"]

EPD_OPERATION = re.compile(r'(?:^|;)\s*([A-Za-z]\w*)\s+("[^"]*"|[^;]*)')
EPD_CODES = ("bm", "am", "pv", "ce", "dm", "id")
GAME_CELL = re.compile(r'(?<=[,;\t|])"?(?:1\. ?)?(?:[a-h][12])?N?[a-h][34] (?:[a-h][78])?N?[a-h][56]\b')
"""A cell that opens with a first move for each side."""
BOARD = re.compile(r"(?:[pnbrqkPNBRQK1-8]+/){4}")
"""Part of a FEN. A line with one is a row and no title, even if the FEN is spoilt."""
KEY_NAME = re.compile(r"fen|epd|position|board|move|eval|pgn|transcript|\ban\b", re.IGNORECASE)
"""A quick test that every header passes."""


class Header(NamedTuple):
    names: list[str]
    separator: str
    kinds: set[str]


def open_rows(source: Source) -> tuple[Iterator[Row] | None, Lines]:
    """The rows of a Parquet file or a JSON document. For any other file, None and its lines."""
    if is_parquet(source):
        return named_rows(parquet_rows(source)), iter(())
    pieces = text_of(source)
    first = next(pieces, "")
    text = chain([first], pieces)
    if DOCUMENT.match(first):
        return named_rows(document_rows(text)), iter(())
    return None, lines_in(text)


def is_row_or_header(line: str) -> bool:
    return _is_json(line) or bool(_header(line) or _bare_cells(line) or BOARD.search(line[:SNIFFED_LENGTH]))


def split_rows(lines: Lines) -> Iterator[Row]:
    """The rows of a text. Titles above the first, blank rows, `#` comments and repeated headers are passed over."""
    return named_rows(_raw_rows(lines))


def _raw_rows(lines: Lines) -> Iterator[Row]:
    header = None
    begun = False
    for number, line in _with_quoted_line_breaks(lines):
        if not line.strip(SEPARATORS + '" []') or _is_comment(line):
            continue
        if line.endswith(CUT_OFF):
            yield Row(number, {}, ("too long", TOO_LONG))
        elif _is_json(line):
            yield from json_rows(number, line.strip("[], \t"))
        elif found := _header(line):
            header = found
            continue
        elif header:
            yield Row(number, _headed_cells(line, header))
        elif cells := _bare_cells(line):
            yield Row(number, cells)
        elif begun or BOARD.search(line[:SNIFFED_LENGTH]):
            yield Row(number, {}, ("unreadable row", "it has no whole FEN and no game"))
        else:
            continue
        begun = True


def _with_quoted_line_breaks(lines: Lines) -> Lines:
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
    """A row may be numbered `#1`, or open with a mate score."""
    return line.startswith(("#", "//", "```")) and not re.match(r"#[-+]?[\w/!?]* ?[,;\t|]", line)


def _is_json(line: str) -> bool:
    return bool(re.match(r'\[?\s*\{\s*"', line))


def _header(line: str) -> Header | None:
    if len(line) > SNIFFED_LENGTH or not KEY_NAME.search(line) or BOARD.search(line) or GAME_CELL.search(f",{line}"):
        return None
    separator = separator_of(line)
    names = split_cells(line, separator)
    kinds = set(columns_by_name(names))
    needed = {"fen", "moves", "pgn", "move", "evaluation"} if len(names) > 1 else {"moves"}
    return Header(names, separator, kinds) if kinds & needed or names == ["movetext"] else None


def _headed_cells(line: str, header: Header) -> dict[str, str]:
    cells = split_cells(line, header.separator)
    named = dict(zip_longest(header.names, cells[: len(header.names)], fillvalue=""))
    return named | {SURPLUS: ""} if any(cells[len(header.names) :]) else named


def _bare_cells(line: str) -> dict[str, str]:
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

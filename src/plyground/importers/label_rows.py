"""Files with a position a line: tables with any separator, JSON Lines and EPD. Each line becomes named cells."""

import csv
import json
import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from plyground.games.chess.san import pattern_of
from plyground.importers.text_lines import Lines

FEN = re.compile(r"(?<![\w/])((?:\w{1,8}/){7}\w{1,8}\s+\S\s+[\w-]+\s+[\w-]+(?:\s+\d+\s+\d+\b)?)")
EPD_OPERATION = re.compile(r'(?:^|;)\s*(\w+)\s+("[^"]*"|[^;]*)')
TAGS = ("white", "black", "result", "whiteelo", "blackelo", "timecontrol")
"""Beside a `pgn` column, these columns stand for its tags."""
NAMES = {
    "fen": ("fen", "fenstring", "epd", "position", "board"),
    "move": ("bestmove", "bestmoveuci", "bestmovesan", "bm", "best", "move", "moveuci", "uci", "san", "label", "pv"),
    **{name: (name,) for name in ("am", "ce", "moves", "puzzleid", "rating", "pgn", *TAGS)},
}
"""What each cell may be called, the likeliest first, without case, spaces or punctuation."""
SEPARATORS = ",;\t|"


class Row(NamedTuple):
    line: int
    cells: dict[str, str]


def is_row_or_header(line: str) -> bool:
    return _is_json(line) or bool(_header(line) or FEN.search(line[:2000]))


def split_rows(lines: Lines) -> Iterator[Row]:
    """Titles above the first row, blank rows, `#` comments and repeated headers are passed over."""
    header, begun = None, False
    for number, line in lines:
        if not line.strip(SEPARATORS + '" []') or (line.startswith(("#", "//")) and _is_comment(line, header)):
            continue
        if _is_json(line):
            cells = _json_cells(line)
        elif "/" not in line and (found := _header(line)):
            header = found
            continue
        elif header:
            while "pgn" in header.kinds and line.count('"') % 2 and len(line) < csv.field_size_limit():
                line += "\n" + next(lines, (0, '"'))[1]  # the cell goes on
            cells = _named(dict(zip_longest(header.names, _split(line, header.separator)[: len(header.names)])))
        elif not (cells := _bare_cells(line)) and not begun:
            continue
        begun = True
        yield Row(number, cells)


class Header(NamedTuple):
    names: list[str]
    separator: str
    kinds: set[str]


def _is_comment(line: str, header: Header | None) -> bool:
    """A row may be numbered `#1`."""
    return not (header and header.separator in line and re.match(r"#\w", line))


def _header(line: str) -> Header | None:
    for separator in SEPARATORS:
        names = _split(line, separator)
        if len(names) > 1 and {"fen", "pgn"} & (kinds := set(_named(dict.fromkeys(names, "?")))):
            return Header(names, separator, kinds)
    return None


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True), [])


def _named(cells: dict[str, Any]) -> dict[str, str]:
    plain = {re.sub(r"[\W_]", "", name.lower()): "" if cell is None else cell for name, cell in cells.items()}
    return {
        name: " ".join(map(str, cell)) if isinstance(cell, list) else str(cell).strip()
        for name, spellings in NAMES.items()
        for cell in [plain[spelling] for spelling in spellings if spelling in plain][:1]
    }


def _is_json(line: str) -> bool:
    return bool(re.match(r'\[?\s*\{\s*"', line))


def _json_cells(line: str) -> dict[str, str]:
    """Lichess's evaluations are nested, and from White's side."""
    try:
        content = json.loads(line.strip("[], \t"))
        if "evals" in content:
            best = max(content["evals"], key=lambda search: search["depth"])["pvs"][0]
            whites = best["cp"] if "cp" in best else 100_000 * best["mate"]
            content |= {"pv": best["line"], "ce": whites if " w " in content["fen"] else -whites}
        return _named(content)
    except (ValueError, LookupError, TypeError, RecursionError):
        return {}


def _bare_cells(line: str) -> dict[str, str]:
    """EPD, a FEN and then its move, or a row of Lichess's puzzles without the header."""
    if (found := FEN.search(line[:2000])) is None:
        return {}
    rest = line[found.end() :].lstrip(SEPARATORS + '" ')
    operations = {code.lower(): operands.strip() for code, operands in EPD_OPERATION.findall(rest)}
    if {"bm", "am", "pv", "id", "ce"} & set(operations):
        return _named(operations | {"fen": found[1]}) | ({"either": "of the moves"} if "bm" in operations else {})
    first, second, *others = *(cell.strip('" ') for cell in re.split(f"[{SEPARATORS}]", rest)), ""
    if found.start() > 1 and " " in first and second.isdigit():
        return {"fen": found[1], "moves": first, "rating": second}
    is_unclear = any(map(pattern_of, [second, *others]))
    return {"fen": found[1], "move": first} | ({"unclear": "columns"} if is_unclear else {})

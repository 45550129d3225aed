"""Working out what each column of a chess table holds, from its name or else from its cells."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from plyground.formats.filters import parse_rating
from plyground.formats.labels import RESULT_WORDS, TAGS, Cells, Row, is_evaluation, is_missing, split_moves, unit_of
from plyground.games.chess.notation import pattern_of
from plyground.records.position_files import FEN

SAMPLE_ROWS = 1000
ENGINE = r"(?:stockfish|sf|engine)\d*"
SCORE = "eval|evaluation|score|cp|centipawns?|pawns|value|bewertung|evaluacion|valutazione|avaliacao|оценка"
NAMES = {
    "fen": ("fen", "fenstring", "epd", "position", "board"),
    "move": (
        *(f"(?:{ENGINE})?{name}" for name in ("bestmove", "bestmove(?:uci|san)", "bm", "best")),
        *("move", "move(?:uci|san)", "uci", "san", "label", "pv", "(?:best)?line", "principalvariation"),
    ),
    "moves": ("moves", "solution(?:moves|uci|san)?", "moves(?:uci|san)|(?:uci|san)moves|movelist"),
    "pgn": ("pgn", "movetext", "pgn(?:text|moves)|an|transcript"),
    "start": ("(?:initial|start|starting)fen",),
    "evaluation": ("ce", "cp", f"(?:{ENGINE}|white|static|position)?(?:{SCORE})(?:in|white|{SCORE})*"),
    "mate": ("mate(?:in)?|dm",),
    "puzzleid": ("puzzleid", "themes"),
    "rating": ("rating", "puzzlerating|elo|difficulty"),
    **{name: (name,) for name in ("am", "either", *TAGS)},
    "result": ("result", "winner|outcome"),
    "whiteelo": ("white(?:elo|rating)",),
    "blackelo": ("black(?:elo|rating)",),
    "termination": ("termination", "(?:victory)?status"),
}
"""For each kind of column, patterns for its name as `plain_name` gives it, the likeliest first."""
LIKE_AN_EVALUATION = re.compile(f"{SCORE}|^mate|winprob|wdl")
UNNAMED = re.compile(r"column \d+")
SURPLUS = "cells past the last column"
"""The name of a column that a row gets when it has more cells than the header."""
Columns = dict[str, str]
"""For each kind of column that a table has, the file's name for it."""
Sample = dict[str, list[str]]
"""For each column, the cells that are not empty among the first rows."""


class Layout(NamedTuple):
    """What was worked out about a table."""

    columns: Columns
    extra_cells: Cells
    """Every row gets these: `scored by` (a column's name), its `unit`, `ignored` (other names) and `puzzle`."""
    fault: tuple[str, str] | None


def named_rows(rows: Iterator[Row]) -> Iterator[Row]:
    """The rows with their cells under the keys of `NAMES`. A set of columns is judged by the first rows with it."""
    layouts: dict[tuple[str, ...], Layout] = {}
    while batch := list(islice(rows, SAMPLE_ROWS)):
        for row in batch:
            names = tuple(row.cells)
            if names not in layouts:
                alike = [other.cells for other in batch if tuple(other.cells) == names]
                sample = {name: [cells[name] for cells in alike if not is_missing(cells[name])] for name in names}
                layouts[names] = _infer_layout(sample)
            columns, extra_cells, fault = layouts[names]
            cells = {kind: row.cells[name] for kind, name in columns.items()}
            yield Row(row.line, cells | extra_cells, row.fault or fault)


def unnamed(cells: Iterable[str]) -> Cells:
    """The cells of a row that has no header, as `column 1`, `column 2` and so on."""
    return {f"column {number}": cell for number, cell in enumerate(cells, start=1)}


def plain_name(name: str) -> str:
    """The name without case, accents, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).lower())


def columns_by_name(names: Iterable[str]) -> Columns:
    """For each kind of column, the likeliest of these names."""
    plain = {name: plain_name(name) for name in names}
    columns: Columns = {}
    for kind, patterns in NAMES.items():
        if fitting := [name for pattern in patterns for name in plain if re.fullmatch(pattern, plain[name])]:
            columns[kind] = fitting[0]
    return columns


def _infer_layout(sample: Sample) -> Layout:
    """Start from the columns' names, and let the `_find_` functions fill in what those leave open."""
    columns = _columns_that_fit_their_names(sample)
    with_fens = [name for name in sample if _mostly(FEN.match, sample[name]) and name != columns.get("start")]
    if with_fens and columns.get("fen") not in with_fens:
        columns["fen"] = with_fens[0]
    fault = _find_moves(sample, columns)
    _find_games(sample, columns)
    if "pgn" not in columns and "fen" not in columns:
        fault = ("no FEN or game", f"none of its columns holds either: {', '.join(sample)[:200]}")
    extra_cells = _find_puzzles(sample, columns)
    if "pgn" in columns or extra_cells:
        columns.pop("evaluation", None)
        columns.pop("mate", None)
    else:
        extra_cells = _find_evaluations(sample, columns)
    if "evaluation" in columns and SURPLUS in sample:
        fault = ("too many cells", "it has more than the header. A number with a comma needs quotes")
    if ignored := _ignored_evaluations(sample, columns, "puzzle" in extra_cells):
        extra_cells["ignored"] = ", ".join(map(repr, ignored))
    return Layout(columns, extra_cells, fault)


def _columns_that_fit_their_names(sample: Sample) -> Columns:
    columns = columns_by_name(sample)
    not_numeric = columns_by_name(name for name in sample if not _mostly(is_evaluation, sample[name]))
    for kind in ("move", "moves"):  # a column of that name may hold a move's number, or a count of moves
        columns.pop(kind, None)
        if kind in not_numeric:
            columns[kind] = not_numeric[kind]
    for kind in ("evaluation", "mate"):
        cells = sample[columns[kind]] if kind in columns else []
        if len(cells) > 1 and not any(map(is_evaluation, cells)):
            del columns[kind]
    return columns


def _find_moves(sample: Sample, columns: Columns) -> tuple[str, str] | None:
    """If no name says where the moves are, take the one column that holds some. Return the fault if several do."""
    if {"move", "moves", "pgn"} & set(columns):
        return None
    fitting = [name for name in _unused(sample, columns) if _mostly(_is_moves, sample[name])]
    if len(fitting) > 1:
        return "unclear columns", "it has several moves, so head the columns 'fen' and 'best_move'"
    if fitting:
        columns["moves"] = fitting[0]
    return None


def _find_games(sample: Sample, columns: Columns) -> None:
    """Leave a `pgn` among the columns if, and only if, the rows are whole games."""
    if "fen" in columns and {"move", "evaluation"} & set(columns):  # labelled positions
        columns.pop("pgn", None)
    elif "fen" not in columns and "pgn" not in columns and (moves := columns.get("moves") or columns.get("move")):
        if any(len(split_moves(cell)) > 1 for cell in sample[moves]):
            columns["pgn"] = moves
    elif "pgn" not in columns and {"fen", "moves", "result"} <= set(columns) and "puzzleid" not in columns:
        columns["pgn"] = columns["moves"]
        columns["start"] = columns["fen"]
    if "pgn" in columns and "result" not in columns:
        results = [name for name in _unused(sample, columns) if _mostly(_is_result, sample[name])]
        if len(results) == 1 and UNNAMED.fullmatch(results[0]):
            columns["result"] = results[0]


def _find_puzzles(sample: Sample, columns: Columns) -> Cells:
    """A `puzzle` cell if the rows have several moves each, which do not look like an engine's best lines."""
    if "moves" not in columns or {"move", "pgn"} & set(columns):
        return {}
    lengths = [len(split_moves(cell)) for cell in sample[columns["moves"]]]
    if max(lengths, default=0) < 2:
        return {}
    names = list(sample)
    place = names.index(columns["moves"])
    nearest_first = names[place:] + names[:place][::-1]
    ratings = [name for name in nearest_first if UNNAMED.fullmatch(name) and _mostly(_is_rating, sample[name])]
    has_scores = "evaluation" in columns or any(_has_signs(sample[name]) for name in _unused(sample, columns))
    has_one_parity = max(sum(length % 2 == parity for length in lengths) for parity in (0, 1)) >= 0.9 * len(lengths)
    if ratings and has_one_parity and not any(cell[0] in "-+#" for cell in sample[ratings[0]]):
        columns.setdefault("rating", ratings[0])
    if {"puzzleid", "rating"} & set(columns) or "solution" in plain_name(columns["moves"]):
        return {"puzzle": "stated"}
    is_like_lichess = not has_scores and all(length % 2 == 0 for length in lengths)
    return {"puzzle": "inferred"} if is_like_lichess else {}


def _find_evaluations(sample: Sample, columns: Columns) -> Cells:
    """The cells `scored by` and `unit`. Lacking a name, take the one signed column, or the only one beside a FEN."""
    if "evaluation" not in columns:
        numeric = [name for name in _unused(sample, columns) if _mostly(is_evaluation, sample[name])]
        numeric = [name for name in numeric if UNNAMED.fullmatch(name) or plain_name(name) in ("label", "target")]
        fitting = [name for name in numeric if _has_signs(sample[name])]
        if len(sample) == 2 and list(sample)[1] in numeric and not _mostly(_is_outcome, sample[numeric[0]]):
            fitting = numeric
        if len(fitting) == 1:
            columns["evaluation"] = fitting[0]
    name = columns.get("evaluation") or columns.get("mate")
    return {"scored by": name, "unit": unit_of(plain_name(name), sample[name])} if name else {}


def _ignored_evaluations(sample: Sample, columns: Columns, is_puzzle: bool) -> list[str]:
    """The columns that are not read, although their names or their numbers suggest evaluations."""
    ignored = []
    for name in _unused(sample, columns):
        is_numeric = _mostly(is_evaluation, sample[name]) and not is_puzzle and "pgn" not in columns
        is_suggestive = is_numeric and (UNNAMED.fullmatch(name) or _has_signs(sample[name]))
        if sample[name] and (is_suggestive or LIKE_AN_EVALUATION.search(plain_name(name))):
            ignored.append(name)
    return ignored


def _unused(sample: Sample, columns: Columns) -> list[str]:
    return [name for name in sample if name not in columns.values()]


def _mostly(fits: Callable[[str], object], cells: list[str]) -> bool:
    return 2 * sum(bool(fits(cell)) for cell in cells) > len(cells)


def _is_moves(cell: str) -> bool:
    words = split_moves(cell)[:2]
    return bool(words) and all(pattern_of(word) and not word.isdigit() for word in words)


def _is_result(cell: str) -> bool:
    return cell.lower() in RESULT_WORDS or cell in RESULT_WORDS.values()


def _is_rating(cell: str) -> bool:
    return is_evaluation(cell) and 100 <= (parse_rating(cell) or 0) <= 4000


def _is_outcome(cell: str) -> bool:
    return bool(re.fullmatch(r"-?[01]([.,]0)?|0[.,]5", cell))


def _has_signs(cells: list[str]) -> bool:
    """Whether these numbers have signs, fractions or mates, which ratings, depths and games' outcomes do not."""
    marked = (cell for cell in cells if not re.fullmatch(r"\d+([.,]0|[., ]\d{3})?", cell) or cell[:2] in ("0.", "0,"))
    return _mostly(is_evaluation, cells) and not all(map(_is_outcome, marked))

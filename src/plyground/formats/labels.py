"""What a row of a chess table means: a labelled position, a puzzle or a whole game, each read into a record.

Evaluations are read as people spell them, such as `+35`, `-1,200`, `0.35`, `#-3` or `M3`.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from statistics import median
from typing import NamedTuple

from plyground.formats.filters import ChessFilters, RejectedError, parse_rating
from plyground.formats.pgn import TAG, BadMoveError, PgnText, position_of, read_game, replay_moves
from plyground.games.game import Game
from plyground.games.tactics import centipawns_to_value
from plyground.records.record import GameRecord
from plyground.system.errors import excerpt

TAGS = ("white", "black", "result", "whiteelo", "blackelo", "timecontrol", "termination", "variant")
"""Beside a column of games, these columns stand for the games' PGN tags."""
RESULT_WORDS = {"white": "1-0", "w": "1-0", "black": "0-1", "b": "0-1", "draw": "1/2-1/2", "d": "1/2-1/2"}
EPD_SCORES = ("ce", "dm")
"""The EPD standard says that these are from the mover's side."""
UNKNOWN_UNIT = ""
MISSING = ("", "-", "?", "na", "n/a", "#n/a", "nan", "none", "null")
PLAIN_SIGNS = str.maketrans("\u2212\u2012\u2013\u2014", "----", "'\u2019_")
MATE = re.compile(r"([-+]?)(?:#|m|mate|matein)([-+]?)\d{1,4}")
NUMBER = re.compile(r"(?:cp)?([-+]?(?:\d{1,12}(?:[.,]\d{1,20}){0,3}\.?|[.,]\d{1,20})(?:e[-+]?\d{1,2})?)(?:cp)?")
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
MAX_MEDIAN_PAWNS = 20
"""A column whose median is larger than this is in centipawns, even if it has fractions."""
Cells = dict[str, str]


class Row(NamedTuple):
    """One row. Its cells come under the file's names, and `columns.named_rows` puts them under those read here."""

    line: int
    cells: Cells
    fault: tuple[str, str] | None = None
    """The reason and the detail, if the row must be rejected."""


def read_row(game: Game, row: Row, filters: ChessFilters) -> GameRecord:
    """The row as a record. Raises `RejectedError` if it is not kept."""
    if row.fault:
        raise RejectedError(*row.fault)
    cells = row.cells
    if "pgn" in cells:
        return read_game(game, PgnText(row.line, _as_pgn(cells)), filters)
    filters.check_ratings(parse_rating(cells.get("rating", "")))
    filters.check_time(None)  # a position has no time control and no players, so any filter on those rejects it
    filters.sides_kept()
    if is_puzzle(cells):  # only the solver's moves are learnt
        record = replay_from_fen(game, cells, moves_of(cells))
        record.weights = [float(plies_left % 2) for plies_left in range(len(record.moves), 0, -1)]
    else:
        record = _read_label(game, cells, filters)
    filters.check_result(record)
    return record


def notes_on(row: Row, filters: ChessFilters) -> Iterator[str]:
    """Sentences for the summary, on what was assumed about the row's table and what was left out."""
    cells = row.cells
    if name := cells.get("scored by"):
        side = "White's" if _is_from_white(cells, filters) else "the mover's"
        unit = _unit(cells, filters)
        scale = {UNKNOWN_UNIT: "", "value": ", as values from -1 to 1"}.get(unit, f", in {unit}")
        advice = "" if name.lower() in EPD_SCORES else " --evaluation-side and --evaluation-unit change that."
        yield f"The evaluations in {name!r} were read from {side} side{scale}.{advice}"
    if ignored := cells.get("ignored"):
        yield f"Ignored {ignored}, which may hold evaluations. One column is read, beside a FEN: head it 'evaluation'."
    if cells.get("puzzle") == "inferred":
        yield "The rows were read as puzzles whose first move is the opponent's. If not, head the moves 'line'."


def is_puzzle(cells: Cells) -> bool:
    """Whether the row's moves are a solution. It ends with the solver's move, so Lichess's have an even length."""
    return "puzzle" in cells and len(moves_of(cells)) > 1


def is_missing(text: str) -> bool:
    return text.lower() in MISSING


def split_moves(text: str) -> list[str]:
    """The moves in a cell, without move numbers and without the punctuation of a list."""
    return re.sub(r"""\b\d+\.+|[,'"\[\]]""", " ", text).split()


def moves_of(cells: Cells) -> list[str]:
    text = cells.get("move", cells.get("moves", ""))
    return [] if is_missing(text.strip("()")) else split_moves(text)


def replay_from_fen(game: Game, cells: Cells, words: list[str]) -> GameRecord:
    """A record of these moves from the row's FEN."""
    try:
        return replay_moves(game, _fen(cells), words).record
    except BadMoveError as error:
        raise RejectedError(error.reason, excerpt(words[error.ply], 30)) from None


def _fen(cells: Cells) -> str:
    if not cells.get("fen"):
        raise RejectedError("unreadable row", "it has no FEN")
    return cells["fen"]


def _as_pgn(cells: Cells) -> str:
    tags = {name: cells[name] for name in TAGS if cells.get(name)}
    if "result" in tags:
        tags["result"] = RESULT_WORDS.get(tags["result"].lower(), tags["result"])
    if cells.get("start"):
        tags["fen"] = cells["start"]
    text = cells["pgn"]
    if not TAG.match(text) and not re.search("[{(]", text):
        text = re.sub(r"""[,'"\[\]]""", " ", text)  # a list of moves, as Python prints one
    header = "".join(f'[{name} "{value}"]' for name, value in tags.items())
    return f"{header}{text}\n*" if tags else text


def _read_label(game: Game, cells: Cells, filters: ChessFilters) -> GameRecord:
    """One position with its best move, its value or both. Several best moves share the policy target equally."""
    words = moves_of(cells)
    value = _mover_value(cells, filters)
    if value is not None and not words:
        position = position_of(game, _fen(cells))
        if position.finished:
            raise RejectedError("game over", "there is nothing to learn in a finished position")
        return GameRecord.of_value(position, value)
    record = replay_from_fen(game, cells, words[:1])
    record.values[0] = value
    if "either" in cells:
        record.policy_moves = [[replay_from_fen(game, cells, [word]).moves[0] for word in dict.fromkeys(words)]]
        record.policy_visits = [[1] * len(record.policy_moves[0])]
    return record


def _mover_value(cells: Cells, filters: ChessFilters) -> float | None:
    """The row's value for the mover. A mate overrules the evaluation beside it, but tables write 0 for no mate."""
    mate = cells.get("mate", "")
    evaluation = cells.get("evaluation", "")
    if not is_missing(mate) and (not is_evaluation(mate) or re.search("[1-9]", mate)):
        value = 1.0 if read_evaluation(mate, "centipawns") > 0 else -1.0
    elif is_missing(evaluation):
        return None
    else:
        value = read_evaluation(evaluation, _unit(cells, filters))
    is_white_to_move = cells["fen"].lower().split()[1:2] == ["w"]
    return -value if _is_from_white(cells, filters) and not is_white_to_move else value


def _is_from_white(cells: Cells, filters: ChessFilters) -> bool:
    return filters.evaluation_side == "white" and cells["scored by"].lower() not in EPD_SCORES


def _unit(cells: Cells, filters: ChessFilters) -> str:
    table_decides = filters.evaluation_unit == "auto" or cells["scored by"].lower() in EPD_SCORES
    return cells["unit"] if table_decides else filters.evaluation_unit


def is_evaluation(text: str) -> bool:
    plain = _normalise(text)
    return bool(MATE.fullmatch(plain) or NUMBER.fullmatch(plain))


def unit_of(name: str, column: Iterable[str]) -> str:
    """The unit that a column's name states, or else that its numbers show. `1.200` alone shows none."""
    if re.search("cp|centipawn|^ce$", name):
        return "centipawns"
    if "pawn" in name:
        return "pawns"
    numbers = [found[1] for text in column if (found := NUMBER.fullmatch(_normalise(text)))]
    unambiguous = [_parse_number(text, "pawns") for text in numbers if not THOUSANDS.fullmatch(text)]
    sizes = [abs(number) for number in unambiguous if number]
    if not sizes:
        return UNKNOWN_UNIT
    if name == "value" and max(sizes) <= 1:
        return "value"
    has_fractions = any(size % 1 for size in sizes) or any(re.search(r"[.,]00$", text) for text in numbers)
    return "pawns" if has_fractions and median(sizes) <= MAX_MEDIAN_PAWNS else "centipawns"


def read_evaluation(text: str, unit: str) -> float:
    """The value from -1 to 1, for the side that the text scores from. Raises `RejectedError` rather than guess."""
    plain = _normalise(text)
    if mate := MATE.fullmatch(plain):
        return -1.0 if "-" in mate.groups() else 1.0
    found = NUMBER.fullmatch(plain)
    unit = "centipawns" if "cp" in plain else unit
    number = _parse_number(found[1], unit) if found else None
    if number is None or (unit == "value" and abs(number) > 1):
        raise RejectedError("unreadable evaluation", excerpt(text, 30))
    if unit == UNKNOWN_UNIT and number:
        detail = f"{excerpt(text, 30)} may be pawns or centipawns. Say which with --evaluation-unit"
        raise RejectedError("ambiguous evaluation", detail)
    if unit == "value":
        return number
    return centipawns_to_value(100 * number if unit == "pawns" else number)


def _normalise(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).translate(PLAIN_SIGNS).lower().split())


def _parse_number(text: str, unit: str) -> float | None:
    """A comma or a point before three digits separates thousands in centipawns, and is a decimal mark otherwise."""
    if unit == "centipawns" and (grouped := THOUSANDS.fullmatch(text)):
        text = text.replace(grouped[1], "")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None

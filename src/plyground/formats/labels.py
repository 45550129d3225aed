"""A row of a table as a record: a labelled position, a puzzle or a whole game."""

import re
from collections.abc import Iterator

from plyground.formats.columns import RESULT_WORDS, TAGS, Row, words_of
from plyground.formats.evaluations import UNKNOWN, VALUE, is_evaluation, is_missing, read_evaluation
from plyground.formats.filters import ChessFilters, RejectedError
from plyground.formats.pgn import BadMoveError, position_of, read_game, replay_moves
from plyground.formats.pgn_text import TAG, PgnText
from plyground.formats.ratings import parse_rating
from plyground.games.chess.board import WHITE
from plyground.games.game import Game
from plyground.records.record import GameRecord
from plyground.system.errors import excerpt

__all__ = ["SUFFIXES", "is_puzzle", "moves_of", "notes_on", "read_row", "replayed", "words_of"]

SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".epd")
EPD_SCORES = ("ce", "dm")
"""The EPD standard says that these are from the mover's side."""


def read_row(game: Game, row: Row, filters: ChessFilters) -> GameRecord:
    """Of several best moves, all are the target. A puzzle teaches the solver's moves alone."""
    if row.fault:
        raise RejectedError(*row.fault)
    cells = row.cells
    if "pgn" in cells:
        return read_game(game, PgnText(row.line, _as_pgn(cells)), filters)
    filters.check_ratings(parse_rating(cells.get("rating", "")))
    filters.check_time(None)
    filters.sides_kept()
    record = _puzzle(game, cells) if is_puzzle(cells) else _label(game, cells, filters)
    filters.check_result(record)
    return record


def notes_on(row: Row, filters: ChessFilters) -> Iterator[str]:
    """Sentences for the summary, on what was assumed about the row's table and what was left out."""
    cells = row.cells
    if name := cells.get("scored by"):
        side = "White's" if _is_from_white(cells, filters) else "the mover's"
        unit = _unit(cells, filters)
        scale = {UNKNOWN: "", VALUE: ", as values from -1 to 1"}.get(unit, f", in {unit}")
        cure = "" if name.lower() in EPD_SCORES else " --evaluation-side and --evaluation-unit change that."
        yield f"The evaluations in {name!r} were read from {side} side{scale}.{cure}"
    if ignored := cells.get("ignored"):
        yield f"Ignored {ignored}, which may hold evaluations. One column is read, beside a FEN: head it 'evaluation'."
    if cells.get("puzzle") == "inferred":
        yield "The rows were read as puzzles whose first move is the opponent's. If not, head the moves 'line'."


def is_puzzle(cells: dict[str, str]) -> bool:
    """Whether the row's moves are a solution. It ends with the solver's move, so Lichess's have an even length."""
    return "puzzle" in cells and len(moves_of(cells)) > 1


def moves_of(cells: dict[str, str]) -> list[str]:
    text = cells.get("move", cells.get("moves", ""))
    return [] if is_missing(text.strip("()")) else words_of(text)


def replayed(game: Game, cells: dict[str, str], words: list[str]) -> GameRecord:
    """A record of these moves from the row's FEN."""
    try:
        return replay_moves(game, _fen(cells), words).record
    except BadMoveError as error:
        raise RejectedError(error.reason, excerpt(words[error.ply], 30)) from None


def _fen(cells: dict[str, str]) -> str:
    if not cells.get("fen"):
        raise RejectedError("unreadable row", "it has no FEN")
    return cells["fen"]


def _as_pgn(cells: dict[str, str]) -> str:
    tags = {name: cells[name] for name in TAGS if cells.get(name)}
    if "result" in tags:
        tags["result"] = RESULT_WORDS.get(tags["result"].lower(), tags["result"])
    if cells.get("start"):
        tags["fen"] = cells["start"]
    text = cells["pgn"]
    if not TAG.match(text) and not re.search("[{(]", text):
        text = re.sub(r"""[,'"\[\]]""", " ", text)  # a list of moves, as Python prints one
    return "".join(f'[{name} "{value}"]' for name, value in tags.items()) + text + "\n*" * bool(tags)


def _puzzle(game: Game, cells: dict[str, str]) -> GameRecord:
    words = moves_of(cells)
    record = replayed(game, cells, words)
    record.weights = [float((len(words) - ply) % 2) for ply in range(len(words))]
    return record


def _label(game: Game, cells: dict[str, str], filters: ChessFilters) -> GameRecord:
    words = moves_of(cells)
    value = _movers_value(cells, filters)
    if value is not None and not words:
        position = position_of(game, _fen(cells))
        if position.finished:
            raise RejectedError("game over", "there is nothing to learn in a finished position")
        return GameRecord.of_value(position, value)
    record = replayed(game, cells, words[:1])
    record.values[0] = value
    if "either" in cells:
        record.policy_moves = [[replayed(game, cells, [word]).moves[0] for word in dict.fromkeys(words)]]
        record.policy_visits = [[1] * len(record.policy_moves[0])]
    return record


def _movers_value(cells: dict[str, str], filters: ChessFilters) -> float | None:
    """A mate overrules the evaluation beside it. Tables write a mate of 0 for none."""
    mate = cells.get("mate", "")
    evaluation = cells.get("evaluation", "")
    if not is_missing(mate) and (not is_evaluation(mate) or re.search("[1-9]", mate)):
        value = 1.0 if read_evaluation(mate, "centipawns") > 0 else -1.0
    elif is_missing(evaluation):
        return None
    else:
        value = read_evaluation(evaluation, _unit(cells, filters))
    is_whites_turn = cells["fen"].lower().split()[1:2] == ["wb"[WHITE]]
    return -value if _is_from_white(cells, filters) and not is_whites_turn else value


def _is_from_white(cells: dict[str, str], filters: ChessFilters) -> bool:
    return filters.evaluation_side == "white" and cells["scored by"].lower() not in EPD_SCORES


def _unit(cells: dict[str, str], filters: ChessFilters) -> str:
    is_fixed = filters.evaluation_unit == "auto" or cells["scored by"].lower() in EPD_SCORES
    return cells["unit"] if is_fixed else filters.evaluation_unit

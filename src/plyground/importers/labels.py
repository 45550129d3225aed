"""A labelled position as a record."""

import re

from plyground.errors import excerpt
from plyground.games.contract import Game
from plyground.games.scores import value_of
from plyground.importers.filters import ChessFilters, RejectedError
from plyground.importers.label_rows import TAGS, Row
from plyground.importers.pgn import BadMoveError, read_game, replay_moves
from plyground.importers.pgn_text import PgnText
from plyground.importers.ratings import parse_rating
from plyground.records.record import GameRecord

SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".epd")


def read_row(game: Game, row: Row, filters: ChessFilters) -> GameRecord:
    """Of several best moves, all are the target. A puzzle teaches the solver's moves alone."""
    cells = row.cells
    if "pgn" in cells and not {"fen", "move"} <= set(cells):
        tags = "".join(f'[{name} "{cells[name]}"]' for name in TAGS if cells.get(name))
        return read_game(game, PgnText(row.line, tags + cells["pgn"] + "\n*" * bool(tags)), filters)
    filters.check_ratings(parse_rating(cells.get("rating", "")))
    filters.check_time(None)
    filters.sides_kept()
    words = words_of(cells.get("move", cells.get("moves", "")))
    if is_puzzle(cells):
        record = replayed(game, cells, words)
        record.weights = [float(ply % 2) for ply in range(len(words))]
    else:
        record = replayed(game, cells, words[:1])
        if "either" in cells:
            record.policy_moves = [[replayed(game, cells, [word]).moves[0] for word in dict.fromkeys(words)]]
            record.policy_visits = [[1] * len(record.policy_moves[0])]
        if re.fullmatch(r"[-+]?\d{1,9}(\.\d*)?", cells.get("ce", "")):
            record.values[0] = value_of(float(cells["ce"]))
    filters.check_result(record)
    return record


def is_puzzle(cells: dict[str, str]) -> bool:
    """In Lichess's puzzles the first move is the opponent's."""
    is_lichess = "move" not in cells and ("puzzleid" in cells or "rating" in cells)
    return is_lichess and len(words_of(cells.get("moves", ""))) > 1


def words_of(text: str) -> list[str]:
    return re.sub(r"\b\d+\.+|,", " ", text).split()


def replayed(game: Game, cells: dict[str, str], words: list[str]) -> GameRecord:
    if not cells.get("fen"):
        raise RejectedError("unreadable row", "it has no FEN")
    if "unclear" in cells:
        raise RejectedError("unclear columns", "it has several moves, so head the columns 'fen' and 'best_move'")
    try:
        return replay_moves(game, cells["fen"], words).record
    except BadMoveError as error:
        raise RejectedError(error.reason, excerpt(words[error.ply], 30)) from None

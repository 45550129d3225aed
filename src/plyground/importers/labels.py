"""A labelled position as a record, or as a puzzle to be solved."""

import re
from pathlib import Path

from plyground.errors import UserError, excerpt
from plyground.games.chess.san import read_move
from plyground.games.contract import Game
from plyground.games.position import start_position
from plyground.games.scores import value_of
from plyground.importers.filters import ChessFilters, RejectedError
from plyground.importers.label_rows import Row, split_rows
from plyground.importers.pgn import BadMoveError, read_game, replay_moves
from plyground.importers.pgn_text import PgnText
from plyground.importers.ratings import parse_rating
from plyground.importers.sources import open_all
from plyground.importers.text_lines import lines_of
from plyground.play.puzzles import Puzzle
from plyground.records.record import GameRecord

SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".epd")


def read_row(game: Game, row: Row, filters: ChessFilters) -> GameRecord:
    """Of several best moves, all are the target. A puzzle teaches the solver's moves alone."""
    cells = row.cells
    if "pgn" in cells:
        return read_game(game, PgnText(row.line, cells["pgn"]), filters)
    filters.check_ratings(parse_rating(cells.get("rating", "")))
    filters.check_time(None)
    filters.sides_kept()
    words = _words(cells.get("move") or cells.get("moves", ""))
    if _is_puzzle(cells):
        record = _replayed(game, cells, words)
        record.weights = [float(ply % 2) for ply in range(len(words))]
    else:
        record = _replayed(game, cells, words[:1])
        if "either" in cells:
            record.policy_moves = [[_replayed(game, cells, [word]).moves[0] for word in dict.fromkeys(words)]]
            record.policy_visits = [[1] * len(record.policy_moves[0])]
        if re.fullmatch(r"[-+]?\d{1,9}", cells.get("ce", "")):
            record.values[0] = value_of(int(cells["ce"]))
    filters.check_result(record)
    return record


def read_puzzles(game: Game, path: Path, most: int) -> list[Puzzle]:
    """The first `most` of a Lichess CSV, an EPD suite or a table of best moves. A bad row stops the reading."""
    puzzles: list[Puzzle] = []
    for source in open_all(path, SUFFIXES):
        for row in split_rows(lines_of(source)):
            try:
                puzzles.append(_puzzle(game, row.cells))
            except (RejectedError, UserError) as error:
                cause = f"{error}, {error.detail}." if isinstance(error, RejectedError) else error
                raise UserError(f"{source.name}, line {row.line}: {cause}") from None
            if len(puzzles) == most:
                return puzzles
    if not puzzles:
        raise UserError(f"{path} holds no puzzle. It should be Lichess's CSV, or EPD with 'bm' or 'am'.")
    return puzzles


def _puzzle(game: Game, cells: dict[str, str]) -> Puzzle:
    words, rating = _words(cells.get("move") or cells.get("moves", "")), parse_rating(cells.get("rating", ""))
    avoided = _words(cells.get("am", ""))
    record = _replayed(game, cells, words if _is_puzzle(cells) else [*words, *avoided][:1])
    position = start_position(game, record.start)
    if _is_puzzle(cells):
        return Puzzle(position.after(record.moves[0]), {record.moves[1]}, tuple(record.moves[2:]), rating)
    best = {read_move(position, word) for word in (words if "either" in cells else words[:1])}
    allowed = (best or set(position.legal_moves.tolist())) - {read_move(position, word) for word in avoided}
    return Puzzle(position, allowed, (), rating)


def _is_puzzle(cells: dict[str, str]) -> bool:
    """In Lichess's puzzles the first move is the opponent's."""
    return "move" not in cells and bool({"puzzleid", "rating"} & set(cells)) and len(_words(cells.get("moves", ""))) > 1


def _words(text: str) -> list[str]:
    return re.sub(r"\b\d+\.+|,", " ", text).split()


def _replayed(game: Game, cells: dict[str, str], words: list[str]) -> GameRecord:
    if not cells.get("fen"):
        raise RejectedError("unreadable row", "it has no FEN")
    try:
        return replay_moves(game, cells["fen"], words).record
    except BadMoveError as error:
        raise RejectedError(error.reason, excerpt(words[error.ply], 30)) from None

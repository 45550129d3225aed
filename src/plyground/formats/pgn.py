"""One PGN game: its main line, replayed under our rules."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from plyground.formats.filters import ChessFilters, RejectedError
from plyground.formats.pgn_text import RESULTS, MainLine, PgnText, read_main_line
from plyground.formats.ratings import parse_rating
from plyground.games.chess.board import WHITE
from plyground.games.chess.fen import START as START_FEN
from plyground.games.chess.fen import as_fen
from plyground.games.chess.san import AMBIGUOUS, pattern_of, play_patterns
from plyground.games.game import Game
from plyground.games.line import empty_line
from plyground.games.position import START, Position, start_position
from plyground.games.scores import value_of
from plyground.records.record import AGREEMENT, ENDED_BY_RULES, RESIGNATION, GameRecord
from plyground.system.errors import UserError, excerpt

STANDARD = ("", "standard", "chess", "normal", "from position", "fromposition")
EVALUATION = re.compile(r"\[%eval\s+(#?)([-+]?(?:\d{1,6}|(?=\.\d)))(\.\d+|,)?")
TERMINATIONS = {
    "time": re.compile("time|flag"),
    "forfeit": re.compile(
        "abandon|infraction|forfeit|connect|illegal|stall|crash|cheat|violat|default|death|emergency"
    ),
}
"""For each ending that says nothing of the position, the words of a Termination tag."""
CLOSING_COMMENTS = {
    "time": re.compile(r"(?:los[et]s?|w[io]ns?|forfeits?) on time|time ?(?:forfeit|out)\b|ran out of time|flag fell"),
    "forfeit": re.compile(
        r"illegal (?:pv )?move|disconnect|connection stall|stalled connection|\bforfeit|left the game|abandoned\W*$"
        r"|(?:false|invalid)[\w ]* claim|(?:white|black|engine) (?:crashe[sd]|exit(?:s|ed))\W*$|cheat detected"
    ),
}
"""The same for the comment after the last move, as Cute Chess, fastchess, XBoard and servers write it."""
GLYPHS = "+-=/±∓⩲⩱∞□"


class BadMoveError(Exception):
    def __init__(self, reason: str, ply: int) -> None:
        self.reason, self.ply = reason, ply


class Replayed(NamedTuple):
    record: GameRecord
    first_mover: int
    result: int | None
    """For the first mover, if the rules end the game here."""


def position_of(game: Game, fen: str | None) -> Position:
    """The position of a FEN, with its `start` spelt the one way that records have it."""
    position = _position(game, fen)
    start = as_fen(position.state)
    return start_position(game, START if start == START_FEN else start)


def _position(game: Game, fen: str | None) -> Position:
    try:
        return start_position(game, fen or START)
    except UserError as error:
        raise RejectedError("invalid FEN", str(error).rstrip(".")) from None


def replay_moves(game: Game, fen: str | None, words: Sequence[str]) -> Replayed:
    """A record in which every move is one to imitate."""
    position = _position(game, fen)
    if not words:
        raise RejectedError("no moves", "there is only a position")
    if len(words) > game.max_plies:
        raise RejectedError("too long", f"the limit is {game.max_plies:,} plies")
    patterns = [pattern_of(word.rstrip(GLYPHS)) for word in words]
    if None in patterns:
        raise BadMoveError("unreadable move", patterns.index(None))
    line, moves, scratch = empty_line(game), np.empty(len(words), np.int64), np.empty(game.max_moves, np.int64)
    position.copy_into(line)
    played, played_on, finished, result = play_patterns(game.rules, line, np.array(patterns), moves, scratch)
    if played < len(words):
        raise BadMoveError("ambiguous move" if moves[played] == AMBIGUOUS else "illegal move", played)
    start = (as_fen(position.state) if fen else START_FEN) + f" play_on={played}" * played_on
    record = GameRecord(START if start == START_FEN else start)
    for move in moves.tolist():
        record.add_played_move(move)
    return Replayed(record, position.side, result * (-1) ** played if finished else None)


def read_game(game: Game, text: PgnText, filters: ChessFilters) -> GameRecord:
    line = read_main_line(text)
    tags = line.tags
    if tags.get("variant", "").lower() not in STANDARD:
        raise RejectedError("variant", excerpt(tags["variant"]))
    filters.check_ratings(*(parse_rating(tags.get(key, "")) for key in ("whiteelo", "blackelo")))
    filters.check_time(_seconds_a_side(tags.get("timecontrol", "")))
    learners = filters.sides_kept(tags.get("white", ""), tags.get("black", ""))
    try:
        record, first_mover, by_rules = replay_moves(game, tags.get("fen", "").strip("?") or None, line.moves)
    except BadMoveError as error:
        raise line.refusal(error.reason, error.ply) from None
    sign = 1 if first_mover == WHITE else -1
    whites, record.ending = _result(line, by_rules and by_rules * sign)
    record.result = whites and whites * sign
    for ply, comment in line.comments.items():
        if ply < len(record.moves) and (found := EVALUATION.search(comment.replace("\u2212", "-"))):
            record.values[ply] = _whites_value(*found.groups("")) * sign * (-1) ** ply
    for side in {0, 1} - learners:
        for ply in range((side - first_mover) % 2, len(record.moves), 2):
            record.weights[ply] = 0.0
    filters.check_result(record)
    return record


def _whites_value(mate: str, whole: str, rest: str) -> float:
    """Lichess writes pawns, as `0.25`. ChessBase writes centipawns and a depth, as `25,18`."""
    if mate:
        return -1.0 if "-" in whole else 1.0
    return value_of(int(whole) if rest == "," else 100 * float(whole + rest))


def _result(line: MainLine, by_rules: int | None) -> tuple[float | None, str]:
    """For White, and how the game ended. A flag can fall in a position that either player could have claimed."""
    tagged, marked = RESULTS.get(line.tags.get("result", "*")), RESULTS[line.result or "*"]
    if line.result is None and line.tags and not by_rules and (tagged is not None or "result" in line.tags):
        raise RejectedError("cut short", "the moves do not end with a result")
    if len({tagged, marked, by_rules or None} - {None}) > 1:
        raise RejectedError("results disagree", "the Result tag, the end of the moves and the board must agree")
    result = marked if tagged is None else tagged
    if by_rules is not None and result in (None, by_rules):
        return float(by_rules), ENDED_BY_RULES
    if result is None:
        return None, "unfinished"
    termination = line.tags.get("termination", "").lower().rpartition(" won ")[2]  # a name may hold any word
    closing = " ".join(line.comments.get(len(line.moves), "").lower().split())
    for text, endings in ((termination, TERMINATIONS), (closing, CLOSING_COMMENTS)):
        for ending, words in endings.items():
            if words.search(text):
                return result, ending
    return result, RESIGNATION if result else AGREEMENT


def _seconds_a_side(control: str) -> float | None:
    """For a game of 40 moves, as Lichess counts: `180+2` is 260. Chess.com writes a day a move as `1/86400`."""
    found = re.match(r"(?:(\d{1,3})/)?(\d{1,8})(?:\+(\d{1,6}(?:\.\d+)?))?", control)
    if found is None:
        return float("inf") if control == "-" else None
    moves, seconds, increment = (float(number or 0) for number in found.groups())
    return seconds * (40 / moves if moves else 1) + 40 * increment

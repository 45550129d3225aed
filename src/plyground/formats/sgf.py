"""One SGF game: its main line, replayed under our rules. sgfmill reads the syntax."""

import re
from itertools import takewhile
from typing import NamedTuple

from sgfmill import sgf_grammar

from plyground.formats.filters import Filters, RejectedError
from plyground.formats.ratings import parse_rating
from plyground.formats.sgf_info import ENDINGS, handicap_compensation, read_komi, read_result
from plyground.formats.sgf_text import PAST_A_LIMIT
from plyground.games.game import Game
from plyground.games.go.counting import blacks_lead
from plyground.games.go.points import SIZE
from plyground.games.go.rules import BLACK, PASS, WHITE
from plyground.games.go.setups import Setup, star_points
from plyground.games.go.sgf_writer import COORDINATES
from plyground.games.position import Position, start_position
from plyground.records.record import ENDED_BY_RULES, GameRecord
from plyground.system.errors import UserError

__all__ = ["ENDINGS", "MainLine", "read_game", "read_main_line"]

MOVES = {text.encode(): move for move, text in enumerate(COORDINATES)} | {b"tt": PASS, b"pass": PASS}
Node = dict[str, list[bytes]]


class MainLine(NamedTuple):
    info: dict[str, str]
    """The first value that each property has on the line."""
    setup: Setup
    moves: list[tuple[int, int]]
    """(colour, move). A colour may move twice in a row."""


def read_main_line(text: bytes) -> MainLine:
    """The game's information, set-up and moves. The set-up's komi includes White's points for a handicap."""
    if text in PAST_A_LIMIT:
        raise RejectedError(*PAST_A_LIMIT[text])
    try:
        nodes: list[Node] = list(sgf_grammar.main_sequence_iter(sgf_grammar.parse_sgf_game(_with_names_closed(text))))
    except ValueError:
        raise RejectedError("damaged or cut short") from None
    values = {key: held for node in reversed(nodes) for key, held in node.items()}
    info = {key: b" ".join(held).decode(errors="replace").strip() for key, held in values.items()}
    if info.get("GM", "1") not in ("1", ""):
        raise RejectedError("not Go")
    if not re.fullmatch(rf"0?{SIZE}([: ]+{SIZE})?", info.get("SZ", "19")):
        raise RejectedError("other board size")
    stones: dict[int, int] = {}
    moves: list[tuple[int, int]] = []
    last_move = max((index for index, node in enumerate(nodes) if "B" in node or "W" in node), default=len(nodes))
    for node in nodes[: last_move + 1]:  # dead stones may be taken off after it
        for key, colour in (("AE", None), ("AB", BLACK), ("AW", WHITE)):
            for point in (point for value in node.get(key, ()) for point in _rectangle(value)):
                if moves:
                    raise RejectedError("stones set up in mid-game")
                stones.pop(point, None)
                stones |= {} if colour is None else {point: colour}
        moves += [(colour, _move(node[key][0])) for colour, key in enumerate("BW") if key in node]
    black, white = (frozenset(point for point in stones if stones[point] == colour) for colour in (BLACK, WHITE))
    if not stones and moves and moves[0][0] == WHITE and re.fullmatch("[2-9]", info.get("HA", "")):
        black = star_points(int(info["HA"]))
    usual_turn = "W" if len(black) > 1 and not white else "B"
    side = moves[0][0] if moves else int(info.get("PL", usual_turn).upper().startswith(("W", "2")))
    line = MainLine(info, Setup(black, white, side), moves)
    komi = read_komi(info) + handicap_compensation(info, _handicap(line))
    return line._replace(setup=line.setup._replace(komi=komi))


def read_game(game: Game, text: bytes, filters: Filters) -> GameRecord:
    """A colour that moves twice gets a pass of the other's between, and whatever follows two passes is left out."""
    info, setup, moves = _with_handicap_as_setup(read_main_line(text))
    filters.check_ratings(_rating(info, "B"), _rating(info, "W"))
    record = GameRecord(str(setup))
    try:
        position = start_position(game, record.start)
    except UserError:
        raise RejectedError("impossible set-up") from None
    try:
        for colour, move in moves:
            if colour != position.side and not position.finished:
                position = position.after(PASS)
                record.add_unlabelled_move(PASS)
            if position.finished:
                break
            position = position.after(move)
            record.add_played_move(move)
    except UserError:
        raise RejectedError("illegal move") from None
    if all(move == PASS for move in record.moves):
        raise RejectedError("no moves")
    blacks_result, record.ending = _result(info.get("RE", ""), position)
    record.result = blacks_result and blacks_result * (-1) ** setup.side
    filters.check_result(record)
    return record


def _with_names_closed(text: bytes) -> bytes:
    """In Shift-JIS, GBK and Big5 a character can end in a backslash's byte, which would swallow the next property."""
    after_latin_letter = rb"(?<=[\x80-\xfe])(?<![\xe3-\xef]..)"  # which is how such a character is misread
    return re.sub(after_latin_letter + rb"\\(?=\]\s*(?:[A-Z]{2}\[|;))", b"?", text) if b"\\" in text else text


def _handicap(line: MainLine) -> int:
    """How many handicap stones Black has, whether they were set up or played."""
    setup = _with_handicap_as_setup(line).setup
    is_declared = re.fullmatch(r"[2-9]|[1-9]\d", line.info.get("HA", ""))
    return len(setup.black) if not setup.white and (is_declared or setup.side == WHITE) else 0


def _with_handicap_as_setup(line: MainLine) -> MainLine:
    """Some servers write a handicap as several moves of Black's, with or without passes of White's between."""
    opening = list(takewhile(lambda turn: (turn[0] == BLACK) != (turn[1] == PASS), line.moves))
    stones = [move for _, move in opening if move != PASS]
    rest = line.moves[len(opening) :]
    if len(stones) < 2 or len(set(stones) - line.setup.black) < len(stones) or not rest:
        return line
    return MainLine(line.info, line.setup._replace(black=line.setup.black | set(stones), side=rest[0][0]), rest)


def _move(value: bytes) -> int:
    if (move := MOVES.get(value.strip().lower())) is None:
        raise RejectedError("point off the board")
    return move


def _rectangle(value: bytes) -> list[int]:
    """The points of `cc` or `aa:cc`."""
    corners = [divmod(move, SIZE) for corner in value.split(b":")[:2] if (move := _move(corner)) != PASS]
    if not corners:
        return []
    rows, columns = (range(min(ends), max(ends) + 1) for ends in zip(*corners, strict=True))
    return [SIZE * row + column for row in rows for column in columns]


def _result(text: str, end: Position) -> tuple[float | None, str]:
    """For Black, and how the game ended. People leave dead stones on the board, so the winner is never recounted."""
    result, ending, lead = read_result(text)
    played_out = end.finished and blacks_lead(end.state) == lead
    return result, ENDED_BY_RULES if played_out else ending


def _rating(info: dict[str, str], colour: str) -> float | None:
    """Go Quest has no BR and WR, and puts the rating after the name."""
    after_name = re.search(r"\((\d{3,4})\)$", info.get(f"P{colour}", ""))
    return parse_rating(info.get(f"{colour}R") or (after_name[1] if after_name else ""))

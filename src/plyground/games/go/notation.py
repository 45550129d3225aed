"""Go as text: the names of points, set-ups, scores, and whole games as SGF.

A set-up reads like `komi=7.5`, `handicap=3` or `black=C3,G7 white=E5 turn=white`.
"""

import re
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from plyground.games.compiling import State
from plyground.games.game import Concession
from plyground.games.go import rules
from plyground.games.go.points import BOARD, POINTS, SIZE, Points, connected, neighbours, numbers_of, points_of
from plyground.games.go.rules import BLACK, PASS, WHITE
from plyground.games.position import Position
from plyground.system.errors import UserError, excerpt, suggest

COLUMNS = "ABCDEFGHJ"
VERTICES = (*(f"{column}{SIZE - row}" for row in range(SIZE) for column in COLUMNS), "pass")
"""The name of each move in GTP."""
COORDINATES = (*(ascii_lowercase[point % SIZE] + ascii_lowercase[point // SIZE] for point in range(POINTS)), "")
"""The name of each move in SGF, where the pass has none."""
COLOURS = ("black", "white")
OUTER_STARS = ("C3", "G7", "C7", "G3", "C5", "G5", "E3", "E7")
DEFAULT_KOMI = 6.5
HANDICAP_KOMI = 0.5
MAX_KOMI = 100
MAX_PLIES = 400
KEYS = ("komi", "handicap", *COLOURS, "turn", "plies")


class Setup(NamedTuple):
    """Where a game starts. `str` gives the text that `parse_setup` reads."""

    black: frozenset[int] = frozenset()
    white: frozenset[int] = frozenset()
    side: int = BLACK
    komi: float = DEFAULT_KOMI
    plies: int = MAX_PLIES
    """The board is counted after so many plies, if the game has not ended by then."""

    def __str__(self) -> str:
        stones = [
            f"{colour}={','.join(VERTICES[point] for point in sorted(points))}"
            for colour, points in zip(COLOURS, (self.black, self.white), strict=True)
            if points
        ]
        turn = ["turn=white"] if self.side == WHITE else []
        limit = [f"plies={self.plies}"] if self.plies != MAX_PLIES else []
        return " ".join([*stones, *turn, f"komi={self.komi:g}", *limit])

    def state(self) -> State:
        stones = (points_of(self.black), points_of(self.white))
        empty = BOARD - stones[BLACK] - stones[WHITE]
        if self.black & self.white or any(connected(neighbours(empty), colour) != colour for colour in stones):
            raise UserError("a point holds two stones, or a chain has no liberty.")
        state = np.zeros(rules.FIELDS, np.int64)
        rules.write(state, rules.MINE, stones[self.side])
        rules.write(state, rules.THEIRS, stones[1 - self.side])
        rules.write(state, rules.IN_ATARI, _in_atari(stones, empty))
        state[rules.SIDE] = self.side
        state[rules.KOMI] = round(self.komi * rules.KOMI_UNIT)
        state[rules.PLIES_LEFT] = self.plies
        state[rules.LAST_MOVE] = PASS
        return state


def setup_of(state: State) -> Setup:
    """The stones, the turn and the komi of a state, as the start of a fresh game."""
    side = int(state[rules.SIDE])
    stones = [frozenset(numbers_of(rules.read(state, field))) for field in (rules.MINE, rules.THEIRS)]
    return Setup(stones[side], stones[1 - side], side, int(state[rules.KOMI]) / rules.KOMI_UNIT)


def star_points(handicap: int) -> frozenset[int]:
    """The points of a handicap, in GTP's fixed placement."""
    centre = ["E5"] if handicap in (5, 7, 9) else []
    return points_named([*OUTER_STARS[: handicap - len(centre)], *centre])


def points_named(names: Iterable[str]) -> frozenset[int]:
    wanted = [name.upper() for name in names]
    if unknown := [name for name in wanted if name not in VERTICES[:POINTS]]:
        raise UserError(f"{excerpt(unknown[0])} is not a point from A1 to J9.")
    return frozenset(map(VERTICES.index, wanted))


def parse_komi(text: str) -> float:
    """Read a komi, with a decimal point or comma, to the nearest hundredth."""
    if not re.fullmatch(r"[+-]?(\d{1,9}([.,]\d*)?|\.\d+)", text.strip()):
        raise UserError(f"the komi {excerpt(text)} is not a number.")
    komi = round(float(text.replace(",", ".")), 2)
    if abs(komi) > MAX_KOMI:
        raise UserError(f"the komi {komi:g} should be from -{MAX_KOMI} to {MAX_KOMI}.")
    return komi


def parse_setup(text: str) -> Setup:
    """Read KEY=VALUE words, of which the later wins. With a handicap, White starts and komi is 0.5 by default."""
    given = dict(word.partition("=")[::2] for word in text.lower().split())
    if unknown := [key for key in given if key not in KEYS]:
        raise UserError(f"unknown key {excerpt(unknown[0])}. {suggest(unknown[0], KEYS)} Put 'moves' before moves.")
    handicap = _whole_number(given, "handicap", 0, (0, *range(2, 10)), "0, or from 2 to 9")
    turn = given.get("turn", "white" if handicap else "black")
    if turn not in COLOURS:
        raise UserError(f"the turn is {excerpt(turn)}, but it should be black or white.")
    black, white = (points_named(filter(None, given.get(colour, "").split(","))) for colour in COLOURS)
    usual_komi = HANDICAP_KOMI if handicap else DEFAULT_KOMI
    komi = parse_komi(given["komi"]) if "komi" in given else usual_komi
    plies = _whole_number(given, "plies", MAX_PLIES, range(1, MAX_PLIES + 1), f"from 1 to {MAX_PLIES}")
    return Setup(black | star_points(handicap), white, COLOURS.index(turn), komi, plies)


def _whole_number(given: dict[str, str], key: str, default: int, allowed: Iterable[int], in_words: str) -> int:
    if given.get(key, str(default)) not in map(str, allowed):
        raise UserError(f"'{key}' is {excerpt(given[key])}, but it should be {in_words}.")
    return int(given.get(key, default))


def _in_atari(stones: tuple[Points, Points], empty: Points) -> Points:
    chains = {connected(points_of([point]), colour) for colour in stones for point in numbers_of(colour)}
    in_atari = (chain for chain in chains if len(numbers_of(neighbours(chain) & empty)) == 1)
    return points_of(point for chain in in_atari for point in numbers_of(chain))


def score_text(state: State) -> str:
    """The score as SGF and GTP write it: B+3.5, W+2, or 0 for a draw."""
    lead = rules.blacks_lead(state)
    return f"{'B' if lead > 0 else 'W'}+{abs(lead):g}" if lead else "0"


def as_sgf(end: Position, names: Sequence[str], resigned: Concession) -> str:
    """Return the game as SGF. `names` are Black's and White's. If `resigned`, the side to move at the end has lost."""
    setup = setup_of(end.line.states[0])
    is_handicap = len(setup.black) > 1 and not setup.white and setup.side == WHITE
    result = [score_text(end.state)] if end.finished else []
    if resigned:
        result = [f"{'WB'[end.side]}+{'T' if resigned == 'time' else 'R'}"]
    properties = {
        "KM": [f"{setup.komi:g}"],
        "PB": names[:1],
        "PW": names[1:],
        "RE": result,
        "HA": [str(len(setup.black))] if is_handicap else [],
        "AB": [COORDINATES[point] for point in sorted(setup.black)],
        "AW": [COORDINATES[point] for point in sorted(setup.white)],
        "PL": ["W"] if setup.side == WHITE else [],
    }
    root = "".join(key + "".join(map(_sgf_value, values)) for key, values in properties.items() if values)
    moves = "".join(f";{'BW'[(setup.side + ply) % 2]}[{COORDINATES[move]}]" for ply, move in enumerate(end.moves))
    return f"(;FF[4]GM[1]CA[UTF-8]AP[Plyground:{version('plyground')}]SZ[{SIZE}]RU[Chinese]{root}\n{moves})\n"


def _sgf_value(text: str) -> str:
    return "[" + text.replace("\\", "\\\\").replace("]", "\\]") + "]"

"""A game of Go as SGF."""

from collections.abc import Sequence
from importlib.metadata import version
from string import ascii_lowercase
from typing import TYPE_CHECKING

from plyground.games.game import Concession
from plyground.games.go.counting import score_text
from plyground.games.go.points import POINTS, SIZE
from plyground.games.go.rules import WHITE
from plyground.games.go.setups import setup_of

if TYPE_CHECKING:
    from plyground.games.position import Position

COORDINATES = (*(ascii_lowercase[point % SIZE] + ascii_lowercase[point // SIZE] for point in range(POINTS)), "")
"""Of each move. The pass has none."""


def as_sgf(end: "Position", names: Sequence[str], resigned: Concession) -> str:
    """`names` are Black's and White's. If `resigned`, the side to move at the end has lost."""
    setup = setup_of(end.line.states[0])
    is_handicap = len(setup.black) > 1 and not setup.white and setup.side == WHITE
    reason = "T" if resigned == "time" else "R"
    result = f"{'WB'[end.side]}+{reason}" if resigned else score_text(end.state) if end.finished else None
    properties = {
        "KM": [f"{setup.komi:g}"],
        "PB": names[:1],
        "PW": names[1:],
        "RE": [result] if result else [],
        "HA": [str(len(setup.black))] * is_handicap,
        "AB": [COORDINATES[point] for point in sorted(setup.black)],
        "AW": [COORDINATES[point] for point in sorted(setup.white)],
        "PL": ["W"] * (setup.side == WHITE),
    }
    root = "".join(key + "".join(map(_value, values)) for key, values in properties.items() if values)
    moves = "".join(f";{'BW'[(setup.side + ply) % 2]}[{COORDINATES[move]}]" for ply, move in enumerate(end.moves))
    return f"(;FF[4]GM[1]CA[UTF-8]AP[Plyground:{version('plyground')}]SZ[{SIZE}]RU[Chinese]{root}\n{moves})\n"


def _value(text: str) -> str:
    return "[" + text.replace("\\", "\\\\").replace("]", "\\]") + "]"

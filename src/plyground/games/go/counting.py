"""Counting a board, for Python's use."""

from plyground.games.arrays import State
from plyground.games.go.points import POINTS, numbers_of
from plyground.games.go.rules import SIDE, WHITE, areas, movers_komi


def ownership(state: State) -> list[int]:
    mine, theirs = (set(numbers_of(area)) for area in areas(state))
    return [(point in mine) - (point in theirs) for point in range(POINTS)]


def blacks_lead(state: State) -> float:
    lead = round(sum(ownership(state)) + movers_komi(state), 2)
    return -lead if state[SIDE] == WHITE else lead


def score_text(state: State) -> str:
    """As SGF and GTP write it: B+3.5, W+2, or 0 for a draw."""
    lead = blacks_lead(state)
    return f"{'BW'[lead < 0]}+{abs(lead):g}" if lead else "0"

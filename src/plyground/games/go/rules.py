"""The rules of 9x9 Go: no suicide, positional superko, and area scoring after two passes with every stone alive."""

import numpy as np

from plyground.games.bits import mix64
from plyground.games.compiling import Ints, State, kernel
from plyground.games.go.points import (
    BOARD,
    NOTHING,
    POINTS,
    Points,
    connected,
    count,
    first,
    has_any,
    neighbours,
    number,
    numbers_of,
    single,
)

PASS = POINTS
BLACK, WHITE = range(2)
KOMI_UNIT = 100  # a state holds the komi in hundredths of a point

# The fields of a state. The first four are sets of points, and take two places each.
# IN_ATARI: the stones whose chain has one liberty. With them, legality needs no flood fill.
# EVER_CAPTURED: only a stone played on one of these points can bring back an earlier board.
MINE, THEIRS, IN_ATARI, EVER_CAPTURED = range(0, 8, 2)
SIDE, KOMI, PASSES, PLIES_LEFT, LAST_MOVE = range(8, 13)
FIELDS = 13


@kernel
def read(state: State, field: int) -> Points:
    return Points(state[field], state[field + 1])


@kernel
def write(state: State, field: int, points: Points) -> None:
    state[field], state[field + 1] = points


@kernel
def empty_points(state: State) -> Points:
    return BOARD - read(state, MINE) - read(state, THEIRS)


@kernel
def captured_by(state: State, stone: Points) -> Points:
    """The opponent's stones that the mover captures by playing this stone."""
    return connected(neighbours(stone), read(state, THEIRS) & read(state, IN_ATARI))


@kernel
def playable_points(state: State) -> Points:
    """The empty points that are not suicide: beside an empty point, a friend not in atari, or an enemy in atari."""
    empty = empty_points(state)
    in_atari = read(state, IN_ATARI)
    return empty & neighbours(empty | (read(state, MINE) - in_atari) | (read(state, THEIRS) & in_atari))


@kernel
def board_key(mine: Points, theirs: Points, side: int) -> int:
    """A hash of the stones alone: whose turn it is does not count in positional superko."""
    black, white = (mine, theirs) if side == BLACK else (theirs, mine)
    key = mix64(mix64(np.uint64(black.top)) + np.uint64(black.bottom))
    return int(np.int64(mix64(mix64(key + np.uint64(white.top)) + np.uint64(white.bottom))))


@kernel
def repetition_key(state: State) -> int:
    return board_key(read(state, MINE), read(state, THEIRS), state[SIDE])


@kernel
def violates_superko(state: State, earlier: Ints, stone: Points) -> bool:
    key = board_key(read(state, MINE) | stone, read(state, THEIRS) - captured_by(state, stone), state[SIDE])
    matches = 0
    for ply in range(len(earlier)):  # with no early exit, this compiles to vector instructions
        matches += earlier[ply] == key
    return matches > 0


@kernel
def legal_moves(state: State, earlier: Ints, moves: Ints) -> int:
    legal = playable_points(state)
    may_repeat = legal & read(state, EVER_CAPTURED)
    for _ in range(count(may_repeat)):
        stone = first(may_repeat)
        may_repeat -= stone
        if violates_superko(state, earlier, stone):
            legal -= stone
    found = count(legal)
    for index in range(found):
        moves[index] = number(legal)
        legal -= first(legal)
    moves[found] = PASS
    return found + 1


@kernel
def update_atari(state: State, changed: Points) -> None:
    """Bring IN_ATARI up to date for the chains that hold a changed point."""
    mine = read(state, MINE)
    theirs = read(state, THEIRS)
    empty = empty_points(state)
    in_atari = read(state, IN_ATARI) - empty
    waiting = changed - empty
    while has_any(waiting):
        stone = first(waiting)
        chain = connected(stone, mine if has_any(stone & mine) else theirs)
        has_one_liberty = count(neighbours(chain) & empty) == 1
        in_atari = in_atari | chain if has_one_liberty else in_atari - chain
        waiting -= chain
    write(state, IN_ATARI, in_atari)


@kernel
def play(state: State, move: int) -> None:
    stone = NOTHING if move == PASS else single(move)
    captured = captured_by(state, stone)
    mine = read(state, MINE) | stone
    theirs = read(state, THEIRS) - captured
    write(state, MINE, theirs)
    write(state, THEIRS, mine)
    write(state, EVER_CAPTURED, read(state, EVER_CAPTURED) | captured)
    update_atari(state, stone | neighbours(stone | captured))
    state[PASSES] = state[PASSES] + 1 if move == PASS else 0
    state[SIDE] ^= 1
    state[PLIES_LEFT] -= 1
    state[LAST_MOVE] = move


@kernel
def areas(state: State) -> tuple[Points, Points]:
    """The mover's area and the opponent's: each side's stones, and the empty points that reach only those."""
    mine = read(state, MINE)
    theirs = read(state, THEIRS)
    empty = empty_points(state)
    near_mine = connected(neighbours(mine), empty)
    near_theirs = connected(neighbours(theirs), empty)
    return mine | (near_mine - near_theirs), theirs | (near_theirs - near_mine)


@kernel
def movers_komi(state: State) -> float:
    return float(state[KOMI] / KOMI_UNIT if state[SIDE] == WHITE else -state[KOMI] / KOMI_UNIT)


@kernel
def lead(state: State) -> float:
    """The mover's margin if the board were counted now."""
    mine, theirs = areas(state)
    return count(mine) - count(theirs) + movers_komi(state)


@kernel
def outcome(state: State, earlier: Ints) -> tuple[bool, int]:
    if state[PASSES] < 2 and state[PLIES_LEFT] > 0:
        return False, 0
    return True, int(np.sign(lead(state)))


@kernel
def evaluate(state: State) -> float:
    margin = lead(state)
    return margin / (abs(margin) + 20)


def ownership(state: State) -> list[int]:
    mine, theirs = (set(numbers_of(area)) for area in areas(state))
    return [(point in mine) - (point in theirs) for point in range(POINTS)]


def blacks_lead(state: State) -> float:
    """Black's margin in points, komi included, if the board were counted now."""
    lead = round(sum(ownership(state)) + movers_komi(state), 2)
    return -lead if state[SIDE] == WHITE else lead

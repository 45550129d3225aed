"""The rules of 9x9 Go: no suicide, positional superko, and area scoring after two passes with every stone alive."""

import numpy as np

from plyground.games.arrays import Ints, State
from plyground.games.bits import scramble
from plyground.games.compiling import kernel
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
    single,
)

PASS = POINTS
BLACK, WHITE = 0, 1
KOMI_UNIT = 100

# The fields of a state. The first four are sets of points, and take two places each.
MINE, THEIRS = 0, 2
IN_ATARI = 4  # the stones whose chain has one liberty; with them, legality needs no flood fill
EVER_CAPTURED = 6  # only a stone played on one of these points can bring back an earlier board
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
    """Their chains whose last liberty the mover's stone takes."""
    return connected(neighbours(stone), read(state, THEIRS) & read(state, IN_ATARI))


@kernel
def playable_points(state: State) -> Points:
    """A stone lives if it touches an empty point, a friend with a liberty to spare, or an enemy that it captures."""
    empty, in_atari = empty_points(state), read(state, IN_ATARI)
    return empty & neighbours(empty | (read(state, MINE) - in_atari) | (read(state, THEIRS) & in_atari))


@kernel
def board_key(mine: Points, theirs: Points, side: int) -> int:
    """A hash of the stones alone: whose turn it is does not count in positional superko."""
    black, white = (mine, theirs) if side == BLACK else (theirs, mine)
    key = scramble(scramble(np.uint64(black.top)) + np.uint64(black.bottom))
    return int(np.int64(scramble(scramble(key + np.uint64(white.top)) + np.uint64(white.bottom))))


@kernel
def repetition_key(state: State) -> int:
    return board_key(read(state, MINE), read(state, THEIRS), state[SIDE])


@kernel
def repeats_a_board(state: State, earlier: Ints, stone: Points) -> bool:
    key = board_key(read(state, MINE) | stone, read(state, THEIRS) - captured_by(state, stone), state[SIDE])
    matches = 0
    for ply in range(len(earlier)):  # with no early exit, this compiles to vector instructions
        matches += earlier[ply] == key
    return matches > 0


@kernel
def legal_moves(state: State, earlier: Ints, moves: Ints) -> int:
    legal = playable_points(state)
    suspects = legal & read(state, EVER_CAPTURED)
    for _ in range(count(suspects)):
        stone = first(suspects)
        suspects -= stone
        if repeats_a_board(state, earlier, stone):
            legal -= stone
    found = count(legal)
    for index in range(found):
        moves[index] = number(legal)
        legal -= first(legal)
    moves[found] = PASS
    return found + 1


@kernel
def recount_liberties(state: State, changed: Points) -> None:
    """Bring IN_ATARI up to date for the chains that hold a changed point."""
    mine, theirs, empty = read(state, MINE), read(state, THEIRS), empty_points(state)
    in_atari, waiting = read(state, IN_ATARI) - empty, changed - empty
    while has_any(waiting):
        stone = first(waiting)
        chain = connected(stone, mine if has_any(stone & mine) else theirs)
        in_atari = in_atari | chain if count(neighbours(chain) & empty) == 1 else in_atari - chain
        waiting -= chain
    write(state, IN_ATARI, in_atari)


@kernel
def play(state: State, move: int) -> None:
    stone = NOTHING if move == PASS else single(move)
    captured = captured_by(state, stone)
    mine, theirs = read(state, MINE) | stone, read(state, THEIRS) - captured
    write(state, MINE, theirs)
    write(state, THEIRS, mine)
    write(state, EVER_CAPTURED, read(state, EVER_CAPTURED) | captured)
    recount_liberties(state, stone | neighbours(stone | captured))
    state[PASSES] = state[PASSES] + 1 if move == PASS else 0
    state[SIDE] ^= 1
    state[PLIES_LEFT] -= 1
    state[LAST_MOVE] = move


@kernel
def areas(state: State) -> tuple[Points, Points]:
    """Mine and theirs: each side's stones, and the empty points that reach only those."""
    mine, theirs, empty = read(state, MINE), read(state, THEIRS), empty_points(state)
    near_mine, near_theirs = connected(neighbours(mine), empty), connected(neighbours(theirs), empty)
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

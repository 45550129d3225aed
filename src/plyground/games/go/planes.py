"""What a network sees of a Go position. Liberties are given, because a shallow network cannot count along a chain."""

import numpy as np

from plyground.games.arrays import Floats, Ints, State
from plyground.games.compiling import kernel
from plyground.games.go.points import (
    BOARD,
    NOTHING,
    SIZE,
    Points,
    connected,
    count,
    first,
    has_any,
    neighbours,
    number,
    single,
)
from plyground.games.go.rules import (
    LAST_MOVE,
    MINE,
    PASS,
    PASSES,
    THEIRS,
    areas,
    captured_by,
    empty_points,
    lead,
    movers_komi,
    playable_points,
    read,
)

MY_STONES, THEIR_STONES, EMPTY = range(3)
LIBERTIES = 3  # three planes: stones with one, two and three
LIBERTIES_AFTER = 6  # three planes: where my stone would have one, two and three
LATEST_MOVES = 9  # two planes
FORBIDDEN, TERRITORY, MY_KOMI, THEY_PASSED, AHEAD = range(11, 16)
SHAPE = (16, SIZE, SIZE)
HISTORY = 1


@kernel
def paint(plane: Floats, points: Points, value: float) -> None:
    for _ in range(count(points)):
        plane[divmod(number(points), SIZE)] = value
        points -= first(points)


@kernel
def paint_liberties(state: State, planes: Floats) -> None:
    empty = empty_points(state)
    for field in (MINE, THEIRS):
        stones = read(state, field)
        while has_any(stones):
            chain = connected(first(stones), stones)
            stones -= chain
            liberties = count(neighbours(chain) & empty)
            if liberties <= 3:
                paint(planes[LIBERTIES + liberties - 1], chain, 1.0)


@kernel
def paint_liberties_after(state: State, options: Points, planes: Floats) -> None:
    for _ in range(count(options)):
        stone = first(options)
        options -= stone
        chain = connected(stone, read(state, MINE) | stone)
        liberties = count(neighbours(chain) & (empty_points(state) - stone | captured_by(state, stone)))
        if liberties <= 3:
            paint(planes[LIBERTIES_AFTER + liberties - 1], stone, 1.0)


@kernel
def ko_point(states: Ints) -> Points:
    """Where the mover may not take back at once. The search, unlike the network, also knows longer cycles."""
    state = states[-1]
    lost = read(states[0], THEIRS) & empty_points(state)
    if count(lost) == 1 and captured_by(state, lost) == single(state[LAST_MOVE]):
        return lost
    return NOTHING


@kernel
def encode(states: Ints, planes: Floats) -> None:
    state = states[-1]
    empty, options = empty_points(state), playable_points(state) - ko_point(states)
    paint(planes[MY_STONES], read(state, MINE), 1.0)
    paint(planes[THEIR_STONES], read(state, THEIRS), 1.0)
    paint(planes[EMPTY], empty, 1.0)
    paint_liberties(state, planes)
    paint_liberties_after(state, options, planes)
    for age in range(len(states)):
        move = states[-1 - age, LAST_MOVE]
        if move != PASS:
            paint(planes[LATEST_MOVES + age], single(move), 1.0)
    paint(planes[FORBIDDEN], empty - options, 1.0)
    mine, theirs = areas(state)
    paint(planes[TERRITORY], mine & empty, 1.0)
    paint(planes[TERRITORY], theirs & empty, -1.0)
    paint(planes[MY_KOMI], BOARD, movers_komi(state) / 10 + 0.0)  # adding 0 turns -0, which hashes apart, into 0
    paint(planes[THEY_PASSED], BOARD, 1.0 * state[PASSES])
    paint(planes[AHEAD], BOARD, np.sign(lead(state)))

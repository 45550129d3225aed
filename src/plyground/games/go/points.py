"""Sets of points on the 9x9 board, as bitboards.

The 81 points need two words: `top` has the first five rows and `bottom` the other four. Each row takes ten bits, the
last of which stays empty, so a shift cannot carry a stone from one edge to the other. A point's number is
`9 * row + column`, from the top left.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from plyground.games.bits import count_bits, lowest_bit
from plyground.games.compiling import KERNEL_OPTIONS, kernel

SIZE = 9
POINTS = SIZE * SIZE
ROW_BITS = 10
TOP_ROWS = 5
LAST_TOP_ROW = ROW_BITS * (TOP_ROWS - 1)
TOP, BOTTOM = (sum(0x1FF << ROW_BITS * row for row in range(rows)) for rows in (TOP_ROWS, SIZE - TOP_ROWS))


class Points(NamedTuple):
    """A set of points. `|`, `&` and `-` work as they do for Python's sets, in compiled code too."""

    top: int
    bottom: int

    def __or__(self, other: "Points") -> "Points":
        return Points(self.top | other.top, self.bottom | other.bottom)

    def __and__(self, other: "Points") -> "Points":
        return Points(self.top & other.top, self.bottom & other.bottom)

    def __sub__(self, other: "Points") -> "Points":
        return Points(self.top & ~other.top, self.bottom & ~other.bottom)


def _overload_operators(method: Callable[[Points, Points], Points], *operators: Any) -> None:
    """Make compiled code use this method for these operators."""

    def choose(self, other):  # type: ignore[no-untyped-def]  # Numba compares the signatures
        if getattr(self, "instance_class", None) is Points:
            return lambda self, other: compiled(self, other)
        return None

    compiled = kernel(method)
    for symbol in operators:
        overload(symbol, jit_options=KERNEL_OPTIONS)(choose)


_overload_operators(Points.__or__, operator.or_, operator.ior)
_overload_operators(Points.__and__, operator.and_, operator.iand)
_overload_operators(Points.__sub__, operator.sub, operator.isub)

NOTHING = Points(0, 0)
BOARD = Points(TOP, BOTTOM)


@kernel
def single(point: int) -> Points:
    """The set that holds only the point of this number."""
    bit = point + point // SIZE - ROW_BITS * TOP_ROWS
    return Points(1 << bit + ROW_BITS * TOP_ROWS, 0) if bit < 0 else Points(0, 1 << bit)


@kernel
def has_any(points: Points) -> bool:
    return points.top | points.bottom != 0


@kernel
def count(points: Points) -> int:
    return int(count_bits(points.top) + count_bits(points.bottom))


@kernel
def first(points: Points) -> Points:
    """The lowest-numbered point, as a set."""
    return Points(points.top & -points.top, 0) if points.top else Points(0, points.bottom & -points.bottom)


@kernel
def number(points: Points) -> int:
    """The number of the lowest-numbered point."""
    word = points.top if points.top else points.bottom
    bit = lowest_bit(np.uint64(word)) + (0 if points.top else ROW_BITS * TOP_ROWS)
    return bit - bit // ROW_BITS


@kernel
def neighbours(points: Points) -> Points:
    top, bottom = points
    return BOARD & Points(
        top << 1 | top >> 1 | top << ROW_BITS | top >> ROW_BITS | (bottom & 0x1FF) << LAST_TOP_ROW,
        bottom << 1 | bottom >> 1 | bottom << ROW_BITS | bottom >> ROW_BITS | top >> LAST_TOP_ROW,
    )


@kernel
def connected(seeds: Points, within: Points) -> Points:
    """A flood fill: the points of `within` that have a path through it from one of the seeds."""
    reached = seeds & within
    while True:
        fresh = (neighbours(reached) & within) - reached
        if not has_any(fresh):
            return reached
        reached |= fresh


def points_of(numbers: Iterable[int]) -> Points:
    points = NOTHING
    for point in numbers:
        points |= single(point)
    return points


def numbers_of(points: Points) -> list[int]:
    bits = int(points.top) | int(points.bottom) << ROW_BITS * TOP_ROWS
    return [point for point in range(POINTS) if bits >> point + point // SIZE & 1]

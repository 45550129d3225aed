"""Patterns: small groups of cells whose contents, read as one number, choose a row in a table of learnt vectors.

Take three cells, each empty (0), mine (1) or theirs (2). Read as digits in base 3, they give a number below 27.
That number is a sum with one term for each input that is set, so a pattern is simply what each input adds to it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground.games.compiling import Ints

Cells = Sequence[int]
"""Cells of the input planes, each as `width * row + column`."""
LINE_CELLS = 6
SHORTEST_LINE = 4


class Pattern(NamedTuple):
    """A number from 0 to `size` - 1 that describes a part of the position."""

    terms: Mapping[tuple[int, int], int]
    """By (plane, cell): what that input adds to the number when it is set."""
    size: int


def combined(*patterns: Pattern) -> Pattern:
    """One pattern with a number for every combination of theirs. Each of them is a digit."""
    terms: dict[tuple[int, int], int] = {}
    size = 1
    for pattern in patterns:
        for place, amount in pattern.terms.items():
            terms[place] = terms.get(place, 0) + amount * size
        size *= pattern.size
    return Pattern(terms, size)


def contents(cells: Cells, planes: Sequence[int]) -> Pattern:
    """Which of the planes is set in each cell, if any. No cell may be set in two of them."""
    digits = ({(plane, cell): digit for digit, plane in enumerate(planes, start=1)} for cell in cells)
    return combined(*(Pattern(terms, len(planes) + 1) for terms in digits))


def count(cells: Cells, plane: int) -> Pattern:
    """How many of the cells are set in the plane."""
    return Pattern({(plane, cell): 1 for cell in cells}, len(cells) + 1)


def rectangles(height: int, width: int, rows: int, columns: int) -> list[Cells]:
    """Every rectangle of so many rows and columns, on a board of this height and width."""
    board = np.arange(height * width).reshape(height, width)
    corners = product(range(height - rows + 1), range(width - columns + 1))
    return [board[top : top + rows, left : left + columns].ravel().tolist() for top, left in corners]


def lines(height: int, width: int, length: int) -> list[Cells]:
    """Every run of `length` cells along a row, a column or a diagonal. A shorter line counts whole."""
    board = np.arange(height * width).reshape(height, width)
    diagonals = [side.diagonal(offset) for side in (board, board[:, ::-1]) for offset in range(-height, width)]
    whole = [line.tolist() for line in (*board, *board.T, *diagonals) if len(line) >= min(length, SHORTEST_LINE)]
    return [line[start : start + length] for line in whole for start in range(max(1, len(line) - length + 1))]


def grid_patterns(samples: NDArray[np.bool_]) -> list[Pattern]:
    """Patterns for a game that names none, from the planes (positions, planes, height, width) of some random games.

    The first two planes that never share a cell are taken for the two sides' stones. They are read in short lines and
    small rectangles, together with the first plane that is the same all over the board, such as whose turn it is.
    The other planes are read in rows.
    """
    _, _, height, width = samples.shape
    is_uniform = (samples == samples[:, :, :1, :1]).all(axis=(0, 2, 3))
    varies = (samples != samples[0]).any(axis=(0, 2, 3))
    flags = np.flatnonzero(varies & is_uniform).tolist()
    rows = rectangles(height, width, 1, min(width, LINE_CELLS))
    groups = lines(height, width, LINE_CELLS) + rectangles(height, width, 2, 3) + rectangles(height, width, 3, 2)
    patterns = [contents([0], [flag]) for flag in flags]
    for index, pair in enumerate(_exclusive_pairs(samples, np.flatnonzero(varies & ~is_uniform).tolist())):
        if index == 0:
            patterns += [combined(contents(cells, pair), contents(cells[:1], flags[:1])) for cells in groups or rows]
        else:
            patterns += [contents(cells, pair) for cells in rows]
    return patterns


def _exclusive_pairs(samples: NDArray[np.bool_], planes: list[int]) -> Iterator[list[int]]:
    """Pair each plane with the next that is never set in the same cell. A plane of the cells left empty is dropped."""
    is_empty = np.zeros_like(samples[:, 0])
    while planes:
        first = planes.pop(0)
        if np.array_equal(samples[:, first], is_empty):
            continue
        partners = [plane for plane in planes if not (samples[:, first] & samples[:, plane]).any()][:1]
        planes = [plane for plane in planes if plane not in partners]
        is_empty = samples[:, [first, *partners]].sum(axis=1) == 0
        yield [first, *partners]


def pattern_matrix(patterns: Iterable[Pattern], shape: tuple[int, int, int], symmetries: Ints) -> Ints:
    """The patterns as (views, patterns, inputs + 1): what each input adds to each number, and then the pattern's size.

    A view is the board under one of its `symmetries` (views, cells). Every view reads the same patterns and shares
    their tables, so of the patterns that read the same planes in mirrored cells, only the first is kept.
    """
    planes, height, width = shape
    cells = height * width
    kept = []
    seen = set()
    for pattern in patterns:
        read = frozenset(plane for plane, _ in pattern.terms)
        images = [(read, frozenset(moved[cell] for _, cell in pattern.terms)) for moved in symmetries.tolist()]
        if images[0] not in seen:
            kept.append(pattern)
        seen.update(images)
    matrix = np.zeros((len(symmetries), len(kept), planes * cells + 1), np.int64)
    for index, pattern in enumerate(kept):
        matrix[:, index, -1] = pattern.size
        for (plane, cell), amount in pattern.terms.items():
            matrix[np.arange(len(symmetries)), index, plane * cells + symmetries[:, cell]] = amount
    return matrix

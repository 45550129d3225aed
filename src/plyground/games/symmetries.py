"""Board symmetries, as permutations of cells and of moves."""

from typing import NamedTuple

import numpy as np

from plyground.games.arrays import Ints


class Symmetries(NamedTuple):
    """Row `s` says where symmetry `s` sends each cell and each move. Row 0 is the identity.

    cells: (symmetries, height * width)
    moves: (symmetries, actions)
    """

    cells: Ints
    moves: Ints


def no_symmetries(cells: int, actions: int) -> Symmetries:
    return Symmetries(np.arange(cells)[None].copy(), np.arange(actions)[None].copy())


def mirror_symmetries(height: int, width: int) -> Symmetries:
    """Left and right swapped, for a game whose moves are columns."""
    board, columns = np.arange(height * width).reshape(height, width), np.arange(width)
    return Symmetries(np.stack([board.ravel(), board[:, ::-1].ravel()]), np.stack([columns, columns[::-1]]))


def square_symmetries(size: int, extra_moves: int = 0) -> Symmetries:
    """The eight turns and flips, for a game whose moves are cells. Extra moves, such as a pass, stay put."""
    board = np.arange(size * size).reshape(size, size)
    cells = np.stack([np.rot90(side, turns).ravel() for side in (board, board.T) for turns in range(4)])
    extras = np.tile(np.arange(extra_moves) + size * size, (len(cells), 1))
    return Symmetries(cells, np.hstack([cells, extras]))

"""The network's view of a position, turned to one agreed orientation.

All the mirror images of a position share that orientation and one key. The evaluation cache stores them
once, and training averages them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground.games.arrays import Floats, Ints
from plyground.games.bits import GOLDEN_RATIO, ZERO, scramble
from plyground.games.compiling import kernel
from plyground.games.game import Game
from plyground.games.line import Line
from plyground.games.rules import Rules, encode


class Viewer(NamedTuple):
    """A game's symmetry tables, with scratch space for one position.

    planes: (planes, height, width), as the game encodes them
    flat: (planes, cells), the same memory
    contents: (cells,), the hash of what each cell holds in all the planes
    keys: (symmetries,), the hash of the planes in each orientation
    """

    cells: Ints
    moves: Ints
    planes: Floats
    flat: Floats
    contents: NDArray[np.uint64]
    keys: NDArray[np.uint64]


def new_viewer(game: Game, encoding: str) -> Viewer:
    cells, moves = game.symmetries_for(encoding)
    planes = np.zeros(game.encoding(encoding).shape, np.float32)
    flat = planes.reshape(len(planes), -1)
    return Viewer(cells, moves, planes, flat, np.zeros(flat.shape[1], np.uint64), np.zeros(len(cells), np.uint64))


@kernel
def look_at(rules: Rules, viewer: Viewer, line: Line, ply: int) -> int:
    """Encode the position at `ply`, and return the symmetry that leads to the orientation of lowest key."""
    viewer.flat.fill(0)
    encode(rules, line.states[max(0, ply - rules.history) : ply + 1], viewer.planes)
    contents, lowest = viewer.contents, 0
    contents.fill(0)
    for plane in range(len(viewer.flat)):
        for cell in range(len(contents)):  # innermost, so that the CPU hashes several cells at once
            bits = np.float32(viewer.flat[plane, cell]).view(np.uint32)
            contents[cell] = scramble(contents[cell] + GOLDEN_RATIO + bits)
    for symmetry in range(len(viewer.keys)):
        key = ZERO
        for cell in range(len(contents)):
            key += scramble(contents[cell] + np.uint64(viewer.cells[symmetry, cell]))
        viewer.keys[symmetry] = key
        if key < viewer.keys[lowest]:
            lowest = symmetry
    return lowest


@kernel
def write_turned(viewer: Viewer, symmetry: int, turned: Floats) -> None:
    """Copy the planes last looked at into `turned` (planes, cells), in the orientation of `symmetry`."""
    for plane in range(len(turned)):
        for cell in range(turned.shape[1]):
            turned[plane, viewer.cells[symmetry, cell]] = viewer.flat[plane, cell]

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
from plyground.games.contract import Game
from plyground.games.line import Line
from plyground.games.rules import Rules, encode


class Viewer(NamedTuple):
    """A game's symmetry tables, with scratch space for one position.

    planes: (planes, height, width), as the game encodes them
    flat: (planes, cells), the same memory
    keys: (symmetries,), the hash of the planes in each orientation
    """

    cells: Ints
    moves: Ints
    planes: Floats
    flat: Floats
    keys: NDArray[np.uint64]


def new_viewer(game: Game, encoding: str) -> Viewer:
    cells, moves = game.symmetries_for(encoding)
    planes = np.zeros(game.encoding(encoding).shape, np.float32)
    return Viewer(cells, moves, planes, planes.reshape(len(planes), -1), np.zeros(len(cells), np.uint64))


@kernel
def look_at(rules: Rules, viewer: Viewer, line: Line, ply: int) -> int:
    """Encode the position at `ply`, and return the symmetry that leads to the orientation of lowest key."""
    viewer.flat.fill(0)
    encode(rules, line.states[max(0, ply - rules.history) : ply + 1], viewer.planes)
    viewer.keys.fill(0)
    for cell in range(viewer.flat.shape[1]):
        content = ZERO
        for plane in range(len(viewer.flat)):
            content = scramble(content + GOLDEN_RATIO + np.float32(viewer.flat[plane, cell]).view(np.uint32))
        for symmetry in range(len(viewer.keys)):
            viewer.keys[symmetry] += scramble(content + np.uint64(viewer.cells[symmetry, cell]))
    lowest = 0
    for symmetry in range(1, len(viewer.keys)):
        if viewer.keys[symmetry] < viewer.keys[lowest]:
            lowest = symmetry
    return lowest


@kernel
def write_turned(viewer: Viewer, symmetry: int, turned: Floats) -> None:
    """Copy the planes last looked at into `turned` (planes, cells), in the orientation of `symmetry`."""
    for plane in range(len(turned)):
        for cell in range(turned.shape[1]):
            turned[plane, viewer.cells[symmetry, cell]] = viewer.flat[plane, cell]

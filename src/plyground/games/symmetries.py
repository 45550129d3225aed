"""The symmetries of boards, and the encoding of a position in its canonical orientation.

Of a position's rotations and reflections, the canonical one is that whose planes have the lowest hash. All of them
share it, so the evaluation cache stores them once, and training averages their targets.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground.games.bits import GOLDEN_RATIO, ZERO, mix64
from plyground.games.compiling import Floats, Ints, kernel
from plyground.games.game import Game, Symmetries
from plyground.games.rules import Line, Rules, encode


def mirror_symmetries(height: int, width: int) -> Symmetries:
    """The identity and the reflection from left to right, for a game whose moves are columns."""
    board = np.arange(height * width).reshape(height, width)
    columns = np.arange(width)
    return Symmetries(np.stack([board.ravel(), board[:, ::-1].ravel()]), np.stack([columns, columns[::-1]]))


def square_symmetries(size: int, extra_moves: int = 0) -> Symmetries:
    """The eight rotations and reflections, for a game whose moves are cells. Extra moves, such as a pass, stay put."""
    board = np.arange(size * size).reshape(size, size)
    cells = np.stack([np.rot90(side, turns).ravel() for side in (board, board.T) for turns in range(4)])
    extras = np.tile(np.arange(extra_moves) + size * size, (len(cells), 1))
    return Symmetries(cells, np.hstack([cells, extras]))


class Encoder(NamedTuple):
    """A game's symmetry tables, with buffers for the position that was encoded last.

    cells, moves: as in `Symmetries`
    planes: (planes, height, width), as the game encodes them
    flat: (planes, cells), the same memory
    cell_hashes: (cells,), the hash of what each cell holds in all the planes
    keys: (symmetries,), the hash of the planes under each symmetry
    """

    cells: Ints
    moves: Ints
    planes: Floats
    flat: Floats
    cell_hashes: NDArray[np.uint64]
    keys: NDArray[np.uint64]


def new_encoder(game: Game, encoding: str) -> Encoder:
    cells, moves = game.symmetries_for(encoding)
    planes = np.zeros(game.encoding(encoding).shape, np.float32)
    flat = planes.reshape(len(planes), -1)
    cell_hashes = np.zeros(flat.shape[1], np.uint64)
    return Encoder(cells, moves, planes, flat, cell_hashes, np.zeros(len(cells), np.uint64))


@kernel
def fill_planes(rules: Rules, encoder: Encoder, line: Line, ply: int) -> None:
    """Fill the encoder's planes from the position at `ply`."""
    encoder.flat.fill(0)
    encode(rules, line.states[max(0, ply - rules.history) : ply + 1], encoder.planes)


@kernel
def encode_position(rules: Rules, encoder: Encoder, line: Line, ply: int) -> int:
    """Fill the encoder's planes and keys from the position at `ply`. Return the symmetry that makes it canonical."""
    fill_planes(rules, encoder, line, ply)
    hashes = encoder.cell_hashes
    hashes.fill(0)
    for plane in range(len(encoder.flat)):
        for cell in range(len(hashes)):  # innermost, so that the CPU hashes several cells at once
            bits = np.float32(encoder.flat[plane, cell]).view(np.uint32)
            hashes[cell] = mix64(hashes[cell] + GOLDEN_RATIO + bits)
    canonical = 0
    for symmetry in range(len(encoder.keys)):
        key = ZERO
        for cell in range(len(hashes)):
            key += mix64(hashes[cell] + np.uint64(encoder.cells[symmetry, cell]))
        encoder.keys[symmetry] = key
        if key < encoder.keys[canonical]:
            canonical = symmetry
    return canonical


@kernel
def write_transformed(encoder: Encoder, symmetry: int, out: Floats) -> None:
    """Copy the planes that were encoded last into `out` (planes, cells), transformed by `symmetry`."""
    for plane in range(len(out)):
        for cell in range(out.shape[1]):
            out[plane, encoder.cells[symmetry, cell]] = encoder.flat[plane, cell]

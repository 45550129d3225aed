"""An efficiently updatable network, in integers.

Its first layer sums one row of weights for each piece on the board. A move changes only a few pieces, so a
position's sums are its parent's, give or take a few rows. There is a sum for each side's view of the board.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground.games.arrays import Floats, State
from plyground.games.bits import ONE, lowest_bit
from plyground.games.compiling import kernel
from plyground.games.rules import Rules, bit_set
from plyground.games.scores import SCALE
from plyground.search.evaluator import DIVERGED
from plyground.system.errors import UserError

UNIT_BITS = 9
UNIT = 1 << UNIT_BITS
"""What 1.0 is in the sums."""
OUTPUT_UNIT = 2048
CELLS = 64


class Nnue(NamedTuple):
    """
    rows: (planes * cells, width)
    outputs: (2, width)
    sets, sums: (plies + 2, 2, planes) and (plies + 2, 2, width). Row `ply + 1` is for the position at `ply`.
    """

    rows: NDArray[np.int16]
    biases: NDArray[np.int16]
    outputs: NDArray[np.int32]
    output_bias: int
    sets: NDArray[np.uint64]
    sums: NDArray[np.int16]


def check_weights(weights: Mapping[str, Floats], planes: int) -> None:
    """Raise a UserError unless the tensors are finite and fit an input of so many planes."""
    width = len(weights.get("trunk.bias", ()))
    shapes = {
        "trunk.by_cell": (planes // 2, CELLS, width),
        "trunk.by_plane": (planes // 2, 1, width),
        "value_head.weight": (1, 2 * width),
        "value_head.bias": (1,),
    }
    for name, shape in shapes.items():
        if name not in weights or weights[name].shape != shape:
            raise UserError(f"The model's tensor '{name}' should have the shape {shape} to be an NNUE for this game.")
    if not all(np.isfinite(tensor).all() for tensor in weights.values()):
        raise UserError(f"The model's weights hold NaN or infinity. {DIVERGED}")


def quantised(weights: Mapping[str, Floats], plies: int) -> Nnue:
    """From the tensors of `networks.nnue`."""
    rows = weights["trunk.by_cell"] + weights["trunk.by_plane"]
    planes, _, width = rows.shape
    return Nnue(
        np.round(UNIT * rows.reshape(-1, width)).astype(np.int16),
        np.round(UNIT * weights["trunk.bias"]).astype(np.int16),
        np.round(OUTPUT_UNIT * weights["value_head.weight"].reshape(2, width)).astype(np.int32),
        round(UNIT * OUTPUT_UNIT * weights["value_head.bias"].item()),
        np.zeros((plies + 2, 2, planes), np.uint64),
        np.zeros((plies + 2, 2, width), np.int16),
    )


def no_nnue() -> Nnue:
    shapes = {"trunk.by_cell": (0, CELLS, 1), "trunk.by_plane": 1, "trunk.bias": 1, "value_head.weight": 2}
    return quantised(
        {name: np.zeros(shape, np.float32) for name, shape in (shapes | {"value_head.bias": 1}).items()}, 0
    )


def start_at(nnue: Nnue, ply: int) -> None:
    """Give the root an empty board for a parent."""
    nnue.sets[ply], nnue.sums[ply] = 0, nnue.biases


@kernel
def update(rules: Rules, nnue: Nnue, state: State, ply: int) -> None:
    """The mover's view follows from the view that the same side had a ply ago, as the opponent."""
    for view in range(2):
        sums, before = nnue.sums[ply + 1, view], nnue.sums[ply, 1 - view]
        for unit in range(len(sums)):
            sums[unit] = before[unit]
        for plane in range(nnue.sets.shape[2]):
            now = bit_set(rules, state, view, plane)
            changed = now ^ nnue.sets[ply, 1 - view, plane]
            nnue.sets[ply + 1, view, plane] = now
            while changed:
                cell = lowest_bit(changed)
                row, sign = nnue.rows[CELLS * plane + cell], np.int16(1 if now >> np.uint64(cell) & ONE else -1)
                for unit in range(len(sums)):
                    sums[unit] += sign * row[unit]
                changed &= changed - ONE


@kernel
def centipawns(nnue: Nnue, ply: int) -> float:
    """Each sum is clipped to between 0 and 1, squared, and weighed."""
    total = np.int32(nnue.output_bias)
    for view in range(2):
        sums, outputs = nnue.sums[ply + 1, view], nnue.outputs[view]
        for unit in range(len(sums)):
            clipped = np.int32(min(max(sums[unit], np.int16(0)), np.int16(UNIT)))
            total = np.int32(total + (np.int32(clipped * clipped + UNIT // 2) >> UNIT_BITS) * outputs[unit])
    return float(total * (SCALE / (UNIT * OUTPUT_UNIT)))

"""Playing records through again, to get what a network sees before each move."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground.games.arrays import Ints
from plyground.games.canonical import Viewer, look_at, new_viewer
from plyground.games.compiling import entry_point, kernel
from plyground.games.game import Game
from plyground.games.line import Line, empty_line, moves_at, outcome_at, push
from plyground.games.rules import Rules
from plyground.records.plies import Plies, misfit
from plyground.records.record import ENDED_BY_RULES


class Replay(NamedTuple):
    """A row for every ply, in its canonical orientation.

    planes: (plies, planes, cells), in half precision to halve the memory
    keys: equal for equal planes
    symmetries: the one that turned each ply
    owners: (plies, cells), whose each cell was in the end, for the ply's mover. NaN if the game was not played out,
        and no columns if its rules give cells no owner.
    legal: (plies, actions / 8), a bit for each legal move
    """

    planes: NDArray[np.float16]
    keys: NDArray[np.uint64]
    symmetries: Ints
    owners: NDArray[np.float16]
    legal: NDArray[np.uint8]


def replay(game: Game, encoding: str, plies: Plies) -> Replay:
    viewer, count = new_viewer(game, encoding), len(plies.moves)
    planes, keys = np.empty((count, *viewer.flat.shape), np.float16), np.empty(count, np.uint64)
    symmetries, legal = np.empty(count, np.int64), np.zeros((count, (game.actions + 7) // 8), np.uint8)
    ends, written = np.empty_like(plies.starts.states), (planes.view(np.uint16), keys, symmetries, legal)
    if not _encode_games(
        game.rules_for(encoding), viewer, empty_line(game), plies.starts, plies.edges, plies.moves, ends, written
    ):
        raise misfit(game)
    return Replay(planes, keys, symmetries, _owners(game, plies, ends, viewer.cells, symmetries), legal)


def _owners(game: Game, plies: Plies, ends: Ints, turned_cells: Ints, symmetries: Ints) -> NDArray[np.float16]:
    if game.ownership is None:
        return np.empty((len(symmetries), 0), np.float16)
    owners = np.full((len(ends), 2, *turned_cells.shape), np.nan, np.float16)  # for each side, under each symmetry
    if len(played_out := np.flatnonzero(plies.endings == ENDED_BY_RULES)):
        turned = np.array([game.ownership(end) for end in ends[played_out]])[:, turned_cells.argsort()]
        owners[played_out] = np.stack([turned, -turned], axis=1)
    games = np.repeat(np.arange(len(ends)), np.diff(plies.edges))
    plies_left = plies.edges[games + 1] - np.arange(len(games))
    return owners[games, plies_left % 2, symmetries]


@entry_point
def _encode_games(
    rules: Rules, viewer: Viewer, line: Line, starts: Line, edges: Ints, moves: Ints, ends: Ints, written: Any
) -> bool:
    """Encode the position before each move, and keep each game's last. Return whether all the moves were legal."""
    planes, keys, symmetries, legal = written
    scratch = np.empty(viewer.moves.shape[1], np.int64)
    for game in range(len(ends)):
        line.states[0], line.keys[0] = starts.states[game], starts.keys[game]
        for ply, row in enumerate(range(edges[game], edges[game + 1])):
            if outcome_at(rules, line, ply)[0]:
                return False
            options = scratch[: moves_at(rules, line, ply, scratch)]
            if moves[row] not in options:
                return False
            symmetries[row] = symmetry = look_at(rules, viewer, line, ply)
            keys[row] = viewer.keys[symmetry]
            for plane in range(len(viewer.flat)):
                for cell in range(viewer.flat.shape[1]):
                    planes[row, plane, viewer.cells[symmetry, cell]] = half_bits(viewer.flat[plane, cell])
            for option in options:
                turned = viewer.moves[symmetry, option]
                legal[row, turned // 8] |= 1 << turned % 8
            push(rules, line, ply, moves[row])
        ends[game] = line.states[edges[game + 1] - edges[game]]
    return True


@kernel
def half_bits(number: float) -> int:
    """The bits of the nearest float16, a type that Numba lacks. What is smaller than 2 ** -14 becomes 0."""
    bits = int(np.float32(number).view(np.uint32))
    sign, size = bits >> 31 << 15, (bits & 0x7FFFFFFF) - ((127 - 15) << 23)  # the exponents' biases differ
    rounded = (size + 0xFFF + (size >> 13 & 1)) >> 13  # 13 bits fall off, and a tie goes to the even side
    return sign | (min(rounded, 0x7C00) if rounded >= 0x400 else 0)

"""Playing records through again, to get what a network sees before each move."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground.errors import UserError
from plyground.games.arrays import Floats, Ints
from plyground.games.canonical import Viewer, look_at, new_viewer, write_turned
from plyground.games.compiling import entry_point
from plyground.games.contract import Game
from plyground.games.line import Line, empty_line, moves_at, outcome_at, push
from plyground.games.position import start_position
from plyground.games.rules import Rules
from plyground.records.record import ENDED_BY_RULES, GameRecord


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


def replay(game: Game, encoding: str, records: Sequence[GameRecord]) -> Replay:
    viewer, line, rules = new_viewer(game, encoding), empty_line(game), game.rules_for(encoding)
    plies = sum(len(record.moves) for record in records)
    planes = np.empty((plies, *viewer.flat.shape), np.float16)
    keys, symmetries = np.empty(plies, np.uint64), np.empty(plies, np.int64)
    owners = np.full((plies, viewer.flat.shape[1] if game.ownership else 0), np.nan, np.float16)
    legal = np.zeros((plies, (game.actions + 7) // 8), np.uint8)
    one_game = np.empty((game.max_plies, *viewer.flat.shape), np.float32)  # Numba has no half precision
    scratch, row = np.empty(game.max_moves, np.int64), 0
    for record in records:
        start_position(game, record.start).copy_into(line)
        length, moves = len(record.moves), np.array(record.moves, np.int64)
        rows = slice(row, row + length)
        if not record.is_whole(game.actions) or not _encode_game(
            rules, viewer, line, moves, scratch, one_game, keys[rows], symmetries[rows], legal[rows]
        ):
            raise UserError(f"A recorded game does not fit the rules of {game.name}. Was either of them edited?")
        planes[rows] = one_game[:length]
        if game.ownership and record.ending == ENDED_BY_RULES:
            by_mover = np.outer((-1) ** np.arange(length, 0, -1), game.ownership(line.states[length]))
            np.put_along_axis(owners[rows], viewer.cells[symmetries[rows]], by_mover, axis=1)
        row = rows.stop
    return Replay(planes, keys, symmetries, owners, legal)


@entry_point
def _encode_game(
    rules: Rules,
    viewer: Viewer,
    line: Line,
    moves: Ints,
    scratch: Ints,
    planes: Floats,
    keys: NDArray[np.uint64],
    symmetries: Ints,
    legal: NDArray[np.uint8],
) -> bool:
    """Encode the position before each move. Return whether all the moves were legal."""
    for ply in range(len(moves)):
        if outcome_at(rules, line, ply)[0]:
            return False
        options = scratch[: moves_at(rules, line, ply, scratch)]
        if moves[ply] not in options:
            return False
        symmetries[ply] = look_at(rules, viewer, line, ply)
        keys[ply] = viewer.keys[symmetries[ply]]
        write_turned(viewer, symmetries[ply], planes[ply])
        for option in options:
            turned = viewer.moves[symmetries[ply], option]
            legal[ply, turned // 8] |= 1 << turned % 8
        push(rules, line, ply, moves[ply])
    return True

"""What an NNUE learns from: only values, only in quiet positions, and packed as bits so that millions fit in memory.

Alpha-beta plays out checks and captures before it believes an evaluation, so those positions would only be noise.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from plyground.errors import UserError
from plyground.games.arrays import Ints
from plyground.games.compiling import entry_point
from plyground.games.contract import Game
from plyground.games.line import Line, empty_line, moves_at, push
from plyground.games.position import start_position
from plyground.games.rules import Rules, bit_set, gain, in_check
from plyground.records.examples import value_targets
from plyground.records.record import GameRecord

Quiet = NDArray[np.void]
"""A row for each position, with the fields `sets` (2, planes / 2) and `value`."""


def quiet_positions(game: Game, encoding: str, records: Sequence[GameRecord], search_share: float) -> Quiet:
    rules, line, scratch = game.rules_for(encoding), empty_line(game), np.empty(game.max_moves, np.int64)
    values = np.array([z for record in records for z in value_targets(record, search_share)], np.float32)
    sets, row = np.empty((len(values), 2, game.encoding(encoding).shape[0] // 2), np.uint64), 0
    kept = np.array([weight > 0 for record in records for weight in record.weights], np.bool_) & ~np.isnan(values)
    for record in records:
        start_position(game, record.start).copy_into(line)
        rows = slice(row, row + len(record.moves))
        best = [
            options[0] if options else move for move, options in zip(record.moves, record.policy_moves, strict=False)
        ]
        fits = len(best) == len(record.values) == len(record.weights) == len(record.moves) <= game.max_plies
        if not fits or not _encode(
            rules, line, np.array([record.moves, best], np.int64), scratch, sets[rows], kept[rows]
        ):
            raise UserError(f"A recorded game does not fit the rules of {game.name}. Was either of them edited?")
        row = rows.stop
    positions = np.empty(kept.sum(), [("sets", "<u8", sets.shape[1:]), ("value", np.float32)])
    positions["sets"], positions["value"] = sets[kept], values[kept]
    return positions


@entry_point
def _encode(
    rules: Rules, line: Line, moves: Ints, scratch: Ints, sets: NDArray[np.uint64], kept: NDArray[np.bool_]
) -> bool:
    """moves: (2, plies), those played and the best ones. Return whether all were legal."""
    for ply in range(moves.shape[1]):
        state, legal = line.states[ply], scratch[: moves_at(rules, line, ply, scratch)]
        if moves[0, ply] not in legal or moves[1, ply] not in legal:
            return False
        kept[ply] &= not in_check(rules, state) and gain(rules, state, moves[1, ply]) == 0
        for view in range(2):
            for plane in range(sets.shape[2]):
                sets[ply, view, plane] = bit_set(rules, state, view, plane)
        push(rules, line, ply, moves[0, ply])
    return True

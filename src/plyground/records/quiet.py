"""What an NNUE learns from: only values, only in quiet positions, and packed as bits so that millions fit in memory.

Alpha-beta plays out checks and captures before it believes an evaluation, so those positions would only be noise.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from plyground.games.arrays import Ints
from plyground.games.compiling import entry_point
from plyground.games.game import Game
from plyground.games.line import Line, empty_line, moves_at, push
from plyground.games.rules import Rules, bit_set, gain, in_check
from plyground.records.plies import misfit, plies_of, value_targets
from plyground.records.record import GameRecord

UNKNOWN = -1
"""The best move of a position that has only a value. Such a position is quiet unless it is a check."""
Quiet = NDArray[np.void]
"""A row for each position, with the fields `sets` (2, planes / 2) and `value`."""


def quiet_positions(game: Game, encoding: str, records: Sequence[GameRecord], search_share: float) -> Quiet:
    plies = plies_of(game, records)
    values, best = value_targets(plies, search_share), np.full_like(plies.moves, UNKNOWN)
    labelled = np.flatnonzero(np.diff(plies.policy_edges))
    best[labelled] = plies.policy_moves[plies.policy_edges[labelled]]
    sets = np.empty((len(values), 2, game.encoding(encoding).shape[0] // 2), np.uint64)
    kept, moves = (plies.weights > 0) & ~np.isnan(values), np.array([plies.moves, best])
    rules, line, scratch = game.rules_for(encoding), empty_line(game), np.empty(game.max_moves, np.int64)
    for state, key, (start, end) in zip(*plies.starts, pairwise(plies.edges), strict=True):
        line.states[0], line.keys[0], rows = state, key, slice(start, end)
        if end - start > game.max_plies or not _encode(
            rules, line, moves[:, rows].copy(), scratch, sets[rows], kept[rows]
        ):
            raise misfit(game)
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
        best = moves[1, ply]
        if moves[0, ply] not in legal or (best != UNKNOWN and best not in legal):
            return False
        kept[ply] &= not in_check(rules, state) and (best == UNKNOWN or gain(rules, state, best) == 0)
        for view in range(2):
            for plane in range(sets.shape[2]):
                sets[ply, view, plane] = bit_set(rules, state, view, plane)
        push(rules, line, ply, moves[0, ply])
    return True

"""Replaying records into what a network learns from: planes, a policy target and a value target."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from plyground.errors import UserError
from plyground.games.arrays import Floats, Ints
from plyground.games.canonical import Viewer, look_at, new_viewer, write_turned
from plyground.games.compiling import entry_point
from plyground.games.contract import Game
from plyground.games.line import Line, empty_line, moves_at, outcome_at, push
from plyground.games.position import start_position
from plyground.games.rules import Rules
from plyground.records.record import GameRecord


@dataclass(frozen=True)
class Examples:
    """Positions in their canonical orientation, one a row.

    planes: (positions, planes, cells), in half precision to halve the replay window's memory
    policies: (positions, actions), sparse, each row summing to 1
    keys: equal for equal planes
    """

    planes: NDArray[np.float16]
    policies: Any
    values: Floats
    weights: Floats
    keys: NDArray[np.uint64]

    def __len__(self) -> int:
        return len(self.keys)

    def take(self, rows: NDArray[Any]) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(
            planes=np.concatenate([part.planes for part in parts]),
            policies=sparse.vstack([part.policies for part in parts], format="csr"),
            values=np.concatenate([part.values for part in parts]),
            weights=np.concatenate([part.weights for part in parts]),
            keys=np.concatenate([part.keys for part in parts]),
        )

    def merged(self) -> Self:
        """One row for each distinct position, with its targets averaged and a weight of log2(times seen) + 1.

        Averaging takes the noise out of the openings' targets, and the logarithm stops them crowding out the rest.
        """
        keys, first, group = np.unique(self.keys, return_index=True, return_inverse=True)
        seen = np.bincount(group, self.weights)
        shares = (self.weights / seen[group]).astype(np.float32)
        average = sparse.csr_array((shares, (group, np.arange(len(self)))), shape=(len(keys), len(self)))
        weights = np.where(seen > 1, np.log2(seen) + 1, seen).astype(np.float32)
        return type(self)(self.planes[first], average @ self.policies, average @ self.values, weights, keys)


def value_targets(record: GameRecord, search_share: float) -> list[float]:
    """z at each ply, for its mover: z = share * search value + (1 - share) * the next ply's z, negated.

    With a share of 0 this is the outcome. More lets a position be judged by the searches that followed it,
    rather than by a blunder many moves later.
    """
    target = np.nan if record.result is None else record.result * (-1) ** len(record.moves)
    targets = []
    for value in reversed(record.values):
        target = -target
        if value is not None:
            target = value if np.isnan(target) else search_share * value + (1 - search_share) * target
        targets.append(target)
    return targets[::-1]


def examples_from(game: Game, encoding: str, records: Sequence[GameRecord], search_share: float) -> Examples:
    """Every ply of the records that has a weight and a known value."""
    viewer, line, rules = new_viewer(game, encoding), empty_line(game), game.rules_for(encoding)
    plies = sum(len(record.moves) for record in records)
    planes = np.empty((plies, *viewer.flat.shape), np.float32)
    keys, symmetries = np.empty(plies, np.uint64), np.empty(plies, np.int64)
    scratch, row = np.empty(game.max_moves, np.int64), 0
    for record in records:
        start_position(game, record.start).copy_into(line)
        rows = slice(row, row + len(record.moves))
        moves = np.array(record.moves, np.int64)
        if not record.is_whole(game.actions) or not _replay(
            rules, viewer, line, moves, scratch, planes[rows], keys[rows], symmetries[rows]
        ):
            raise UserError(f"A recorded game does not fit the rules of {game.name}. Was either of them edited?")
        row = rows.stop
    values = np.array([z for record in records for z in value_targets(record, search_share)], np.float32)
    weights = np.array([weight for record in records for weight in record.weights], np.float32)
    policies = _policy_targets(records, viewer.moves, symmetries)
    everything = Examples(planes.astype(np.float16), policies, values, weights, keys)
    return everything.take(np.flatnonzero((weights > 0) & ~np.isnan(values)))


def _policy_targets(records: Sequence[GameRecord], turned_moves: Ints, symmetries: Ints) -> Any:
    """pi: each ply's visit counts divided by their sum, turned as its planes were."""
    moves = [ply for record in records for ply in record.policy_moves]
    visits = np.fromiter((count for record in records for ply in record.policy_visits for count in ply), np.float32)
    rows = np.repeat(np.arange(len(moves)), [len(ply) for ply in moves])
    columns = turned_moves[symmetries[rows], np.fromiter(chain.from_iterable(moves), np.int64)]
    shares = (visits / np.bincount(rows, visits)[rows]).astype(np.float32)
    return sparse.csr_array((shares, (rows, columns)), shape=(len(moves), turned_moves.shape[1]))


@entry_point
def _replay(
    rules: Rules,
    viewer: Viewer,
    line: Line,
    moves: Ints,
    scratch: Ints,
    planes: Floats,
    keys: NDArray[np.uint64],
    symmetries: Ints,
) -> bool:
    """Encode the position before each move. Return whether all the moves were legal."""
    for ply in range(len(moves)):
        if outcome_at(rules, line, ply)[0] or moves[ply] not in scratch[: moves_at(rules, line, ply, scratch)]:
            return False
        symmetries[ply] = look_at(rules, viewer, line, ply)
        keys[ply] = viewer.keys[symmetries[ply]]
        write_turned(viewer, symmetries[ply], planes[ply])
        push(rules, line, ply, moves[ply])
    return True

"""What a network learns from: planes, and the targets for its policy, value and ownership."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from math import isnan
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from plyground.games.arrays import Floats, Ints
from plyground.games.contract import Game
from plyground.records.record import UNEARNED_ENDINGS, GameRecord
from plyground.records.replay import replay


@dataclass(frozen=True)
class Examples:
    """Positions in their canonical orientation, one a row.

    planes, owners, keys: as in `Replay`
    policies: (positions, actions), sparse, each row summing to 1
    values: NaN where the result is unknown
    legal: as in `Replay`, or no columns if the policy is to learn which moves are legal
    """

    planes: NDArray[np.float16]
    policies: Any
    values: Floats
    owners: NDArray[np.float16]
    weights: Floats
    keys: NDArray[np.uint64]
    legal: NDArray[np.uint8]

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
            owners=np.concatenate([part.owners for part in parts]),
            weights=np.concatenate([part.weights for part in parts]),
            keys=np.concatenate([part.keys for part in parts]),
            legal=np.concatenate([part.legal for part in parts]),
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
        owners = (average @ self.owners.astype(np.float32)).astype(np.float16)
        policies, values = average @ self.policies, average @ self.values
        return type(self)(self.planes[first], policies, values, owners, weights, keys, self.legal[first])


def value_targets(record: GameRecord, search_share: float) -> list[float]:
    """z at each ply, for its mover: z = share * search value + (1 - share) * the next ply's z, negated.

    With a share of 0 this is the outcome. More lets a position be judged by the searches that followed it,
    rather than by a blunder many moves later.
    """
    result = None if record.ending in UNEARNED_ENDINGS else record.result
    target = np.nan if result is None else result * (-1) ** len(record.moves)
    targets = []
    for value in reversed(record.values):
        target = -target
        if value is not None:
            target = value if isnan(target) else search_share * value + (1 - search_share) * target
        targets.append(target)
    return targets[::-1]


def examples_from(
    game: Game, encoding: str, records: Sequence[GameRecord], search_share: float, legal_only: bool = False
) -> Examples:
    """Every ply of the records that has a weight."""
    planes, keys, symmetries, owners, legal = replay(game, encoding, records)
    values = np.array([z for record in records for z in value_targets(record, search_share)], np.float32)
    weights = np.array([weight for record in records for weight in record.weights], np.float32)
    policies = _policy_targets(records, game.symmetries_for(encoding).moves, symmetries)
    examples = Examples(planes, policies, values, owners, weights, keys, legal if legal_only else legal[:, :0])
    return examples.take(np.flatnonzero(weights > 0))


def _policy_targets(records: Sequence[GameRecord], turned_moves: Ints, symmetries: Ints) -> Any:
    """pi: each ply's visit counts divided by their sum, turned as its planes were."""
    moves = [ply for record in records for ply in record.policy_moves]
    visits = np.fromiter((count for record in records for ply in record.policy_visits for count in ply), np.float32)
    rows = np.repeat(np.arange(len(moves)), [len(ply) for ply in moves])
    columns = turned_moves[symmetries[rows], np.fromiter(chain.from_iterable(moves), np.int64)]
    shares = (visits / np.bincount(rows, visits)[rows]).astype(np.float32)
    return sparse.csr_array((shares, (rows, columns)), shape=(len(moves), turned_moves.shape[1]))

"""What a network learns from: planes, and the targets for its policy, value and ownership."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from plyground.games.arrays import Floats, Ints
from plyground.games.game import Game
from plyground.records.plies import Plies, plies_of, value_targets
from plyground.records.record import GameRecord
from plyground.records.replay import replay


@dataclass(frozen=True)
class Examples:
    """Positions in their canonical orientation, one a row.

    planes, owners, keys: as in `Replay`
    policies: (positions, actions), sparse, each row summing to 1, or to 0 if the position teaches no move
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


def examples_from(
    game: Game, encoding: str, records: Sequence[GameRecord] | pa.Table, search_share: float, legal_only: bool = False
) -> Examples:
    """Every ply that has a weight, of records or of rows of a shard."""
    plies = plies_of(game, records)
    planes, keys, symmetries, owners, legal = replay(game, encoding, plies)
    policies = _policy_targets(plies, game.symmetries_for(encoding).moves, symmetries)
    values = value_targets(plies, search_share)
    examples = Examples(planes, policies, values, owners, plies.weights, keys, legal if legal_only else legal[:, :0])
    return examples.take(np.flatnonzero(plies.weights > 0))


def _policy_targets(plies: Plies, turned_moves: Ints, symmetries: Ints) -> Any:
    """pi: each ply's visit counts divided by their sum, turned as its planes were."""
    rows = np.repeat(np.arange(len(symmetries)), np.diff(plies.policy_edges))
    columns = turned_moves[symmetries[rows], plies.policy_moves]
    shares = (plies.policy_visits / np.bincount(rows, plies.policy_visits)[rows]).astype(np.float32)
    return sparse.csr_array((shares, (rows, columns)), shape=(len(symmetries), turned_moves.shape[1]))

"""The evaluation cache: what one network said about the positions it has seen."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground.games.arrays import Floats
from plyground.games.compiling import kernel


class Cache(NamedTuple):
    """Each key has one row, where a newcomer replaces the old entry. Keys hash the whole network input.

    logits: (rows, actions), in the canonical orientation
    """

    keys: NDArray[np.uint64]
    logits: Floats
    values: Floats


def new_cache(actions: int, megabytes: int) -> Cache:
    rows = megabytes * 2**20 // (8 + 4 * actions + 4)
    return Cache(np.zeros(rows, np.uint64), np.zeros((rows, actions), np.float32), np.zeros(rows, np.float32))


@kernel
def find(cache: Cache, key: np.uint64) -> int:
    """The key's row, or -1."""
    if len(cache.keys) == 0:
        return -1
    row = np.int64(key % np.uint64(len(cache.keys)))
    return int(row) if cache.keys[row] == key else -1


@kernel
def store(cache: Cache, key: np.uint64, logits: Floats, value: float) -> None:
    if len(cache.keys) == 0:
        return
    row = key % np.uint64(len(cache.keys))
    cache.keys[row], cache.values[row] = key, value
    for action in range(len(logits)):
        cache.logits[row, action] = logits[action]

"""The evaluation cache: one network's answers for the positions that it has seen. MCTS and alpha-beta both use it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground.games.compiling import Floats, Record, kernel
from plyground.games.rules import Line, Rules
from plyground.games.symmetries import Encoder, encode_position, write_transformed

MISS = -1
REQUEST = np.dtype([("tree", np.int64), ("symmetry", np.int64), ("key", np.uint64)])
"""A position to evaluate: the tree that waits for it, the symmetry to its canonical orientation, and its key."""


class Cache(NamedTuple):
    """A hash table in which each key has one possible row, and a new entry replaces the old one."""

    keys: NDArray[np.uint64]  # hashes of the whole network input
    logits: Floats  # (rows, actions), in the canonical orientation
    values: Floats


def new_cache(actions: int, megabytes: int) -> Cache:
    rows = megabytes * 2**20 // (8 + 4 * actions + 4)
    return Cache(np.zeros(rows, np.uint64), np.zeros((rows, actions), np.float32), np.zeros(rows, np.float32))


@kernel
def look_up(rules: Rules, cache: Cache, encoder: Encoder, line: Line, ply: int, request: Record, planes: Floats) -> int:
    """Describe the position at `ply` in `request`, and return its row in the cache, or MISS.

    After a miss, `planes` (planes, cells) holds the network's input. A position's mirror images all share one row.
    """
    request.symmetry = encode_position(rules, encoder, line, ply)
    request.key = encoder.keys[request.symmetry]
    row = find(cache, request.key)
    if row == MISS:
        write_transformed(encoder, request.symmetry, planes)
    return row


@kernel
def find(cache: Cache, key: np.uint64) -> int:
    """The key's row, or MISS."""
    if len(cache.keys) == 0:
        return MISS
    row = np.int64(key % np.uint64(len(cache.keys)))
    return int(row) if cache.keys[row] == key else MISS


@kernel
def store(cache: Cache, key: np.uint64, logits: Floats, value: float) -> None:
    if len(cache.keys) == 0:
        return
    row = key % np.uint64(len(cache.keys))
    cache.keys[row] = key
    cache.values[row] = value
    for action in range(len(logits)):
        cache.logits[row, action] = logits[action]

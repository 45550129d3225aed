"""The transposition table: what earlier searches found out about a position, however it was reached."""

import numpy as np

from plyground.games.arrays import Record, Records
from plyground.games.bits import GOLDEN_RATIO, scramble
from plyground.games.compiling import kernel
from plyground.games.line import Line
from plyground.search.alphabeta.stack import DECIDED, NO_MOVE

AT_MOST, AT_LEAST, EXACT = 1, 2, 3
DEPTH_WORTH_KEEPING = 4

ENTRY = np.dtype(
    [
        ("key", np.uint64),
        ("score", np.float32),
        ("static", np.float32),
        ("move", np.int16),
        ("depth", np.int16),
        ("bound", np.int8),
        ("root", np.int16),  # the ply that the search began at, which tells its entries from older ones
    ],
    align=True,
)


def new_table(megabytes: float) -> Records:
    """Its length is a power of two."""
    return np.zeros(1 << int(np.log2(megabytes * 2**20 / ENTRY.itemsize)), ENTRY)


@kernel
def key_at(line: Line, ply: int, has_tactics: bool) -> np.uint64:
    """With tactics the repetition key says it all. Other games' keys may leave things out, so their state is hashed."""
    if has_tactics:
        return np.uint64(line.keys[ply])
    key = GOLDEN_RATIO
    for word in line.states[ply]:
        key = scramble(key + np.uint64(word))
    return key


@kernel
def slot_of(table: Records, key: np.uint64) -> int:
    return int(np.int64(key & np.uint64(len(table) - 1)))


@kernel
def remember(entry: Record, frame: Record, ply: int, root: int) -> None:
    """A newcomer replaces the old entry, unless that is much deeper and from this very search."""
    if entry.root == root and entry.depth >= frame.depth + DEPTH_WORTH_KEEPING:
        return
    entry.key, entry.static, entry.depth, entry.root = frame.key, frame.static, max(0, frame.depth), root
    entry.move = frame.remembered if frame.best_move == NO_MOVE else frame.best_move
    entry.bound = AT_LEAST if frame.best >= frame.beta else AT_MOST if frame.best_move == NO_MOVE else EXACT
    entry.score = _moved(frame.best, ply)


@kernel
def score_in(entry: Record, ply: int) -> float:
    return _moved(np.float64(entry.score), -ply)


@kernel
def settles(entry: Record, frame: Record, score: float) -> bool:
    """Whether the entry answers the frame's question."""
    if entry.depth < frame.depth:
        return False
    return bool(entry.bound & AT_LEAST and score >= frame.beta) or bool(entry.bound & AT_MOST and score <= frame.alpha)


@kernel
def _moved(score: float, plies: int) -> float:
    """The table counts a win's plies from its own position, since that may come up at any ply."""
    return score + plies if score > DECIDED else score - plies if score < -DECIDED else score

"""Who scores a position without searching it: the game's own evaluation, an NNUE, or a network outside the search."""

from typing import NamedTuple

from plyground.games.arrays import Floats, Records
from plyground.games.canonical import Viewer, look_at, write_turned
from plyground.games.compiling import kernel
from plyground.games.line import Line
from plyground.games.rules import Rules, evaluate, is_mop_up
from plyground.games.scores import centipawns_of
from plyground.search.alphabeta.nnue import Nnue, centipawns
from plyground.search.cache import Cache, find

BY_HAND, BY_NNUE, BY_NETWORK = range(3)
MOST_LEARNT = 2200.0
"""Centipawns. Past this a learnt value is only noise."""


class Judge(NamedTuple):
    """Compiled code cannot call a network. It leaves `planes` and the `request` for Python, which fills the cache."""

    kind: int
    has_policy: bool
    nnue: Nnue
    viewer: Viewer
    cache: Cache
    requests: Records
    planes: Floats


@kernel
def consult(rules: Rules, judge: Judge, line: Line, ply: int) -> int:
    """The position's row in the cache, or -1 if the network has to be asked first."""
    request = judge.requests[0]
    request.symmetry = look_at(rules, judge.viewer, line, ply)
    request.key = judge.viewer.keys[request.symmetry]
    row = find(judge.cache, request.key)
    if row < 0:
        write_turned(judge.viewer, request.symmetry, judge.planes)
    return row


@kernel
def static_score(rules: Rules, judge: Judge, line: Line, ply: int, row: int) -> float:
    if judge.kind == BY_HAND or is_mop_up(rules, line.states[ply]):
        return centipawns_of(evaluate(rules, line.states[ply]))
    learnt = centipawns(judge.nnue, ply) if judge.kind == BY_NNUE else centipawns_of(judge.cache.values[row])
    return max(-MOST_LEARNT, min(MOST_LEARNT, learnt))

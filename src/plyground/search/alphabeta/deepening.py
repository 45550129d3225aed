"""What alpha-beta is used for: choosing a move by iterative deepening, and solving endgames exactly."""

import time
from collections.abc import Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from plyground.games.position import Position
from plyground.games.scores import value_of
from plyground.search.alphabeta.searcher import AlphaBeta
from plyground.search.alphabeta.stack import DECIDED, WON
from plyground.search.budget import Overseer, Progress

DRAW_WINDOW = (-0.5, 0.5)  # enough to tell a win, a draw and a loss apart


class BestMove(NamedTuple):
    move: int
    value: float
    details: dict[str, float]
    """`depth` is that of the deepest search completed, and `leaf_depth` how far its lines went on average."""


def best_move(
    search: AlphaBeta,
    position: Position,
    moves: Sequence[int],
    max_depth: int,
    seconds: float | None = None,
    overseer: Overseer | None = None,
) -> BestMove:
    """Search one ply deeper each time, the last best move first. Of equal moves, the earliest in `moves` is chosen."""
    deadline, order, at_first = time.perf_counter() + (seconds or inf), list(moves), search.counts()
    completed, score, leaf_depth = 0, 0.0, 0.0

    def give_up(nodes: int) -> bool:
        is_late = time.perf_counter() > deadline or bool(overseer and overseer.interrupts(nodes - at_first["nodes"]))
        return is_late and (completed > 0 or search.best_so_far() is not None)

    while completed < max_depth:
        before = search.counts()
        is_whole = search.score(position, completed + 1, give_up=give_up, moves=order) is not None
        if found := search.best_so_far():  # one that beat the last best move counts even if time ran out
            move, score = found
            order.insert(0, order.pop(order.index(move)))
        if not is_whole:
            break
        completed, now = completed + 1, search.counts()
        leaf_depth = (now["leaf_plies"] - before["leaf_plies"]) / max(1, now["leaves"] - before["leaves"])
        plies_to_end = round(WON - abs(score)) - len(position.moves) if abs(score) > DECIDED else None
        if overseer:
            variation = search.variation(position, order[0], completed)
            overseer.note(Progress(completed, now["nodes"] - at_first["nodes"], _value(score), plies_to_end, variation))
        if search.search.is_selective:
            is_certain = plies_to_end is not None and (plies_to_end == 1 or completed >= 2 * plies_to_end)
        else:
            is_certain = plies_to_end is not None or now["guesses"] == before["guesses"]
        if is_certain or give_up(now["nodes"]):
            break
    spent = {name: count - at_first[name] for name, count in search.counts().items()}
    shares = {f"{name}_share": spent[name] / max(1, spent["considered"]) for name in ("reduced", "pruned")}
    details = {"depth": completed, "nodes": spent["nodes"], "leaf_depth": leaf_depth, **shares}
    return BestMove(
        order[0], _value(score), details | ({"evaluations": spent["evaluations"]} if search.network else {})
    )


def _value(score: float) -> float:
    return float(np.sign(score)) if abs(score) > DECIDED else value_of(score)


def solve_moves(position: Position, max_nodes: int) -> dict[int, int] | None:
    """The result of each legal move under perfect play (1, 0 or -1), or None if that takes too many nodes."""
    search, results = AlphaBeta(position.game), {}
    for move in position.legal_moves.tolist():
        score = search.score(position, position.game.max_plies, DRAW_WINDOW, lambda nodes: nodes > max_nodes, [move])
        if score is None:
            return None
        results[move] = int(np.sign(score))
    return results

"""The Python side of alpha-beta: running `negamax` through its pauses, iterative deepening, and solving endgames."""

import time
from collections.abc import Callable, Mapping, Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from plyground.games.compiling import Floats
from plyground.games.game import Game
from plyground.games.position import Position
from plyground.games.symmetries import new_encoder
from plyground.games.tactics import centipawns_to_value
from plyground.search.alphabeta import nnue, transposition
from plyground.search.alphabeta.evaluation import BY_HAND, BY_NETWORK, BY_NNUE, Evaluation
from plyground.search.alphabeta.negamax import DONE, NEEDS_NETWORK, Search, push_frame, resume
from plyground.search.alphabeta.stack import COUNTS, DECISIVE, INFINITE, NO_MOVE, WON, new_stack
from plyground.search.cache import REQUEST, Cache, answers_for, evaluations_in_place
from plyground.search.evaluator import Evaluator, evaluate_checked
from plyground.search.settings import Progress, SearchObserver

NODES_BETWEEN_PAUSES = 1024
CACHE_MEGABYTES = 128
WHOLE_WINDOW = (-INFINITE, INFINITE)
DRAW_WINDOW = (-0.5, 0.5)  # enough to tell a win, a draw and a loss apart


class AlphaBeta:
    """One search with its tables. It scores by the `network`, by the NNUE's `weights`, or else by the game's own code.

    With `policy` the network also orders the moves, `selective` turns on `pruning`, and `megabytes` is the size of
    the transposition table.
    """

    def __init__(
        self,
        game: Game,
        encoding: str | None = None,
        network: Evaluator | None = None,
        weights: Mapping[str, Floats] | None = None,
        policy: bool = False,
        selective: bool = False,
        megabytes: float = 1,
    ) -> None:
        encoding = encoding or game.default_encoding
        self.rules = game.rules_for(encoding)
        self.network = network
        self.evaluations = 0
        encoder = new_encoder(game, encoding)
        if weights:
            nnue.check_weights(weights, len(encoder.planes))
        evaluation = Evaluation(
            kind=BY_NETWORK if network else BY_NNUE if weights else BY_HAND,
            has_policy=policy,
            nnue=nnue.quantised(weights, game.max_plies) if weights else nnue.no_nnue(),
            encoder=encoder,
            cache=answers_for(network, game.actions, CACHE_MEGABYTES if network else 0),
            requests=np.zeros(1, REQUEST),
            planes=np.zeros_like(encoder.flat),
        )
        table = transposition.new_table(megabytes)
        self.search = Search(new_stack(game), table, evaluation, game.has_tactics, selective)
        self.info = self.search.stack.infos.view(np.recarray)[0]

    def score(
        self,
        position: Position,
        depth: int,
        window: tuple[float, float] = WHOLE_WINDOW,
        give_up: Callable[[int], bool] = lambda nodes: False,
        moves: Sequence[int] | None = None,
    ) -> float | None:
        """The mover's score in centipawns with the best of `moves`, or None if `give_up(nodes)` was true at a pause.

        A score outside the window (alpha, beta) is only a bound.
        """
        stack = self.search.stack
        root = position.copy_into(stack.line)
        moves = position.legal_moves.tolist() if moves is None else moves
        stack.moves[root, : len(moves)] = moves
        self.info.root = root
        self.info.root_moves = len(moves)
        if self.search.evaluation.kind == BY_NNUE:
            nnue.start_at(self.search.evaluation.nnue, root)
        push_frame(stack._replace(frames=stack.frames.view(np.recarray)), self.info, root, depth, *window)
        nodes = stack.infos["nodes"]
        while (status := resume(self.rules, self.search, nodes.item() + NODES_BETWEEN_PAUSES)) != DONE:
            if give_up(nodes.item()):
                return None
            if status == NEEDS_NETWORK:
                self._run_network()
        return float(stack.frames["best"][root])

    def _run_network(self) -> None:
        """Evaluate the position that the search has paused for, and put the answer in the cache."""
        evaluation = self.search.evaluation
        cache = evaluation.cache
        assert self.network is not None
        assert isinstance(cache, Cache)
        planes = evaluation.planes.reshape(1, *evaluation.encoder.planes.shape)
        logits, values = evaluate_checked(self.network, planes, cache.logits.shape[1])
        key = evaluation.requests["key"].item()
        row = key % len(cache.keys)
        cache.keys[row] = key
        cache.logits[row] = logits[0]
        cache.values[row] = values[0]
        self.evaluations += 1

    def best_so_far(self) -> tuple[int, float] | None:
        """The root's best move and its score, once one has been searched to the end."""
        root = self.search.stack.frames[self.info.root]
        return None if root["best_move"] == NO_MOVE else (int(root["best_move"]), float(root["best"]))

    def variation(self, position: Position, first: int, most: int) -> list[int]:
        """The principal variation from the move `first`: up to `most` moves, as far as the table still holds them."""
        table = self.search.table
        moves = [first]
        while len(moves) < most and not (position := position.after(moves[-1])).finished:
            with np.errstate(over="ignore"):
                key = transposition.key_at(position.line, len(position.moves), self.search.has_tactics)
            entry = table[transposition.slot_of(table, key)]
            if entry["key"] != key or entry["move"] not in position.legal_moves:
                break
            moves.append(int(entry["move"]))
        return moves

    def counts(self) -> dict[str, int]:
        """The totals so far of `stack.COUNTS`, and of the network's evaluations."""
        evaluations = self.evaluations + evaluations_in_place(self.search.evaluation.cache)
        return {name: int(self.info[name]) for name in COUNTS} | {"evaluations": evaluations}

    def forget(self) -> None:
        """Clear the transposition table, history and killers. The network's cache stays, as it changes no result."""
        for memory in (self.search.table, self.search.stack.history, self.search.stack.frames):
            memory.view(np.uint8).fill(0)


class BestMove(NamedTuple):
    """A move, its value from -1 to 1 for the side to move, and figures about the search."""

    move: int
    value: float
    details: dict[str, float]  # `depth` is the deepest search completed, `leaf_depth` the mean length of its lines


def best_move(
    search: AlphaBeta,
    position: Position,
    moves: Sequence[int],
    max_depth: int,
    seconds: float | None = None,
    overseer: SearchObserver | None = None,
) -> BestMove:
    """Choose among `moves` by iterative deepening: search one ply deeper each time, with the last best move first.

    It stops at `max_depth`, when time is up or once the result is certain. Of equal moves, the earliest is chosen.
    """
    deadline = time.perf_counter() + (seconds or inf)
    order = list(moves)
    at_start = search.counts()
    depth = 0  # of the deepest search completed
    score = 0.0
    leaf_depth = 0.0

    def give_up(nodes: int) -> bool:
        is_late = time.perf_counter() > deadline or bool(overseer and overseer.interrupts(nodes - at_start["nodes"]))
        return is_late and (depth > 0 or search.best_so_far() is not None)

    while depth < max_depth:
        before = search.counts()
        is_complete = search.score(position, depth + 1, give_up=give_up, moves=order) is not None
        if found := search.best_so_far():  # one that beat the last best move counts even if time ran out
            move, score = found
            order.insert(0, order.pop(order.index(move)))
        if not is_complete:
            break
        depth += 1
        now = search.counts()
        leaf_depth = (now["leaf_plies"] - before["leaf_plies"]) / max(1, now["leaves"] - before["leaves"])
        plies_to_end = round(WON - abs(score)) - len(position.moves) if abs(score) > DECISIVE else None
        if overseer:
            variation = search.variation(position, order[0], depth)
            overseer.note(Progress(depth, now["nodes"] - at_start["nodes"], _value(score), plies_to_end, variation))
        if search.search.is_selective:
            is_certain = plies_to_end is not None and (plies_to_end == 1 or depth >= 2 * plies_to_end)
        else:
            is_certain = plies_to_end is not None or now["horizon_nodes"] == before["horizon_nodes"]
        if is_certain or give_up(now["nodes"]):
            break
    spent = {name: count - at_start[name] for name, count in search.counts().items()}
    shares = {f"{name}_share": spent[name] / max(1, spent["considered"]) for name in ("reduced", "pruned")}
    details = {"depth": depth, "nodes": spent["nodes"], "leaf_depth": leaf_depth, **shares}
    if search.network:
        details["evaluations"] = spent["evaluations"]
    return BestMove(order[0], _value(score), details)


def _value(score: float) -> float:
    return float(np.sign(score)) if abs(score) > DECISIVE else centipawns_to_value(score)


def solve_moves(position: Position, max_nodes: int) -> dict[int, int] | None:
    """The result of each legal move under perfect play (1, 0 or -1), or None if that takes too many nodes."""
    search = AlphaBeta(position.game)
    results = {}
    for move in position.legal_moves.tolist():
        score = search.score(position, position.game.max_plies, DRAW_WINDOW, lambda nodes: nodes > max_nodes, [move])
        if score is None:
            return None
        results[move] = int(np.sign(score))
    return results

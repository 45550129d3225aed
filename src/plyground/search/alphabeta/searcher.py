"""One alpha-beta search with its memory, and the Python side of its pauses."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from plyground.games.arrays import Floats
from plyground.games.canonical import new_viewer
from plyground.games.game import Game
from plyground.games.position import Position
from plyground.search.alphabeta import nnue, table
from plyground.search.alphabeta.judge import BY_HAND, BY_NETWORK, BY_NNUE, Judge
from plyground.search.alphabeta.negamax import DONE, NEEDS_NETWORK, Search, enter, resume
from plyground.search.alphabeta.stack import BEYOND, COUNTS, NO_MOVE, new_stack
from plyground.search.cache import new_cache
from plyground.search.evaluator import Evaluator, evaluate_checked
from plyground.search.guided import REQUEST

NODES_BETWEEN_PAUSES = 1024
CACHE_MEGABYTES = 128
WHOLE_WINDOW = (-BEYOND, BEYOND)


class AlphaBeta:
    """It scores by the game's own evaluation, or else by the `network` or the NNUE's `weights`."""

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
        self.rules, self.network, self.evaluations = game.rules_for(encoding or game.default_encoding), network, 0
        viewer = new_viewer(game, encoding or game.default_encoding)
        if weights:
            nnue.check_weights(weights, len(viewer.planes))
        judge = Judge(
            BY_NETWORK if network else BY_NNUE if weights else BY_HAND,
            policy,
            nnue.quantised(weights, game.max_plies) if weights else nnue.no_nnue(),
            viewer,
            new_cache(game.actions, CACHE_MEGABYTES if network else 0),
            np.zeros(1, REQUEST),
            np.zeros_like(viewer.flat),
        )
        self.search = Search(new_stack(game), table.new_table(megabytes), judge, game.has_tactics, selective)
        self.cursor = self.search.stack.cursors.view(np.recarray)[0]

    def counts(self) -> dict[str, int]:
        return {name: int(self.cursor[name]) for name in COUNTS} | {"evaluations": self.evaluations}

    def forget(self) -> None:
        """The network's cache stays, since it changes no result."""
        for memory in (self.search.table, self.search.stack.history, self.search.stack.frames):
            memory.view(np.uint8).fill(0)

    def score(
        self,
        position: Position,
        depth: int,
        window: tuple[float, float] = WHOLE_WINDOW,
        give_up: Callable[[int], bool] = lambda nodes: False,
        moves: Sequence[int] | None = None,
    ) -> float | None:
        """The mover's score with the best of `moves`, or None if `give_up` said so at a pause.

        A score outside the window (alpha, beta) is only a bound.
        """
        stack, cursor = self.search.stack, self.cursor
        root = cursor.root = position.copy_into(stack.line)
        moves = position.legal_moves.tolist() if moves is None else moves
        stack.moves[root, : len(moves)], cursor.root_moves = moves, len(moves)
        if self.search.judge.kind == BY_NNUE:
            nnue.start_at(self.search.judge.nnue, root)
        enter(stack._replace(frames=stack.frames.view(np.recarray)), cursor, root, depth, *window)
        counter = stack.cursors["nodes"]
        while (status := resume(self.rules, self.search, counter.item() + NODES_BETWEEN_PAUSES)) != DONE:
            if give_up(counter.item()):
                return None
            if status == NEEDS_NETWORK:
                self._ask_network()
        return float(stack.frames["best"][root])

    def best_so_far(self) -> tuple[int, float] | None:
        """The root's best move and its score, once one has been searched to the end."""
        root = self.search.stack.frames[self.cursor.root]
        return None if root["best_move"] == NO_MOVE else (int(root["best_move"]), float(root["best"]))

    def variation(self, position: Position, first: int, most: int) -> list[int]:
        """The line of play that the table expects, as far as it remembers."""
        moves, entries = [first], self.search.table
        while len(moves) < most and not (position := position.after(moves[-1])).finished:
            with np.errstate(over="ignore"):
                key = table.key_at(position.line, len(position.moves), self.search.has_tactics)
            entry = entries[table.slot_of(entries, key)]
            if entry["key"] != key or entry["move"] not in position.legal_moves:
                break
            moves.append(int(entry["move"]))
        return moves

    def _ask_network(self) -> None:
        assert self.network is not None
        judge = self.search.judge
        planes = judge.planes.reshape(1, *judge.viewer.planes.shape)
        logits, values = evaluate_checked(self.network, planes, judge.cache.logits.shape[1])
        key = judge.requests["key"].item()
        row = key % len(judge.cache.keys)
        judge.cache.keys[row], judge.cache.logits[row], judge.cache.values[row] = key, logits[0], values[0]
        self.evaluations += 1

"""AlphaZero's search: PUCT, with a network's priors and value at each leaf.

Many positions are searched together. Each tree runs until it needs the network, the leaves go out as one
batch, and the answers are backed up. A tree has one leaf out at a time, so batching changes no result.
"""

import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from plyground.games.arrays import Floats, Ints, Records
from plyground.games.canonical import Viewer, look_at, new_viewer, write_turned
from plyground.games.compiling import entry_point, kernel
from plyground.games.game import Game
from plyground.games.position import Position
from plyground.games.rules import Rules
from plyground.search.budget import Budget
from plyground.search.cache import Cache, find, new_cache, store
from plyground.search.evaluator import Evaluator, evaluate_checked
from plyground.search.priors import keep_top_priors, softmax_priors
from plyground.search.result import SearchResult, read_results
from plyground.search.selection import GUMBEL, PUCT, Selection
from plyground.search.settings import PuctSettings
from plyground.search.simulation import back_up, descend, expand, wants_more
from plyground.search.tree import Forest, Tree, plant, tree_in, trees_within

FOREST_BYTES = 128 * 2**20
REQUEST = np.dtype([("tree", np.int64), ("symmetry", np.int64), ("key", np.uint64)])


class Batch(NamedTuple):
    """The leaves that wait for the network. planes: (trees, planes, cells)"""

    requests: Records
    planes: Floats


class Guide(NamedTuple):
    """Everything that steers the trees of one search."""

    selection: Selection
    top_k: int
    viewer: Viewer
    cache: Cache


@dataclass
class Effort:
    """Running totals of a search's work."""

    simulations: int = 0
    evaluations: int = 0
    network_seconds: float = 0.0


class GuidedSearch:
    """A network with its cache, ready to search any positions of one game."""

    def __init__(self, game: Game, encoding: str, evaluator: Evaluator, cache_megabytes: int = 64) -> None:
        self.rules = game.rules_for(encoding)
        self.evaluator = evaluator
        self.actions = game.actions
        self.viewer = new_viewer(game, encoding)
        self.cache = new_cache(game.actions, cache_megabytes)
        self.effort = Effort()

    def search(self, positions: list[Position], budget: Budget, settings: PuctSettings) -> list[SearchResult]:
        """One result a position. They are searched in groups that fit the memory limit, or alone if on a clock."""
        size = 1 if budget.seconds else trees_within(FOREST_BYTES, positions[0].game, budget.simulations)
        groups = (positions[start : start + size] for start in range(0, len(positions), size))
        return [result for group in groups for result in self._search(group, budget, settings)]

    def guide(self, settings: PuctSettings, gumbel: bool = False) -> Guide:
        rule, reduction = GUMBEL if gumbel else PUCT, settings.first_play_reduction
        selection = Selection(rule, settings.c_puct, settings.proofs, reduction is not None, reduction or 0.0)
        return Guide(selection, settings.top_k or 0, self.viewer, self.cache)

    def batch(self, size: int) -> Batch:
        return Batch(np.zeros(size, REQUEST), np.zeros((size, *self.viewer.flat.shape), np.float32))

    def evaluate(self, planes: Floats) -> tuple[Floats, Floats]:
        started = time.perf_counter()
        boards = planes.reshape(len(planes), *self.viewer.planes.shape)
        answers = evaluate_checked(self.evaluator, boards, self.actions)
        self.effort.network_seconds += time.perf_counter() - started
        return answers

    def _search(self, positions: list[Position], budget: Budget, settings: PuctSettings) -> list[SearchResult]:
        forest, guide, batch = plant(positions, budget.simulations), self.guide(settings), self.batch(len(positions))

        def search_up_to(simulations: int) -> None:
            while count := gather_leaves(self.rules, forest, guide, batch, simulations):
                self.effort.evaluations += count
                answer_leaves(self.rules, forest, guide, batch, *self.evaluate(batch.planes[:count]))

        budget.spend(search_up_to, stride=4 if budget.seconds else 16_384)
        results = read_results(self.rules, forest, settings.proofs)
        self.effort.simulations += sum(result.simulations for result in results)
        return results


@entry_point
def gather_leaves(rules: Rules, forest: Forest, guide: Guide, batch: Batch, simulations: int) -> int:
    """Run each tree until it needs the network or has had its simulations. Return the size of the batch."""
    count = 0
    for index in range(len(forest.cursors)):
        tree = tree_in(forest, index)
        while wants_more(tree, simulations):
            leaf = descend(rules, tree, guide.selection)
            expand(rules, tree, guide.selection)
            if leaf.proven:
                back_up(tree, -float(leaf.result), guide.selection)
                continue
            symmetry = look_at(rules, guide.viewer, tree.line, tree.cursor.leaf_ply)
            key = guide.viewer.keys[symmetry]
            row = find(guide.cache, key)
            if row >= 0:
                _finish(tree, guide, guide.viewer.moves[symmetry], guide.cache.logits[row], guide.cache.values[row])
                continue
            request = batch.requests[count]
            request.tree, request.symmetry, request.key = index, symmetry, key
            write_turned(guide.viewer, symmetry, batch.planes[count])
            count += 1
            break
    return count


@entry_point
def answer_leaves(rules: Rules, forest: Forest, guide: Guide, batch: Batch, logits: Floats, values: Floats) -> None:
    for row in range(len(values)):
        request = batch.requests[row]
        store(guide.cache, request.key, logits[row], values[row])
        tree = tree_in(forest, request.tree)
        _finish(tree, guide, guide.viewer.moves[request.symmetry], logits[row], values[row])


@kernel
def _finish(tree: Tree, guide: Guide, turned_moves: Ints, logits: Floats, value: float) -> None:
    """End a simulation with the network's opinion of its leaf."""
    leaf = tree.nodes[tree.cursor.leaf]
    softmax_priors(tree, leaf, logits, turned_moves)
    if guide.top_k > 0:
        keep_top_priors(tree, leaf, guide.top_k)
    back_up(tree, float(value), guide.selection)

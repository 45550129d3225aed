"""Plain MCTS, the baseline: UCT selects, and one uniformly random game evaluates each leaf. No network or proofs."""

from math import isnan

import numpy as np

from plyground.games.compiling import entry_point, kernel
from plyground.games.position import Position
from plyground.games.rules import Rules, moves_at, outcome_at, playout, push
from plyground.search.batching import SearchResult, read_results
from plyground.search.mcts import UCT, Selection, back_up, descend, expand, needs_simulation
from plyground.search.sampling import random_below, uniform
from plyground.search.settings import Budget
from plyground.search.tree import Tree, TreeBatch, new_trees, tree_at


def rollout_search(position: Position, budget: Budget, exploration: float, seed: int) -> SearchResult:
    """Search one position. `exploration` is UCT's constant c."""
    rules = position.game.rules
    trees = new_trees([position], budget.simulations)
    trees.infos["rng_state"] = seed
    stride = 256 if budget.seconds else 16_384
    budget.spend(lambda simulations: _simulate(rules, trees, float(exploration), simulations), stride)
    return read_results(rules, trees, proofs=False, keep_tree=budget.keep_tree)[0]


@entry_point
def _simulate(rules: Rules, trees: TreeBatch, exploration: float, simulations: int) -> None:
    tree = tree_at(trees, 0)
    selection = Selection(UCT, exploration, False, False, 0.0)
    while needs_simulation(tree, simulations):
        descend(rules, tree, selection)
        expand(rules, tree, selection)
        back_up(tree, random_rollout(rules, tree), selection)


@kernel
def random_rollout(rules: Rules, tree: Tree) -> float:
    """The result of random moves from the leaf to the end of the game, for the side to move at the leaf."""
    ply = tree.info.leaf_ply
    own_result = playout(rules, tree.line.states[ply], int(np.int64(tree.info.rng_state)))
    if not isnan(own_result):  # a game in Python plays it all in one call
        uniform(tree.info)  # so that the next one gets another seed
        return own_result
    sign = 1.0
    while True:
        finished, result = outcome_at(rules, tree.line, ply)
        if finished:
            return sign * result
        count = moves_at(rules, tree.line, ply, tree.moves)
        push(rules, tree.line, ply, tree.moves[random_below(tree.info, count)])
        ply += 1
        sign = -sign

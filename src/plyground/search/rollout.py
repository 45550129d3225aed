"""Plain MCTS, the baseline: UCT, with one uniformly random game from each leaf. No network and no proofs."""

from plyground.games.bits import random_below
from plyground.games.compiling import entry_point, kernel
from plyground.games.line import moves_at, outcome_at, push
from plyground.games.position import Position
from plyground.games.rules import Rules
from plyground.search.budget import Budget
from plyground.search.result import SearchResult, read_results
from plyground.search.selection import UCT, Selection
from plyground.search.simulation import back_up, descend, expand, wants_more
from plyground.search.tree import Forest, Tree, plant, tree_in


def rollout_search(position: Position, budget: Budget, exploration: float, seed: int) -> SearchResult:
    rules = position.game.rules
    forest = plant([position], budget.simulations)
    forest.cursors["random"] = seed
    stride = 256 if budget.seconds else 16_384
    budget.spend(lambda simulations: _search(rules, forest, float(exploration), simulations), stride)
    return read_results(rules, forest, proofs=False)[0]


@entry_point
def _search(rules: Rules, forest: Forest, exploration: float, simulations: int) -> None:
    tree, selection = tree_in(forest, 0), Selection(UCT, exploration, False, False, 0.0)
    while wants_more(tree, simulations):
        descend(rules, tree, selection)
        expand(rules, tree, selection)
        back_up(tree, random_rollout(rules, tree), selection)


@kernel
def random_rollout(rules: Rules, tree: Tree) -> float:
    """The result of random moves from the leaf to the end of the game, for the side to move at the leaf."""
    ply, sign = tree.cursor.leaf_ply, 1.0
    while True:
        finished, result = outcome_at(rules, tree.line, ply)
        if finished:
            return sign * result
        count = moves_at(rules, tree.line, ply, tree.moves)
        push(rules, tree.line, ply, tree.moves[random_below(tree.cursor, count)])
        ply, sign = ply + 1, -sign

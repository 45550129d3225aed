"""Certain results. A position is won if one move wins, and otherwise settled once all its moves are."""

from plyground.games.arrays import Record
from plyground.games.compiling import kernel
from plyground.games.line import outcome_at, push
from plyground.games.rules import Rules
from plyground.search.tree import LOSS, WIN, Tree, children


@kernel
def prove(node: Record, movers_result: int, plies_to_end: int) -> None:
    """Record the result for the side to move at `node`, who is not the side that moved into it."""
    node.proven, node.result, node.plies_to_end = True, -movers_result, plies_to_end


@kernel
def prove_endings(rules: Rules, tree: Tree, node: Record, ply: int) -> None:
    """Play each move of a new node to see whether it ends the game. That is far cheaper than the network."""
    for index in children(node):
        push(rules, tree.line, ply, tree.nodes[index].move)
        finished, result = outcome_at(rules, tree.line, ply + 1)
        if finished:
            prove(tree.nodes[index], result, 0)
    prove_from_children(tree, node)


@kernel
def prove_from_children(tree: Tree, node: Record) -> None:
    best, all_proven = LOSS, True
    quickest_win, longest = 2**14, 0
    for index in children(node):
        child = tree.nodes[index]
        if not child.proven:
            all_proven = False
            continue
        best, longest = max(best, child.result), max(longest, child.plies_to_end)
        if child.result == WIN:
            quickest_win = min(quickest_win, child.plies_to_end)
    if best == WIN:
        prove(node, WIN, quickest_win + 1)
    elif all_proven:
        prove(node, best, longest + 1)

"""Certain results, as in MCTS-Solver. A position is won if one move wins, and otherwise proven once all moves are."""

from plyground.games.compiling import Record, kernel
from plyground.games.rules import Rules, outcome_at, push
from plyground.search.tree import DRAW, LOSS, WIN, Tree, children


@kernel
def prove(node: Record, movers_result: int, plies_to_end: int) -> None:
    """Mark a node as proven, given the result for the side to move there. It keeps that of the side that moved in."""
    node.proven = True
    node.result = -movers_result
    node.plies_to_end = plies_to_end


@kernel
def prove_endings(rules: Rules, tree: Tree, node: Record, ply: int) -> None:
    """Prove each child of a new node whose move ends the game. Playing them all is far cheaper than the network."""
    for index in children(node):
        push(rules, tree.line, ply, tree.nodes[index].move)
        finished, result = outcome_at(rules, tree.line, ply + 1)
        if finished:
            prove(tree.nodes[index], result, 0)
    prove_from_children(tree, node)


@kernel
def prove_from_children(tree: Tree, node: Record) -> None:
    """Prove a node if one of its children is a proven win, or if all of them are proven."""
    best = LOSS
    all_proven = True
    quickest_win = 2**14
    longest = 0
    for index in children(node):
        child = tree.nodes[index]
        if not child.proven:
            all_proven = False
            continue
        best = max(best, child.result)
        longest = max(longest, child.plies_to_end)
        if child.result == WIN:
            quickest_win = min(quickest_win, child.plies_to_end)
    if best == WIN:
        prove(node, WIN, quickest_win + 1)
    elif all_proven:
        prove(node, best, longest + 1)


@kernel
def is_proven_loss(node: Record) -> bool:
    return bool(node.proven and node.result == LOSS)


@kernel
def is_ruled_out(root: Record, child: Record) -> bool:
    """Whether proofs show that a move should not be played. A winner takes the quickest way, a loser the longest."""
    if not root.proven:
        return is_proven_loss(child)
    if not child.proven or child.result != -root.result:
        return True
    return bool(child.result != DRAW and child.plies_to_end + 1 != root.plies_to_end)

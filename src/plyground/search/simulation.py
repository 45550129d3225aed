"""One simulation: descend to a leaf, expand it, and back a value up. Its caller supplies the value."""

from plyground.games.arrays import Record
from plyground.games.compiling import kernel
from plyground.games.line import moves_at, outcome_at, push
from plyground.games.rules import Rules
from plyground.search.proofs import prove, prove_endings, prove_from_children
from plyground.search.selection import Selection, select_child
from plyground.search.tree import ROOT, Tree, add_children


@kernel
def wants_more(tree: Tree, simulations: int) -> bool:
    """The root's first visit only expands it, so it does not count as a simulation."""
    root = tree.nodes[ROOT]
    has_room = tree.cursor.size + len(tree.moves) <= len(tree.nodes)
    return bool(root.visits <= min(simulations, tree.cursor.simulations) and has_room and not root.proven)


@kernel
def descend(rules: Rules, tree: Tree, selection: Selection) -> Record:
    """Follow the selection rule from the root, playing the moves, to a node that is new or proven."""
    index, ply = ROOT, tree.cursor.root_ply
    while tree.nodes[index].child_count > 0 and not tree.nodes[index].proven:
        index = select_child(tree, index, selection)
        push(rules, tree.line, ply, tree.nodes[index].move)
        ply += 1
    tree.cursor.leaf, tree.cursor.leaf_ply = index, ply
    return tree.nodes[index]


@kernel
def expand(rules: Rules, tree: Tree, selection: Selection) -> None:
    """Give the leaf its children, unless the game is over there."""
    leaf, ply = tree.nodes[tree.cursor.leaf], tree.cursor.leaf_ply
    if leaf.proven:
        return
    finished, result = outcome_at(rules, tree.line, ply)
    if finished:
        prove(leaf, result, 0)
        return
    add_children(tree, tree.cursor.leaf, moves_at(rules, tree.line, ply, tree.moves))
    if selection.proofs:
        prove_endings(rules, tree, leaf, ply)


@kernel
def back_up(tree: Tree, movers_value: float, selection: Selection) -> None:
    """Add the leaf's value to every node above it, changing sides each ply. A proof overrules the value."""
    index, value = tree.cursor.leaf, -movers_value
    while True:
        node = tree.nodes[index]
        if node.proven:
            value = node.result
        node.visits += 1
        node.value_sum += value
        if index == ROOT:
            return
        if selection.proofs and node.proven:
            prove_from_children(tree, tree.nodes[node.parent])
        index, value = node.parent, -value

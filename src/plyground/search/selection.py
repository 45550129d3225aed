"""Which child a simulation follows: UCT for plain MCTS, and PUCT or Gumbel's rule when a network gives priors."""

from math import inf, log, sqrt
from typing import NamedTuple

from plyground.games.arrays import Record
from plyground.games.bits import random_below
from plyground.games.compiling import kernel
from plyground.search.gumbel import select_by_gumbel
from plyground.search.tree import LOSS, ROOT, Tree, children, mean_value

UCT, PUCT, GUMBEL = 0, 1, 2
LAST_RESORT = -1e9


class Selection(NamedTuple):
    rule: int
    exploration: float
    """The constant c of UCT or PUCT."""
    proofs: bool = False
    first_play_from_parent: bool = False
    """Whether an untried move is guessed to be worth its parent's value less the reduction, or else 0."""
    first_play_reduction: float = 0.0


@kernel
def uct_score(child: Record, log_parent_visits: float, c: float) -> float:
    """Q + c * sqrt(ln N / n): what the move has earned, plus a bonus for being little tried."""
    return float(child.value_sum / child.visits + c * sqrt(log_parent_visits / child.visits))


@kernel
def puct_score(child: Record, parent_visits: int, c_puct: float, first_play_value: float) -> float:
    """Q + U: what the move has earned, plus a bonus that its prior buys and its visits wear off."""
    earned = mean_value(child) if child.visits > 0 or child.proven else first_play_value
    return float(earned + c_puct * child.prior * sqrt(parent_visits) / (1 + child.visits))


@kernel
def select_by_uct(tree: Tree, parent: Record, selection: Selection) -> int:
    tried = parent.visits - 1
    if tried < parent.child_count:  # first try every move once, in random order
        slot = tree.nodes[parent.first_child + tried]
        drawn = tree.nodes[parent.first_child + tried + random_below(tree.cursor, parent.child_count - tried)]
        slot.move, drawn.move = drawn.move, slot.move
        return int(parent.first_child + tried)
    log_parent_visits = log(parent.visits)
    best, best_score = 0, -inf
    for index in children(parent):
        score = uct_score(tree.nodes[index], log_parent_visits, selection.exploration)
        if score > best_score:
            best, best_score = index, score
    return best


@kernel
def select_by_puct(tree: Tree, parent: Record, selection: Selection) -> int:
    first_play_value = 0.0
    if selection.first_play_from_parent:
        first_play_value = -mean_value(parent) - selection.first_play_reduction
    best, best_score = 0, -inf
    for index in children(parent):
        child = tree.nodes[index]
        if selection.proofs and child.proven and child.result == LOSS:
            continue  # an unproven parent always has some other child
        if child.prior == 0:  # outside the top k
            score = LAST_RESORT
        else:
            score = puct_score(child, parent.visits, selection.exploration, first_play_value)
        if score > best_score:
            best, best_score = index, score
    return best


@kernel
def select_child(tree: Tree, index: int, selection: Selection) -> int:
    parent = tree.nodes[index]
    if selection.rule == GUMBEL:
        return select_by_gumbel(tree, parent, index == ROOT, selection.proofs)
    if selection.rule == UCT:
        return select_by_uct(tree, parent, selection)
    return select_by_puct(tree, parent, selection)

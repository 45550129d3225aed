"""Gumbel search, which improves on the network's policy however few simulations it has.

From Danihelka, Guez, Schrittwieser and Silver, "Policy improvement by planning with Gumbel", with mctx's constants.
"""

from math import ceil, inf, log, log2

import numpy as np

from plyground.games.arrays import Doubles, Record
from plyground.games.bits import GOLDEN_RATIO
from plyground.games.compiling import kernel
from plyground.search.chance import share_of, softmax_in_place
from plyground.search.tree import LOSS, Tree, children, mean_value

MOST_CONSIDERED = 16
VISIT_CONSTANT, VALUE_SCALE = 50.0, 0.1
LEAST_PRIOR, LEAST_SPREAD = 1e-38, 1e-8


@kernel
def gumbel_draw(seed: np.uint64, column: int) -> float:
    """g(a), which stays the same for a whole search."""
    return -log(-log(share_of(seed + GOLDEN_RATIO * np.uint64(column))))


@kernel
def mixed_value(tree: Tree, parent: Record) -> float:
    """The guess for untried moves: the network's value, mixed with the tried moves' values weighted by prior."""
    networks_value, tried_prior, weighted = -np.float64(parent.value_sum), 0.0, 0.0
    for index in children(parent):
        child = tree.nodes[index]
        if child.visits > 0:
            networks_value -= child.value_sum
            tried_prior += max(child.prior, LEAST_PRIOR)
            weighted += max(child.prior, LEAST_PRIOR) * mean_value(child)
    return float((networks_value + (parent.visits - 1) * weighted / max(tried_prior, LEAST_PRIOR)) / parent.visits)


@kernel
def improve_logits(tree: Tree, parent: Record, logits: Doubles) -> None:
    """Write logit(a) + sigma(completed Q(a)) for each child. Their softmax is the improved policy."""
    guess = mixed_value(tree, parent)
    lowest, highest, most_visits = inf, -inf, 0
    for column, index in enumerate(children(parent)):
        child = tree.nodes[index]
        logits[column] = mean_value(child) if child.visits > 0 or child.proven else guess
        lowest, highest = min(lowest, logits[column]), max(highest, logits[column])
        most_visits = max(most_visits, child.visits)
    scale = (VISIT_CONSTANT + most_visits) * VALUE_SCALE / max(highest - lowest, LEAST_SPREAD)
    for column, index in enumerate(children(parent)):
        logits[column] = log(max(tree.nodes[index].prior, LEAST_PRIOR)) + scale * (logits[column] - lowest)


@kernel
def visits_due(simulation: int, simulations: int, considered: int) -> int:
    """Sequential halving: this simulation goes to the best of the moves that have so many visits."""
    if considered == 1:
        return simulation
    phases, visits = ceil(log2(float(considered))), 0
    while True:
        rounds = max(1, simulations // (phases * considered))
        if simulation < rounds * considered:
            return visits + simulation // considered
        simulation, visits, considered = simulation - rounds * considered, visits + rounds, max(2, considered // 2)


@kernel
def best_with_visits(tree: Tree, root: Record, logits: Doubles, visits: int) -> int:
    """By g(a) + logit(a) + sigma(Q(a))."""
    best, best_score = root.first_child, -inf
    for column, index in enumerate(children(root)):
        if tree.nodes[index].visits == visits:
            score = gumbel_draw(tree.cursor.gumbel_seed, column) + logits[column]
            if score > best_score:
                best, best_score = index, score
    return int(best)


@kernel
def select_by_gumbel(tree: Tree, parent: Record, is_root: bool, proofs: bool) -> int:
    """Below the root, the move whose share of the visits lags furthest behind the improved policy."""
    policy = tree.scores[: parent.child_count]
    improve_logits(tree, parent, policy)
    if is_root:
        due = visits_due(parent.visits - 1, tree.cursor.simulations, min(MOST_CONSIDERED, parent.child_count))
        return best_with_visits(tree, parent, policy, due)
    softmax_in_place(policy)
    best, best_lag = 0, -inf
    for column, index in enumerate(children(parent)):
        child = tree.nodes[index]
        lag = policy[column] - child.visits / parent.visits
        if lag > best_lag and not (proofs and child.proven and child.result == LOSS):
            best, best_lag = index, lag
    return best

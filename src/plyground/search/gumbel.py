"""Gumbel search, an alternative to PUCT that improves on the network's policy however few simulations it has.

At the root it samples a few moves by adding Gumbel noise g(a) to their logits, and shares the simulations among
them by sequential halving. The training target is an improved policy, in place of the visit counts.
From Danihelka, Guez, Schrittwieser and Silver, "Policy improvement by planning with Gumbel", with mctx's constants.
"""

from math import ceil, inf, log, log2

import numpy as np

from plyground.games.bits import GOLDEN_RATIO
from plyground.games.compiling import Doubles, Ints, Record, kernel
from plyground.search.proofs import is_proven_loss
from plyground.search.sampling import hash_to_uniform, softmax_in_place
from plyground.search.tree import Tree, children, mean_value

MAX_CONSIDERED = 16  # m, the moves sampled at the root
C_VISIT = 50.0
C_SCALE = 0.1
MIN_PRIOR = 1e-38
MIN_SPREAD = 1e-8
POLICY_UNITS = 1000  # records hold whole numbers, so the improved policy is scaled to this total


@kernel
def select_by_gumbel(tree: Tree, parent: Record, is_root: bool, proofs: bool) -> int:
    """The child to follow: by sequential halving at the root, and below it the one furthest behind its policy share."""
    policy = tree.scores[: parent.child_count]
    improve_logits(tree, parent, policy)
    if is_root:
        due = visits_due(parent.visits - 1, tree.info.simulations, min(MAX_CONSIDERED, parent.child_count))
        return best_with_visits(tree, parent, policy, due)
    softmax_in_place(policy)
    best = 0
    best_lag = -inf
    for column, index in enumerate(children(parent)):
        child = tree.nodes[index]
        lag = policy[column] - child.visits / parent.visits
        if lag > best_lag and not (proofs and is_proven_loss(child)):
            best = index
            best_lag = lag
    return best


@kernel
def pick_by_gumbel(tree: Tree, root: Record, counts: Ints, best: int, proofs: bool) -> int:
    """Return the child that won the halving, and write the improved policy to `counts`. A proven loss is in neither.

    `counts` and `best` come from `mcts.read_root`.
    """
    policy = tree.scores[: root.child_count]
    improve_logits(tree, root, policy)
    for column, index in enumerate(children(root)):
        if proofs and is_proven_loss(tree.nodes[index]):
            policy[column] = -inf
    winner = best_with_visits(tree, root, policy, tree.nodes[best].visits)
    chosen = winner if counts[winner - root.first_child] else best
    softmax_in_place(policy)
    for column, index in enumerate(children(root)):
        counts[column] = max(round(POLICY_UNITS * policy[column]), int(index == best))
    return chosen


@kernel
def improve_logits(tree: Tree, parent: Record, logits: Doubles) -> None:
    """Write logit(a) + sigma(completed Q(a)) for each child to `logits`. Their softmax is the improved policy."""
    unvisited_value = mixed_value(tree, parent)
    lowest = inf
    highest = -inf
    most_visits = 0
    for column, index in enumerate(children(parent)):
        child = tree.nodes[index]
        logits[column] = mean_value(child) if child.visits > 0 or child.proven else unvisited_value
        lowest = min(lowest, logits[column])
        highest = max(highest, logits[column])
        most_visits = max(most_visits, child.visits)
    scale = (C_VISIT + most_visits) * C_SCALE / max(highest - lowest, MIN_SPREAD)
    for column, index in enumerate(children(parent)):
        logits[column] = log(max(tree.nodes[index].prior, MIN_PRIOR)) + scale * (logits[column] - lowest)


@kernel
def mixed_value(tree: Tree, parent: Record) -> float:
    """The Q of unvisited moves: the network's value, mixed with the visited moves' values weighted by prior."""
    network_value = -np.float64(parent.value_sum)  # once the children's sums are taken out
    visited_prior = 0.0
    weighted = 0.0
    for index in children(parent):
        child = tree.nodes[index]
        if child.visits > 0:
            network_value -= child.value_sum
            visited_prior += max(child.prior, MIN_PRIOR)
            weighted += max(child.prior, MIN_PRIOR) * mean_value(child)
    return float((network_value + (parent.visits - 1) * weighted / max(visited_prior, MIN_PRIOR)) / parent.visits)


@kernel
def visits_due(simulation: int, simulations: int, considered: int) -> int:
    """Sequential halving's schedule: the visits that a root move must already have to be given this simulation."""
    if considered == 1:
        return simulation
    phases = ceil(log2(float(considered)))
    visits = 0
    while True:
        rounds = max(1, simulations // (phases * considered))
        if simulation < rounds * considered:
            return visits + simulation // considered
        simulation -= rounds * considered
        visits += rounds
        considered = max(2, considered // 2)


@kernel
def best_with_visits(tree: Tree, root: Record, logits: Doubles, visits: int) -> int:
    """Of the root's children with exactly so many visits, the one with the highest g(a) + logit(a) + sigma(Q(a))."""
    best = root.first_child
    best_score = -inf
    for column, index in enumerate(children(root)):
        if tree.nodes[index].visits == visits:
            score = gumbel_draw(tree.info.gumbel_seed, column) + logits[column]
            if score > best_score:
                best = index
                best_score = score
    return int(best)


@kernel
def gumbel_draw(seed: np.uint64, column: int) -> float:
    """g(a), the Gumbel noise of the root's move in this column. It stays the same for a whole search."""
    return -log(-log(hash_to_uniform(seed + GOLDEN_RATIO * np.uint64(column))))

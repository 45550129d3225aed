"""Self-play's moves, in compiled code: each search's noise and budget, and the move that it leads to."""

from math import inf, log
from typing import NamedTuple

import numpy as np

from plyground.games.arrays import Ints, Record, Records
from plyground.games.bits import scramble
from plyground.games.compiling import entry_point, kernel
from plyground.games.line import outcome_at, push
from plyground.games.rules import Rules
from plyground.search.chance import draw_index, softmax_in_place, uniform
from plyground.search.gumbel import best_with_visits, improve_logits
from plyground.search.priors import mix_in_noise
from plyground.search.result import read_root
from plyground.search.reuse import keep_subtree
from plyground.search.simulation import wants_more
from plyground.search.tree import IDLE, LOSS, MAX_SIMULATIONS, ROOT, Forest, Tree, children, clear, tree_in

POLICY_UNITS = 1000
"""Records hold whole numbers, so Gumbel's policy is shared out in this many."""
TURN = np.dtype(
    [
        ("tree", np.int64),
        ("move", np.int64),
        ("value", np.float64),
        ("options", np.int64),  # legal moves, or 0 after a quick search, which teaches no policy
        ("simulations", np.int64),
        ("finished", np.bool_),
        ("result", np.int64),  # if finished: for the side that would move next
    ]
)


class Style(NamedTuple):
    """The settings of self-play, as compiled code reads them. temperatures: (plies,), by searched ply"""

    simulations: int
    quick_simulations: int
    quick_share: float
    gumbel: bool
    proofs: bool
    reuse_tree: bool
    noise_weight: float
    noise_alpha: float
    temperatures: np.ndarray


class Turns(NamedTuple):
    """The moves of one round. options and counts: (trees, max moves), each legal move and its share of the target"""

    rows: Records
    options: Ints
    counts: Ints


@entry_point
def take_turns(rules: Rules, forest: Forest, style: Style, turns: Turns) -> int:
    """Take each tree that has had its simulations one step on. Return how many moves were made.

    A search has two steps. First it has no simulations, which only expands its root; then come noise and a budget.
    """
    made = 0
    for index in range(len(forest.cursors)):
        tree = tree_in(forest, index)
        if tree.cursor.simulations == IDLE or wants_more(tree, MAX_SIMULATIONS):
            continue
        if tree.cursor.simulations > 0:
            turn = turns.rows[made]
            turn.tree = index
            _move_on(rules, tree, style, turn, _choose(tree, style, turn, turns.options[made], turns.counts[made]))
            made += 1
        if tree.cursor.simulations == 0 and tree.nodes[ROOT].visits > 0:
            _begin(tree, style)
    return made


@kernel
def _begin(tree: Tree, style: Style) -> None:
    """Playout-cap randomisation: a quick search only moves the game on, so its priors get no noise."""
    cursor = tree.cursor
    cursor.is_quick = uniform(cursor) < style.quick_share
    cursor.simulations = style.quick_simulations if cursor.is_quick else style.simulations
    cursor.gumbel_seed = scramble(cursor.random)
    if not (style.gumbel or cursor.is_quick):
        mix_in_noise(tree, tree.nodes[ROOT], style.noise_weight, style.noise_alpha)


@kernel
def _choose(tree: Tree, style: Style, turn: Record, options: Ints, counts: Ints) -> int:
    """Write down what the search found, and return the child to play."""
    root = tree.nodes[ROOT]
    best, turn.value = read_root(tree, style.proofs, options, counts)
    turn.options = 0 if tree.cursor.is_quick else root.child_count
    turn.simulations = root.visits - 1 - tree.cursor.inherited
    if style.gumbel and not root.proven:
        return _choose_by_gumbel(tree, root, counts, best, style.proofs)
    temperature = style.temperatures[tree.cursor.root_ply - tree.cursor.first_ply]
    if temperature == 0:
        return best
    chances = tree.scores[: root.child_count]
    for column in range(len(chances)):
        chances[column] = log(counts[column]) / temperature if counts[column] else -inf
    softmax_in_place(chances)
    return int(root.first_child + draw_index(tree.cursor, chances))


@kernel
def _choose_by_gumbel(tree: Tree, root: Record, counts: Ints, best: int, proofs: bool) -> int:
    """Return the winner of the halving, and write the improved policy to `counts`. A proven loss is in neither."""
    policy = tree.scores[: root.child_count]
    improve_logits(tree, root, policy)
    for column, index in enumerate(children(root)):
        child = tree.nodes[index]
        if proofs and child.proven and child.result == LOSS:
            policy[column] = -inf
    winner = best_with_visits(tree, root, policy, tree.nodes[best].visits)
    chosen = winner if counts[winner - root.first_child] else best
    softmax_in_place(policy)
    for column, index in enumerate(children(root)):
        counts[column] = max(round(POLICY_UNITS * policy[column]), int(index == best))
    return chosen


@kernel
def _move_on(rules: Rules, tree: Tree, style: Style, turn: Record, child: int) -> None:
    turn.move = tree.nodes[child].move
    push(rules, tree.line, tree.cursor.root_ply, turn.move)
    tree.cursor.root_ply += 1
    turn.finished, turn.result = outcome_at(rules, tree.line, tree.cursor.root_ply)
    tree.cursor.simulations = IDLE if turn.finished else 0
    if style.reuse_tree and not turn.finished:
        keep_subtree(tree, child)
    else:
        clear(tree)
    tree.cursor.inherited = max(0, tree.nodes[ROOT].visits - 1)

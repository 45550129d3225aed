"""Reading a finished tree: how the visits fell, what the position is worth, and which move to play."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground.games.arrays import Floats, Ints, Record
from plyground.games.compiling import entry_point, kernel
from plyground.games.rules import Rules
from plyground.search.tree import DRAW, LOSS, ROOT, Forest, Tree, children, mean_value, tree_in


class SearchResult(NamedTuple):
    """The arrays have one entry for each legal move."""

    moves: Ints
    visit_counts: Ints
    """As counted, except that with proofs a move known to be worse than another has none."""
    priors: Floats
    best: int
    """The index of the most visited move; ties go to the higher value, then the higher prior."""
    value: float
    """The best move's value, for the side to move."""
    simulations: int


def with_temperature(weights: NDArray[np.number], temperature: float) -> NDArray[np.float64]:
    """Probabilities in proportion to weight^(1/T). Dividing by the largest first keeps the power finite."""
    scaled = (weights / weights.max()).astype(np.float64) ** (1 / temperature)
    return scaled / scaled.sum()  # type: ignore[no-any-return]


def pick(weights: NDArray[np.number], best: int, temperature: float, rng: np.random.Generator) -> int:
    """An index drawn by weight; at temperature 0, the best."""
    if temperature == 0:
        return best
    cumulative = with_temperature(weights, temperature).cumsum()
    return int(cumulative.searchsorted(rng.random() * cumulative[-1], side="right"))


def read_results(rules: Rules, forest: Forest, proofs: bool) -> list[SearchResult]:
    roots = forest.nodes[:, ROOT]
    shape = (len(roots), len(forest.moves))
    moves, counts, priors = np.zeros(shape, np.int64), np.zeros(shape, np.int64), np.zeros(shape, np.float32)
    verdicts = _read_roots(rules, forest, proofs, moves, counts, priors)
    rows = zip(roots["child_count"].tolist(), roots["visits"].tolist(), verdicts, strict=True)
    return [
        SearchResult(moves[row, :size], counts[row, :size], priors[row, :size], best, value, visits - 1)
        for row, (size, visits, (best, value)) in enumerate(rows)
    ]


@entry_point
def _read_roots(
    rules: Rules, forest: Forest, proofs: bool, moves: Ints, counts: Ints, priors: Floats
) -> list[tuple[int, float]]:
    verdicts = []
    for row in range(len(forest.cursors)):
        tree = tree_in(forest, row)
        root = tree.nodes[ROOT]
        best, value = read_root(tree, proofs, moves[row], counts[row])
        for column, index in enumerate(children(root)):
            priors[row, column] = tree.nodes[index].prior
        verdicts.append((best - root.first_child, value))
    return verdicts


@kernel
def read_root(tree: Tree, proofs: bool, moves: Ints, counts: Ints) -> tuple[int, float]:
    """List each move and its count, as in `SearchResult`. Return the best child and its value."""
    root, best = tree.nodes[ROOT], _best_child(tree, proofs)
    for column, index in enumerate(children(root)):
        child = tree.nodes[index]
        moves[column] = child.move
        is_ruled_out = proofs and _is_outdone(root, child)
        counts[column] = 0 if is_ruled_out else max(child.visits, int(root.proven or index == best))
    chosen = tree.nodes[best]
    return best, mean_value(chosen) if chosen.visits > 0 or chosen.proven else -mean_value(root)


@kernel
def _is_outdone(root: Record, child: Record) -> bool:
    """Whether proofs rule a move out. A winner takes the quickest way, and a loser the longest."""
    if not root.proven:
        return bool(child.proven and child.result == LOSS)
    if not child.proven or child.result != -root.result:
        return True
    return bool(child.result != DRAW and child.plies_to_end + 1 != root.plies_to_end)


@kernel
def _best_child(tree: Tree, proofs: bool) -> int:
    root = tree.nodes[ROOT]
    best, best_rank = 0, (-1.0, 0.0, 0.0)
    for index in children(root):
        child = tree.nodes[index]
        rank = (np.float64(child.visits), mean_value(child) if child.visits else 0.0, np.float64(child.prior))
        if rank > best_rank and not (proofs and _is_outdone(root, child)):
            best, best_rank = index, rank
    return best

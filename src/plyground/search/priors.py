"""The priors of a node's children: a softmax of the network's logits, the top k of them, and noise at the root."""

from math import exp, inf

from plyground.games.compiling import Floats, Ints, Record, kernel
from plyground.search.sampling import log_gamma_draw, softmax_in_place
from plyground.search.tree import Tree, children


@kernel
def softmax_priors(tree: Tree, node: Record, logits: Floats, turned_moves: Ints) -> None:
    """Set the priors to a softmax over the legal moves alone. `turned_moves` maps a move to its index in `logits`."""
    highest = -inf
    for index in children(node):
        highest = max(highest, logits[turned_moves[tree.nodes[index].move]])
    total = 0.0
    for index in children(node):
        child = tree.nodes[index]
        child.prior = exp(logits[turned_moves[child.move]] - highest)
        total += child.prior
    for index in children(node):
        tree.nodes[index].prior /= total


@kernel
def keep_top_priors(tree: Tree, node: Record, top_k: int) -> None:
    """Zero the lowest priors until `top_k` are left, and share their weight out among those."""
    remaining = 1.0
    for _ in range(node.child_count - top_k):
        lowest = -1
        left = 0
        for index in children(node):
            if tree.nodes[index].prior > 0:
                left += 1
                if lowest < 0 or tree.nodes[index].prior <= tree.nodes[lowest].prior:
                    lowest = index
        if left <= top_k:
            break
        remaining -= tree.nodes[lowest].prior
        tree.nodes[lowest].prior = 0.0
    for index in children(node):
        tree.nodes[index].prior /= remaining


@kernel
def mix_in_noise(tree: Tree, root: Record, weight: float, alpha: float) -> None:
    """P = (1 - weight) * p + weight * Dirichlet(alpha), so that self-play also tries unlikely moves."""
    noise = tree.scores[: root.child_count]
    for column in range(len(noise)):
        noise[column] = log_gamma_draw(tree.info, alpha)
    softmax_in_place(noise)
    for column, index in enumerate(children(root)):
        tree.nodes[index].prior = (1 - weight) * tree.nodes[index].prior + weight * noise[column]

"""Many games of self-play at once, each at its own pace, so that the network's batches stay full.

`BatchedSelfPlay` is the Python side. The compiled code below it gives each search its noise and its simulations,
and makes the move when the search has ended.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from plyground.games.bits import mix64
from plyground.games.compiling import Doubles, Floats, Ints, Record, Records, entry_point, kernel
from plyground.games.game import Game
from plyground.games.position import Position
from plyground.games.rules import Line, Rules, outcome_at, push
from plyground.search.batching import GuidedSearch, back_up_leaves
from plyground.search.gumbel import pick_by_gumbel
from plyground.search.mcts import needs_simulation, pick_child, read_root
from plyground.search.priors import mix_in_noise
from plyground.search.sampling import uniform
from plyground.search.settings import PuctSettings
from plyground.search.tree import (
    IDLE,
    MAX_SIMULATIONS,
    ROOT,
    Tree,
    TreeBatch,
    clear,
    empty_trees,
    keep_subtree,
    tree_at,
)

PLAYED_MOVE = np.dtype(
    [
        ("tree", np.int64),
        ("move", np.int64),
        ("value", np.float64),
        ("policy_size", np.int64),  # the number of legal moves, or 0 after a quick search
        ("simulations", np.int64),
        ("finished", np.bool_),
        ("result", np.int64),  # if finished: for the side that would move next
    ]
)


class SelfPlayConfig(NamedTuple):
    """`SelfPlaySettings`, as compiled code reads them."""

    simulations: int
    quick_simulations: int
    quick_share: float
    gumbel: bool
    proofs: bool
    reuse_tree: bool
    noise_weight: float
    noise_alpha: float
    temperatures: Doubles  # (plies,), counted from a game's first search


class MoveBuffer(NamedTuple):
    """Where compiled code writes the moves that it plays, one a row."""

    rows: Records  # of PLAYED_MOVE
    legal_moves: Ints  # (trees, max moves)
    counts: Ints  # (trees, max moves), each legal move's weight in the policy target


class PlayedMove(NamedTuple):
    """A move on one of the boards, and what its search found."""

    board: int
    move: int
    value: float  # for the side that made the move
    policy: dict[int, int]  # the weight of each legal move; empty after a quick search, which teaches no policy
    result: int | None  # once the game is over, for the side that would move next


class BatchedSelfPlay:
    """Games on a number of boards. A round is `collect_leaves`, the network, and `apply_evaluations`.

    The caller runs the network, so that it can work on another batch of games meanwhile.
    """

    def __init__(
        self, game: Game, search: GuidedSearch, settings: PuctSettings, config: SelfPlayConfig, boards: int
    ) -> None:
        self.search = search
        self.config = config
        self.trees = empty_trees(game, boards, max(config.simulations, config.quick_simulations))
        self.trees.infos["simulations"] = IDLE
        self.context = search.context(settings, config.gumbel)
        self.batch = search.batch(max(2, boards))
        self.leaf_count = 0
        self.played = MoveBuffer(np.zeros(boards, PLAYED_MOVE), *np.zeros((2, boards, game.max_moves), np.int64))
        self.free_boards = list(range(boards))

    @property
    def is_busy(self) -> bool:
        """Whether any game is still in progress."""
        return len(self.free_boards) < len(self.trees.infos)

    def start_game(self, position: Position, seed: int) -> int:
        """Start a game on a free board, and return the board."""
        board = self.free_boards.pop()
        ply = position.copy_into(Line(self.trees.states[board], self.trees.keys[board]))
        info = self.trees.infos[board]
        info["root_ply"] = ply
        info["first_ply"] = ply
        info["rng_state"] = seed
        info["simulations"] = 0
        return board

    def collect_leaves(self) -> Floats:
        """Run every search until it needs the network, and return those positions as (leaves, planes, cells).

        The batch is padded to two rows, because ONNX Runtime rounds a batch of one differently.
        """
        self.leaf_count = self.search.gather(self.trees, self.context, self.batch, MAX_SIMULATIONS)
        return self.batch.planes[: max(2, self.leaf_count)]

    def apply_evaluations(self, logits: Floats, values: Floats) -> Iterator[PlayedMove]:
        """Back up the network's answers, and play and yield a move on each board whose search has ended."""
        if self.leaf_count:
            back_up_leaves(self.search.rules, self.trees, self.context, self.batch, logits, values[: self.leaf_count])
        count = play_moves(self.search.rules, self.trees, self.config, self.played)
        for row, legal_moves, counts in zip(*(table[:count].tolist() for table in self.played), strict=True):
            board, move, value, policy_size, simulations, finished, result = row
            self.search.stats.simulations += simulations
            if finished:
                self.free_boards.append(board)
            policy = dict(zip(legal_moves[:policy_size], counts, strict=False))
            yield PlayedMove(board, move, value, policy, result if finished else None)


@entry_point
def play_moves(rules: Rules, trees: TreeBatch, config: SelfPlayConfig, played: MoveBuffer) -> int:
    """Play a move in each tree whose search has ended, and begin its next search. Return the number of moves.

    A search starts with a limit of 0 simulations, which only expands its root. Noise and the real limit come next.
    """
    count = 0
    for index in range(len(trees.infos)):
        tree = tree_at(trees, index)
        if tree.info.simulations == IDLE or needs_simulation(tree, MAX_SIMULATIONS):
            continue
        if tree.info.simulations > 0:
            row = played.rows[count]
            row.tree = index
            child = _choose_move(tree, config, row, played.legal_moves[count], played.counts[count])
            _play_move(rules, tree, config, row, child)
            count += 1
        if tree.info.simulations == 0 and tree.nodes[ROOT].visits > 0:
            _begin_search(tree, config)
    return count


@kernel
def _begin_search(tree: Tree, config: SelfPlayConfig) -> None:
    """Set a search's simulations and add noise to its root's priors.

    With KataGo's playout cap randomisation some searches are quick. They only move the game on, so they get no noise.
    """
    info = tree.info
    info.is_quick = uniform(info) < config.quick_share
    info.simulations = config.quick_simulations if info.is_quick else config.simulations
    info.gumbel_seed = mix64(info.rng_state)
    if not (config.gumbel or info.is_quick):
        mix_in_noise(tree, tree.nodes[ROOT], config.noise_weight, config.noise_alpha)


@kernel
def _choose_move(tree: Tree, config: SelfPlayConfig, row: Record, legal_moves: Ints, counts: Ints) -> int:
    """Write the search's value and policy target, and return the child to play."""
    root = tree.nodes[ROOT]
    best, row.value = read_root(tree, config.proofs, legal_moves, counts)
    row.policy_size = 0 if tree.info.is_quick else root.child_count
    row.simulations = root.visits - 1 - tree.info.inherited
    if config.gumbel and not root.proven:
        return pick_by_gumbel(tree, root, counts, best, config.proofs)
    return pick_child(tree, counts, best, config.temperatures[tree.info.root_ply - tree.info.first_ply])


@kernel
def _play_move(rules: Rules, tree: Tree, config: SelfPlayConfig, row: Record, child: int) -> None:
    """Play the child's move, and make the position after it the root."""
    row.move = tree.nodes[child].move
    push(rules, tree.line, tree.info.root_ply, row.move)
    tree.info.root_ply += 1
    row.finished, row.result = outcome_at(rules, tree.line, tree.info.root_ply)
    tree.info.simulations = IDLE if row.finished else 0
    if config.reuse_tree and not row.finished:
        keep_subtree(tree, child)
    else:
        clear(tree)
    tree.info.inherited = max(0, tree.nodes[ROOT].visits - 1)

"""The search tree, in flat preallocated arrays.

There is one node for each legal move, and a node's children lie side by side. A node's values are from the
side of the player who made its move, so a parent simply prefers the child with the highest.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from plyground.games.arrays import Doubles, Ints, Record, Records
from plyground.games.compiling import kernel
from plyground.games.game import Game
from plyground.games.line import Line
from plyground.games.position import Position

ROOT = 0
WIN, DRAW, LOSS = 1, 0, -1
MAX_SIMULATIONS = 1_000_000
IDLE = -1
"""The simulations of a tree that has no position."""
MAX_NODES = 2**24  # 470 MB; a search stops early if its tree is full

NODE = np.dtype(
    [
        ("visits", np.int32),
        ("value_sum", np.float32),
        ("prior", np.float32),
        ("parent", np.int32),
        ("first_child", np.int32),
        ("child_count", np.int16),  # 0 until the node is expanded
        ("move", np.int16),
        ("proven", np.bool_),  # the game is over here, or its end is forced
        ("result", np.int8),  # if proven: WIN, DRAW or LOSS
        ("plies_to_end", np.int16),  # if proven
    ],
    align=True,
)
CURSOR = np.dtype(
    [
        ("size", np.int64),  # nodes in use
        ("root_ply", np.int64),
        ("leaf", np.int64),  # where the simulation in progress has got to
        ("leaf_ply", np.int64),
        ("simulations", np.int64),  # this tree's own limit
        ("random", np.uint64),
        ("gumbel_seed", np.uint64),  # this and the rest serve self-play
        ("first_ply", np.int64),
        ("is_quick", np.int64),
        ("inherited", np.int64),  # simulations that came with a reused tree
    ]
)


class Tree(NamedTuple):
    """One tree's share of a forest. `moves` and `scores` are scratch space, with room for each legal move."""

    nodes: Records
    cursor: Record
    line: Line
    moves: Ints
    scores: Doubles


class Forest(NamedTuple):
    """Trees that grow side by side, one for each position. They share their scratch space."""

    nodes: Records
    cursors: Records
    states: Ints
    keys: Ints
    moves: Ints
    scores: Doubles


def nodes_needed(game: Game, simulations: int) -> int:
    """The root's visit and each simulation expand at most one node."""
    return min(MAX_NODES, 1 + (simulations + 1) * game.max_moves)


def trees_within(size: int, game: Game, simulations: int) -> int:
    """How many fit in so many bytes, and at least one."""
    return max(1, size // (nodes_needed(game, simulations) * NODE.itemsize))


def bare_forest(game: Game, count: int, simulations: int) -> Forest:
    """Roots with room to grow, and no positions yet."""
    forest = Forest(
        nodes=np.empty((count, nodes_needed(game, simulations)), NODE),
        cursors=np.zeros(count, CURSOR),
        states=np.empty((count, game.max_plies + 1, len(game.start)), np.int64),
        keys=np.empty((count, game.max_plies + 1), np.int64),
        moves=np.empty(game.max_moves, np.int64),
        scores=np.empty(game.max_moves, np.float64),
    )
    forest.nodes[:, ROOT] = 0
    forest.cursors["size"], forest.cursors["simulations"] = 1, simulations
    return forest


def plant(positions: list[Position], simulations: int) -> Forest:
    forest = bare_forest(positions[0].game, len(positions), simulations)
    forest.cursors["root_ply"] = [
        position.copy_into(Line(states, keys))
        for position, states, keys in zip(positions, forest.states, forest.keys, strict=True)
    ]
    return forest


@njit(inline="always")  # type: ignore[untyped-decorator]  # a call could not return the cursor by reference
def tree_in(forest: Forest, index: int) -> Tree:
    line = Line(forest.states[index], forest.keys[index])
    return Tree(forest.nodes[index], forest.cursors[index], line, forest.moves, forest.scores)


@kernel
def clear(tree: Tree) -> None:
    root = tree.nodes[ROOT]
    root.visits, root.value_sum, root.child_count, root.proven = 0, 0.0, 0, False
    tree.cursor.size = 1


@kernel
def children(node: Record) -> range:
    return range(node.first_child, node.first_child + node.child_count)


@kernel
def add_children(tree: Tree, parent: int, count: int) -> None:
    """Give `parent` an unvisited child for each of the first `count` moves in `tree.moves`."""
    tree.nodes[parent].first_child = tree.cursor.size
    tree.nodes[parent].child_count = count
    for index in range(count):
        child = tree.nodes[tree.cursor.size + index]
        child.parent, child.move, child.prior = parent, tree.moves[index], 1 / count
        child.visits = child.child_count = 0
        child.value_sum = 0.0
        child.proven = False
    tree.cursor.size += count


@kernel
def mean_value(node: Record) -> float:
    """Q: the average of the values that have passed through a node, or its result once that is certain."""
    return float(node.result) if node.proven else float(node.value_sum / node.visits)

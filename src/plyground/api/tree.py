"""A finished search's tree as plain objects, and its drawing as text or SVG."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from typing import NamedTuple

import numpy as np

from plyground.games.compiling import Records
from plyground.games.position import Position
from plyground.search.tree import mean_value

ROW_HEIGHT = 36
COLUMN_WIDTH = 190
BOX_WIDTH = 156
MAIN_LINE_COLOUR = "#D55E00"


@dataclass(eq=False)
class Node:
    """A move in a search tree. The root stands for the position that was searched."""

    move: int
    visits: int
    prior: float
    value: float | None
    """Q, the mean result for the side that makes this move, or None if the search never tried it."""
    proven: bool
    """Whether the value is certain."""
    children: list["Node"] = field(default_factory=list, repr=False)
    """The moves that the search explored from here, best first."""

    def rank(self) -> tuple[float, int, float]:
        """A proven win comes first and a proven loss last. Other moves go by their visits, and then their priors."""
        return (self.value or 0.0) if self.proven else 0.0, self.visits, self.prior

    def main_line(self) -> list[int]:
        """Return this move, and then the best explored move at each level below it."""
        line = [self]
        while line[-1].children:
            line.append(line[-1].children[0])
        return [node.move for node in line]


def read_tree(nodes: Records, chosen: int) -> Node:
    """Return the root of the tree that `explored_nodes` copied, with the `chosen` move as its first child."""
    tree: list[Node] = []
    for row in nodes.view(type=np.recarray):
        value = mean_value(row) if row.visits or row.proven else None
        tree.append(Node(int(row.move), int(row.visits), float(row.prior), value, bool(row.proven)))
        if len(tree) > 1:
            tree[row.parent].children.append(tree[-1])
    for node in tree:
        node.children.sort(key=Node.rank, reverse=True)
    tree[0].children.sort(key=lambda child: child.move != chosen)
    return tree[0]


class Branch(NamedTuple):
    """A move that is drawn."""

    node: Node
    name: str
    path: tuple[int, ...]
    """Its place among its siblings, after that of each move that leads to it. On the main line all are 0."""

    @property
    def figures(self) -> str:
        value = "" if self.node.value is None else f" Q={self.node.value:+.2f}"
        return f"N={self.node.visits}{value} P={self.node.prior:.2f}"

    @property
    def title(self) -> str:
        return f"{self.name} (proven)" if self.node.proven else self.name


def branches(node: Node, position: Position, depth: int, width: int, path: tuple[int, ...] = ()) -> Iterator[Branch]:
    """Yield the best `width` moves at each of `depth` levels, each before the moves that follow it."""
    for place, child in enumerate(node.children[:width] if depth > 0 else []):
        yield Branch(child, position.move_name(child.move), (*path, place))
        yield from branches(child, position.after(child.move), depth - 1, width, (*path, place))


def as_text(drawn: list[Branch]) -> str:
    """Return a line for each move, indented under the move that it answers."""
    return "\n".join(f"{'    ' * (len(branch.path) - 1)}{branch.title}  {branch.figures}" for branch in drawn)


def as_svg(drawn: list[Branch]) -> str:
    """Draw the tree from left to right. The main line is the top row, and an edge's width shows its visits."""
    most_visits = max([1, *(branch.node.visits for branch in drawn)])
    heights: dict[tuple[int, ...], int] = {(): ROW_HEIGHT // 2}
    y = ROW_HEIGHT // 2
    shapes = [f'<circle cx="8" cy="{y}" r="6" fill="{MAIN_LINE_COLOUR}"/>']
    for branch in drawn:
        if branch.path[-1] > 0:  # a first move continues its parent's row
            y += ROW_HEIGHT
        heights[branch.path] = y
        x = 48 + COLUMN_WIDTH * (len(branch.path) - 1)
        start = f"{x - COLUMN_WIDTH + BOX_WIDTH},{heights[branch.path[:-1]]}"
        colour = "#999" if any(branch.path) else MAIN_LINE_COLOUR
        thickness = 1 + 5 * branch.node.visits / most_visits
        shapes += [
            f'<path d="M{start} h14 V{y} H{x}" fill="none" stroke="{colour}" stroke-width="{thickness:.1f}"/>',
            f'<rect x="{x}" y="{y - 15}" width="{BOX_WIDTH}" height="30" rx="5" fill="white" stroke="{colour}"/>',
            f'<text x="{x + 6}" y="{y - 2}" font-size="12" font-weight="bold">{escape(branch.title)}</text>',
            f'<text x="{x + 6}" y="{y + 10}" font-size="10">{branch.figures}</text>',
        ]
    width = 20 + COLUMN_WIDTH * max([0, *(len(branch.path) for branch in drawn)])
    size = f'width="{width}" height="{y + ROW_HEIGHT // 2}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif">{"".join(shapes)}</svg>'

"""Connect Four on bitboards.

Bit `7 * column + row` is a cell, counted from the bottom left. The seventh bit of each column stays empty,
so a line of four cannot wrap round the edge.
"""

from pathlib import Path

import numpy as np

from plyground.games.bits import count_bits
from plyground.games.compiling import Floats, Ints, State, kernel
from plyground.games.game import Encoding, Game, Kernels, grid
from plyground.games.patterns import Pattern, combined, contents, count, lines, rectangles
from plyground.games.symmetries import mirror_symmetries

HEIGHT = 6
WIDTH = 7
STRIDE = 7  # bits in a column
MINE, THEIRS = range(2)  # the fields of a state: the stones of the side to move, and the other side's
COLUMN = (1 << HEIGHT) - 1
BOTTOM = sum(1 << STRIDE * column for column in range(WIDTH))
BOARD = BOTTOM * COLUMN
ODD_ROWS = BOTTOM * 0b010101
DIRECTIONS = (1, STRIDE, STRIDE - 1, STRIDE + 1)
COLUMN_NAMES = tuple("1234567")


@kernel
def fours(stones: int, step: int) -> int:
    """The first cell of every run of four stones that lie `step` bits apart."""
    pairs = stones & (stones >> step)
    return pairs & (pairs >> 2 * step)


@kernel
def legal_moves(state: State, earlier: Ints, moves: Ints) -> int:
    empty = ~(state[MINE] | state[THEIRS])
    count = 0
    for column in range(WIDTH):
        moves[count] = column
        count += (empty >> (STRIDE * column + HEIGHT - 1)) & 1  # keep the column if its top cell is free
    return count


@kernel
def landing_cells(state: State) -> int:
    """The lowest empty cell of each column: adding 1 to a column's stones carries into it."""
    return int(((state[MINE] | state[THEIRS]) + BOTTOM) & BOARD)


@kernel
def play(state: State, move: int) -> None:
    stone = landing_cells(state) & (COLUMN << STRIDE * move)
    state[MINE], state[THEIRS] = state[THEIRS], state[MINE] | stone


@kernel
def outcome(state: State, earlier: Ints) -> tuple[bool, int]:
    lines = 0
    for step in DIRECTIONS:
        lines |= fours(state[THEIRS], step)
    if lines:
        return True, -1
    return (state[MINE] | state[THEIRS]) == BOARD, 0


@kernel
def open_line_score(stones: int, blockers: int) -> int:
    """The stones in each line of four that is still open, summed over those lines."""
    total = 0
    for step in DIRECTIONS:
        open_lines = fours(BOARD & ~blockers, step)
        for offset in range(4):
            total += count_bits(open_lines & (stones >> offset * step))
    return total


@kernel
def evaluate(state: State) -> float:
    lead = open_line_score(state[MINE], state[THEIRS]) - open_line_score(state[THEIRS], state[MINE])
    return lead / (abs(lead) + 20)


@kernel
def winning_cells(stones: int) -> int:
    """The cells in which one more stone would make four."""
    cells = 0
    for step in DIRECTIONS:
        two_before = stones << step & stones << 2 * step
        two_after = stones >> step & stones >> 2 * step
        cells |= two_before & (stones << 3 * step | stones >> step)
        cells |= two_after & (stones >> 3 * step | stones << step)
    return cells


@kernel
def encode(states: Ints, planes: Floats) -> None:
    """Fill five planes: my stones, theirs, empty cells, where a stone would land, and whether I moved first.

    `threats` adds three: the empty cells that would give me four, those that would give them four, and the odd rows
    if I moved first or else the even rows.
    """
    mine = states[-1, MINE]
    theirs = states[-1, THEIRS]
    empty = ~(mine | theirs)
    moved_first = count_bits(mine) == count_bits(theirs)
    stones = (mine, theirs, empty, landing_cells(states[-1]), BOARD if moved_first else 0)
    rows = ODD_ROWS if moved_first else ~ODD_ROWS
    boards = (*stones, empty & winning_cells(mine), empty & winning_cells(theirs), rows)
    for plane in range(len(planes)):
        for row in range(HEIGHT):
            for column in range(WIDTH):
                planes[plane, HEIGHT - 1 - row, column] = (boards[plane] >> (STRIDE * column + row)) & 1


def patterns() -> list[Pattern]:
    """The lines of four, small rectangles, each column's stones and threats, and the number of empty cells.

    Lines and threats are read together with who moved first, which decides the rows that a side can win in.
    """
    mine, theirs, empty, landing, moved_first, my_threats, their_threats = range(7)
    stones = (mine, theirs)
    columns = rectangles(HEIGHT, WIDTH, HEIGHT, 1)
    windows = rectangles(HEIGHT, WIDTH, 3, 2) + rectangles(HEIGHT, WIDTH, 2, 3)
    found = [contents(cells, stones) for cells in columns + windows]
    for cells in lines(HEIGHT, WIDTH, 4):
        found.append(combined(contents(cells, (*stones, landing)), count(cells[:1], moved_first)))
    for cells in rectangles(HEIGHT, WIDTH, 3, 1):
        threats = (contents(cells, [my_threats]), contents(cells, [their_threats]))
        found.append(combined(*threats, count(cells[-1:], landing), count(cells[:1], moved_first)))
    return [*found, count(range(HEIGHT * WIDTH), empty)]


def draw(state: State) -> str:
    mine = int(state[MINE])
    theirs = int(state[THEIRS])
    first, second = (mine, theirs) if mine.bit_count() == theirs.bit_count() else (theirs, mine)
    bits = [[STRIDE * column + row for column in range(WIDTH)] for row in reversed(range(HEIGHT))]
    cells = [["X" if first >> bit & 1 else "O" if second >> bit & 1 else "." for bit in row] for row in bits]
    return grid(cells, COLUMN_NAMES, numbered=False)


CONNECT4 = Game(
    name="connect4",
    start=np.zeros(2, np.int64),
    move_names=COLUMN_NAMES,
    max_plies=HEIGHT * WIDTH,
    kernels=Kernels(legal_moves, play, outcome, evaluate=evaluate),
    encodings={
        "threats": Encoding((8, HEIGHT, WIDTH), encode, patterns=patterns),
        "stones": Encoding((5, HEIGHT, WIDTH), encode),
    },
    draw=draw,
    symmetries=mirror_symmetries(HEIGHT, WIDTH),
    colours=("X", "O"),
    solved_positions=Path(__file__).with_name("connect4_decisive.csv"),
)

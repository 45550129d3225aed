"""Hex on a 7x7 board, with no swap rule. Black joins the top edge to the bottom, and White the left to the right.

A move is `7 * row + column`, with a1 at the top left, and its bit is `8 * row + column`. The eighth bit of each row
stays empty, so a chain cannot wrap round the edge. Each row lies half a cell to the right of the row above.
"""

import numpy as np

from plyground.games.bits import lowest_bit
from plyground.games.compiling import Floats, Ints, State, kernel
from plyground.games.game import Encoding, Game, Kernels, Symmetries, grid, square_names

SIZE = 7
CELLS = SIZE * SIZE
STRIDE = 8  # bits in a row
MINE, THEIRS, SIDE = range(3)  # the fields of a state: the stones of the side to move, the other's, and 1 for White
TOP = (1 << SIZE) - 1
LEFT = sum(1 << STRIDE * row for row in range(SIZE))
BOARD = TOP * LEFT
EDGES = ((TOP, TOP << STRIDE * (SIZE - 1)), (LEFT, LEFT << SIZE - 1))  # the two that each side has to join


@kernel
def neighbours(cells: int) -> int:
    """The cells beside any of these. Some of the bits are off the board."""
    later = cells << 1 | cells << STRIDE - 1 | cells << STRIDE
    earlier = cells >> 1 | cells >> STRIDE - 1 | cells >> STRIDE
    return later | earlier


@kernel
def flood(cells: int, stones: int) -> int:
    """These cells, and the stones that a chain joins to any of them."""
    before = 0
    while cells != before:
        before = cells
        cells |= neighbours(cells) & stones
    return cells


@kernel
def legal_moves(state: State, earlier: Ints, moves: Ints) -> int:
    cells = np.uint64(BOARD & ~(state[MINE] | state[THEIRS]))
    count = 0
    while cells:
        bit = lowest_bit(cells)
        moves[count] = bit - bit // STRIDE
        cells &= cells - np.uint64(1)
        count += 1
    return count


@kernel
def play(state: State, move: int) -> None:
    stone = 1 << (move + move // SIZE)
    state[MINE], state[THEIRS] = state[THEIRS], state[MINE] | stone
    state[SIDE] ^= 1


@kernel
def outcome(state: State, earlier: Ints) -> tuple[bool, int]:
    """There are no draws: on a full board, one side has always joined its edges."""
    start, goal = EDGES[1 - state[SIDE]]
    if flood(start & state[THEIRS], state[THEIRS]) & goal:
        return True, -1
    return False, 0


@kernel
def stones_needed(stones: int, empty: int, side: int) -> int:
    """The fewest further stones that would join this side's edges, or `CELLS` if it is cut off."""
    start, goal = EDGES[side]
    reached = flood(start & stones, stones)
    for needed in range(CELLS):
        if reached & goal:
            return needed
        reached = flood(reached | (neighbours(reached) | start) & empty, stones)
    return CELLS


@kernel
def evaluate(state: State) -> float:
    empty = BOARD & ~(state[MINE] | state[THEIRS])
    lead = stones_needed(state[THEIRS], empty, 1 - state[SIDE]) - stones_needed(state[MINE], empty, state[SIDE])
    return lead / (abs(lead) + 3)


@kernel
def joined_to_an_edge(stones: int, side: int) -> int:
    start, goal = EDGES[side]
    return flood((start | goal) & stones, stones)


@kernel
def encode(states: Ints, planes: Floats) -> None:
    """Fill six planes: my stones, theirs, the empty cells, and whether I am Black, which says what my edges are.

    The last two are my stones that are joined to one of my edges, and the same for theirs.
    """
    mine = states[-1, MINE]
    theirs = states[-1, THEIRS]
    side = states[-1, SIDE]
    stones = (mine, theirs, ~(mine | theirs), 0 if side else BOARD)
    boards = (*stones, joined_to_an_edge(mine, side), joined_to_an_edge(theirs, 1 - side))
    for plane in range(len(boards)):
        for row in range(SIZE):
            for column in range(SIZE):
                planes[plane, row, column] = (boards[plane] >> (STRIDE * row + column)) & 1


def draw(state: State) -> str:
    black, white = state[[THEIRS, MINE] if state[SIDE] else [MINE, THEIRS]].tolist()
    bits = [[STRIDE * row + column for column in range(SIZE)] for row in range(SIZE)]
    cells = [["X" if black >> bit & 1 else "O" if white >> bit & 1 else "." for bit in row] for row in bits]
    return grid(cells, "abcdefg", hexagonal=True)


HALF_TURN = np.stack([np.arange(CELLS), np.arange(CELLS)[::-1]])  # any reflection would also exchange the sides' edges

HEX7 = Game(
    name="hex7",
    start=np.zeros(3, np.int64),
    move_names=square_names(SIZE),
    max_plies=CELLS,
    kernels=Kernels(legal_moves, play, outcome, evaluate=evaluate),
    encodings={"stones": Encoding((6, SIZE, SIZE), encode)},
    draw=draw,
    symmetries=Symmetries(HALF_TURN, HALF_TURN),
    colours=("Black (X)", "White (O)"),
    solvable=False,  # a game ends with much of the board empty
)

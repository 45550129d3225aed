"""Gomoku on a 9x9 board: five or more stones in a row win.

A move is `9 * row + column`, with a1 at the top left. The board does not fit one word, so a bitboard is a pair of
words, for the top five rows and for the bottom four. Each row has a tenth bit that stays empty, so a line of five
cannot wrap round the edge.
"""

import numpy as np

from plyground.games.bits import count_bits, lowest_bit
from plyground.games.compiling import Floats, Ints, State, kernel
from plyground.games.game import Encoding, Game, Kernels, grid, square_names
from plyground.games.symmetries import square_symmetries

Bitboard = tuple[int, int]

SIZE = 9
STRIDE = 10  # bits in a row
TOP_CELLS = 5 * SIZE
TOP_BITS = 5 * STRIDE
TOP = sum(((1 << SIZE) - 1) << STRIDE * row for row in range(5))  # every cell of each word
BOTTOM = TOP >> STRIDE
MINE, THEIRS = 0, 2  # where a state holds the bitboard of the side to move, and that of the other side
DIRECTIONS = (1, STRIDE, STRIDE - 1, STRIDE + 1)


@kernel
def stones_of(state: State, side: int) -> Bitboard:
    return state[side], state[side + 1]


@kernel
def cells_without(stones: Bitboard) -> Bitboard:
    return TOP & ~stones[0], BOTTOM & ~stones[1]


@kernel
def both(first: Bitboard, second: Bitboard) -> Bitboard:
    return first[0] & second[0], first[1] & second[1]


@kernel
def empty_cells(state: State) -> Bitboard:
    return both(cells_without(stones_of(state, MINE)), cells_without(stones_of(state, THEIRS)))


@kernel
def shifted(stones: Bitboard, bits: int) -> Bitboard:
    """`stones >> bits`, as if the two words were one."""
    top, bottom = stones
    carried = bottom & ((1 << bits) - 1)
    return top >> bits | carried << (TOP_BITS - bits), bottom >> bits


@kernel
def fives(stones: Bitboard, step: int) -> Bitboard:
    """The first cell of every run of five stones that lie `step` bits apart."""
    pairs = both(stones, shifted(stones, step))
    fours = both(pairs, shifted(pairs, 2 * step))
    return both(fours, shifted(fours, step))


@kernel
def locate(cell: int) -> tuple[int, int]:
    """The word of a bitboard that holds this cell, and its bit there."""
    word = int(cell >= TOP_CELLS)
    return word, cell + cell // SIZE - word * TOP_BITS


@kernel
def legal_moves(state: State, earlier: Ints, moves: Ints) -> int:
    empty = empty_cells(state)
    count = 0
    for word in range(2):
        cells = np.uint64(empty[word])
        while cells:
            bit = lowest_bit(cells)
            moves[count] = word * TOP_CELLS + bit - bit // STRIDE
            cells &= cells - np.uint64(1)
            count += 1
    return count


@kernel
def play(state: State, move: int) -> None:
    word, bit = locate(move)
    state[MINE + word] |= 1 << bit
    for word in range(2):
        state[MINE + word], state[THEIRS + word] = state[THEIRS + word], state[MINE + word]


@kernel
def outcome(state: State, earlier: Ints) -> tuple[bool, int]:
    lines = 0
    for step in DIRECTIONS:
        top, bottom = fives(stones_of(state, THEIRS), step)
        lines |= top | bottom
    if lines:
        return True, -1
    return empty_cells(state) == (0, 0), 0


@kernel
def open_line_score(stones: Bitboard, blockers: Bitboard) -> int:
    """Score each line of five that is still open: 1, 4, 16 or 64 for one, two, three or four stones in it."""
    total = 0
    for step in DIRECTIONS:
        open_lines = fives(cells_without(blockers), step)
        for word in range(2):
            one = two = three = four = 0  # the lines with at least so many stones
            for offset in range(5):
                held = open_lines[word] & shifted(stones, offset * step)[word]
                four |= three & held
                three |= two & held
                two |= one & held
                one |= held
            total += count_bits(one) + 3 * count_bits(two) + 12 * count_bits(three) + 48 * count_bits(four)
    return total


@kernel
def evaluate(state: State) -> float:
    mine = stones_of(state, MINE)
    theirs = stones_of(state, THEIRS)
    lead = open_line_score(mine, theirs) - open_line_score(theirs, mine)
    return lead / (abs(lead) + 100)


@kernel
def encode(states: Ints, planes: Floats) -> None:
    """Fill three planes: my stones, theirs, and the empty cells."""
    state = states[-1]
    boards = (stones_of(state, MINE), stones_of(state, THEIRS), empty_cells(state))
    for plane in range(len(boards)):
        for row in range(SIZE):
            for column in range(SIZE):
                word, bit = locate(SIZE * row + column)
                planes[plane, row, column] = (boards[plane][word] >> bit) & 1


def draw(state: State) -> str:
    planes = np.zeros((3, SIZE, SIZE), np.float32)
    encode(state[None], planes)
    mine, theirs, _ = planes
    marks = "XO." if mine.sum() == theirs.sum() else "OX."
    return grid([[marks[plane] for plane in row] for row in planes.argmax(axis=0)], "abcdefghi")


GOMOKU9 = Game(
    name="gomoku9",
    start=np.zeros(4, np.int64),
    move_names=square_names(SIZE),
    max_plies=SIZE * SIZE,
    kernels=Kernels(legal_moves, play, outcome, evaluate=evaluate),
    encodings={"stones": Encoding((3, SIZE, SIZE), encode)},
    draw=draw,
    symmetries=square_symmetries(SIZE),
    colours=("Black (X)", "White (O)"),
    solvable=False,  # a game ends with most of the board empty
)

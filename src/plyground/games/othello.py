"""Othello on bitboards.

Bit `8 * row + column` is a square, with a1 at the top left. The 6x6 game uses the top left of the same 64
bits, so both sizes share every kernel. A move is `size * row + column`, and `size * size` is the pass.
"""

import re
from functools import partial

import numpy as np

from plyground.games.bits import ONE, ZERO, count_bits, lowest_bit
from plyground.games.compiling import Floats, Ints, State, kernel
from plyground.games.game import Encoding, Game, Kernels, grid, square_names
from plyground.games.patterns import Pattern, contents, count, lines, rectangles
from plyground.games.symmetries import square_symmetries
from plyground.system.errors import UserError

# The fields of a state. PLAYABLE is kept up to date by `play`, because nearly every kernel needs it.
MINE, THEIRS, PLAYABLE, BOARD, SIZE, SIDE = range(6)
STEPS = (1, 7, 8, 9)  # the shifts to a neighbour along a row, a column and the two diagonals
INNER_COLUMNS = np.uint64(0x7E7E7E7E7E7E7E7E)


@kernel
def runs_from(start: np.uint64, theirs: np.uint64, step: int) -> tuple[np.uint64, np.uint64]:
    """The unbroken runs of their discs that lead from `start`, towards higher bits and towards lower."""
    if step != 8:
        theirs &= INNER_COLUMNS  # a run that reached the edge would wrap into the next row
    up = (start << step) & theirs
    down = (start >> step) & theirs
    for _ in range(5):
        up |= (up << step) & theirs
        down |= (down >> step) & theirs
    return up, down


@kernel
def playable(mine: np.uint64, theirs: np.uint64, board: np.uint64) -> np.uint64:
    """The empty squares at the far end of a run of their discs."""
    ends = ZERO
    for step in STEPS:
        up, down = runs_from(mine, theirs, step)
        ends |= (up << step) | (down >> step)
    return ends & board & ~(mine | theirs)


@kernel
def flipped(disc: np.uint64, mine: np.uint64, theirs: np.uint64) -> np.uint64:
    """The runs of their discs between the new disc and one of mine."""
    flips = ZERO
    for step in STEPS:
        up, down = runs_from(disc, theirs, step)
        flips |= up if (up << step) & mine else ZERO
        flips |= down if (down >> step) & mine else ZERO
    return flips


@kernel
def bitboards(state: State) -> tuple[np.uint64, np.uint64, np.uint64]:
    return np.uint64(state[MINE]), np.uint64(state[THEIRS]), np.uint64(state[BOARD])


@kernel
def legal_moves(state: State, earlier: Ints, moves: Ints) -> int:
    squares = np.uint64(state[PLAYABLE])
    size = state[SIZE]
    if not squares:
        moves[0] = size * size
        return 1
    count = 0
    while squares:
        bit = lowest_bit(squares)
        moves[count] = size * (bit >> 3) + (bit & 7)
        squares &= squares - ONE
        count += 1
    return count


@kernel
def play(state: State, move: int) -> None:
    mine, theirs, board = bitboards(state)
    size = state[SIZE]
    if move < size * size:
        disc = ONE << (move + (8 - size) * (move // size))
        flips = flipped(disc, mine, theirs)
        mine |= disc | flips
        theirs &= ~flips
    state[MINE] = theirs
    state[THEIRS] = mine
    state[PLAYABLE] = playable(theirs, mine, board)
    state[SIDE] ^= 1


@kernel
def outcome(state: State, earlier: Ints) -> tuple[bool, int]:
    mine, theirs, board = bitboards(state)
    if state[PLAYABLE] or playable(theirs, mine, board):
        return False, 0
    return True, np.sign(count_bits(mine) - count_bits(theirs))


@kernel
def evaluate(state: State) -> float:
    """Score corners and mobility as good, and the squares diagonally inside empty corners as bad."""
    mine, theirs, board = bitboards(state)
    lead = count_bits(state[PLAYABLE]) - count_bits(playable(theirs, mine, board))
    last = state[SIZE] - 1
    for corner, inside in ((0, 9), (last, last + 7), (8 * last, 8 * last - 7), (9 * last, 9 * last - 9)):
        square, worth = (ONE << corner, 10) if (mine | theirs) & (ONE << corner) else (ONE << inside, -4)
        lead += worth * (count_bits(mine & square) - count_bits(theirs & square))
    return float(lead / (abs(lead) + 20))


@kernel
def encode(states: Ints, planes: Floats) -> None:
    """Fill four planes: my discs, theirs, empty squares, and the squares where I can play."""
    state = states[-1]
    boards = (state[MINE], state[THEIRS], ~(state[MINE] | state[THEIRS]), state[PLAYABLE])
    for plane in range(len(boards)):
        for row in range(state[SIZE]):
            for column in range(state[SIZE]):
                planes[plane, row, column] = (boards[plane] >> (8 * row + column)) & 1


def patterns(size: int) -> list[Pattern]:
    """The discs in whole lines, corners and small rectangles; my moves in each row; and the moves and squares left."""
    mine, theirs, empty, moves = range(4)
    corners = [rectangles(size, size, 3, 3)[0], rectangles(size, size, 2, 4)[0]]  # the views give the other corners
    groups = lines(size, size, size) + corners + rectangles(size, size, 2, 3)
    board = range(size * size)
    return [
        *(contents(cells, (mine, theirs)) for cells in groups),
        *(contents(cells, [moves]) for cells in rectangles(size, size, 1, size)),
        count(board, moves),
        count(board, empty),
    ]


def state_from(squares: str, size: int, side: int) -> State:
    """The state of a board written row by row, with X for Black and O for White."""

    def bits_of(marks: str) -> np.uint64:
        return np.uint64(sum(1 << 8 * (at // size) + at % size for at, mark in enumerate(squares) if mark in marks))

    mine = bits_of("XO"[side])
    theirs = bits_of("OX"[side])
    board = bits_of("XO-.")
    return np.array([mine, theirs, playable(mine, theirs, board), board, size, side], np.uint64).view(np.int64)


def setup(text: str, size: int) -> tuple[State, int] | None:
    """Read every square, then the side to move, as Edax's OBF files write them."""
    written = re.fullmatch(rf"([XO.-]{{{size * size}}})\s+([XO]);?", text.strip().upper())
    if written is None:
        return None
    side = "XO".index(written[2])
    return state_from(written[1], size, side), side


def ownership(state: State) -> list[int]:
    mine, theirs, board = state[[MINE, THEIRS, BOARD]].tolist()
    return [(mine >> bit & 1) - (theirs >> bit & 1) for bit in range(64) if board >> bit & 1]


def draw(state: State) -> str:
    size = int(state[SIZE])
    black, white = state[[THEIRS, MINE] if state[SIDE] else [MINE, THEIRS]].tolist()
    bits = [[8 * row + column for column in range(size)] for row in range(size)]
    cells = [["X" if black >> bit & 1 else "O" if white >> bit & 1 else "." for bit in row] for row in bits]
    return grid(cells, "abcdefgh"[:size])


def start_state(size: int) -> State:
    centre = "OX" + "-" * (size - 2) + "XO"
    return state_from(centre.center(size * size, "-"), size, side=0)


def gtp_setup(state: State) -> list[str]:
    size = int(state[SIZE])
    if not np.array_equal(state, start_state(size)):
        raise UserError("GTP has no command to set up an Othello board. Give the position as the moves played.")
    return [f"boardsize {size}", "clear_board"]


def othello(size: int) -> Game:
    return Game(
        name=f"othello{size}",
        start=start_state(size),
        move_names=(*square_names(size), "pass"),
        max_plies=2 * size * size,  # every second ply at least places a disc
        kernels=Kernels(legal_moves, play, outcome, evaluate=evaluate),
        encodings={"discs": Encoding((4, size, size), encode, patterns=partial(patterns, size))},
        draw=draw,
        symmetries=square_symmetries(size, extra_moves=1),
        colours=("Black (X)", "White (O)"),
        setup=partial(setup, size=size),
        ownership=ownership,
        gtp_setup=gtp_setup,
        perft_endings="counted",
    )


OTHELLO6 = othello(6)
OTHELLO8 = othello(8)

"""Tic-tac-toe. A state is nine cells (1 mine, -1 theirs, 0 empty), always seen by the side to move."""

from plyground.games import Encoding, Game, Kernels, grid, rule, square_names, square_symmetries

LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


@rule
def legal_moves(state, earlier, moves):
    count = 0
    for cell in range(9):
        if state[cell] == 0:
            moves[count] = cell
            count += 1
    return count


@rule
def play(state, move):
    state[move] = 1
    state *= -1  # now it is the other side's turn


@rule
def outcome(state, earlier):
    for a, b, c in LINES:
        if state[a] + state[b] + state[c] == -3:
            return True, -1  # the side that just moved has a line, so the side to move has lost
    return (state != 0).all(), 0


@rule
def encode(states, planes):
    for cell in range(9):
        mark = states[-1, cell]
        planes[mark + 1, cell // 3, cell % 3] = 1  # a plane each for theirs, empty and mine


def draw(state):
    marks = {0: ".", 1: "X", -1: "O"} if state.sum() == 0 else {0: ".", 1: "O", -1: "X"}
    return grid([[marks[cell] for cell in row] for row in state.reshape(3, 3)], "abc")


GAME = Game(
    name="tictactoe",
    start=[0] * 9,
    move_names=square_names(3),
    max_plies=9,
    kernels=Kernels(legal_moves, play, outcome),
    encodings={"marks": Encoding((3, 3, 3), encode)},
    draw=draw,
    symmetries=square_symmetries(3),
    colours=("X", "O"),
)

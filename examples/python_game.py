"""Clobber, in plain Python. A stone takes an enemy stone beside it, and the first side that cannot move has lost."""

import numpy as np

import plyground
from plyground.games import PythonGame, grid, square_names

CELLS = square_names(4)
ROUTES = [(a, b) for a in range(16) for b in range(16) if abs(a // 4 - b // 4) + abs(a % 4 - b % 4) == 1]


class Clobber(PythonGame):
    """A state is the board as text, and the marks of the side to move and of the other."""

    name = "clobber"
    move_names = tuple(CELLS[origin] + CELLS[target] for origin, target in ROUTES)
    max_plies = 15
    colours = ("X", "O")

    def start(self):
        return "XOXOOXOX" * 2, "X", "O"

    def legal_moves(self, state):
        board, mine, theirs = state
        return [move for move, (origin, target) in enumerate(ROUTES) if board[origin] + board[target] == mine + theirs]

    def play(self, state, move):
        board, mine, theirs = state
        origin, target = ROUTES[move]
        cells = list(board)
        cells[origin] = "."
        cells[target] = mine
        return "".join(cells), theirs, mine

    def result(self, state):
        return None if self.legal_moves(state) else -1

    def planes(self, state):
        board, mine, theirs = state
        return np.reshape([[cell == mark for cell in board] for mark in (mine, theirs, ".")], (3, 4, 4))

    def draw(self, state):
        return grid(np.reshape(list(state[0]), (4, 4)), "abcd")


GAME = Clobber()

if __name__ == "__main__":
    print(plyground.match(GAME, "rollout:sims=100", "random", games=20))

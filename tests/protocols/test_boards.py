"""The boards that the web page gets for games that it has no rules for."""

import pytest
from support import CLOBBER, random_game

import plyground
from plyground.games import PythonGame, grid, square_names
from plyground.protocols.boards import board_of


def clicks_by_move(position):
    """The row and column of each cell to click, for the name of each legal move."""
    board = board_of(position.game).describe(position)
    places = [(cell["row"], cell["column"]) for cell in board["cells"]]
    clicks = zip(position.legal_moves, board["clicks"], strict=True)
    return {position.move_name(move): [places[cell] for cell in cells] for move, cells in clicks}


@pytest.mark.parametrize("name", ["gomoku9", "hex7", "othello6", CLOBBER])
def test_the_cells_to_click_are_those_in_the_moves_name(name):
    for position in random_game(plyground.game(name), seed=1):
        for move, places in clicks_by_move(position).items():
            assert ("".join(f"{'abcdefghi'[column]}{row + 1}" for row, column in places) or "pass") == move


@pytest.mark.parametrize(
    ("name", "cells", "hexagonal", "moves", "move", "clicks"),
    [
        ("hex(board_size=5)", 25, True, "", "b3", [(2, 1)]),
        ("havannah(board_size=4)", 37, True, "", "d4", [(3, 3)]),
        ("breakthrough(rows=6,columns=6)", 36, False, "", "a5b4", [(1, 0), (2, 1)]),
        ("othello", 64, False, "", "d3", [(2, 3)]),
        ("go(board_size=5)", 25, False, "B_a2 W_a1", "B_b1", [(4, 1)]),  # which captures a1
        ("chess", 64, False, "e4 a6 e5 d5", "exd6", [(3, 4), (2, 3)]),
    ],
)
def test_openspiels_text_is_read_as_a_grid(name, cells, hexagonal, moves, move, clicks):
    pytest.importorskip("pyspiel")
    game = plyground.game(f"openspiel:{name}")
    position = game.position(moves)
    board = board_of(game).describe(position)
    assert (len(board["cells"]), board["hexagonal"], clicks_by_move(position)[move]) == (cells, hexagonal, clicks)


@pytest.mark.parametrize("name", ["mancala", "nim", "twixt"])
def test_text_that_a_grid_would_not_show_whole_stays_text(name):
    pytest.importorskip("pyspiel")
    assert board_of(plyground.game(f"openspiel:{name}")) is None


class Lights(PythonGame):
    """A move switches a light and the next, so the change does not show which of them was chosen."""

    name = "lights"
    move_names = square_names(2)
    max_plies = 6

    def start(self):
        return (0, 0, 0, 0)

    def legal_moves(self, state):
        return range(4)

    def play(self, state, move):
        return tuple(light ^ (cell in (move, (move + 1) % 4)) for cell, light in enumerate(state))

    def result(self, state):
        return None

    def planes(self, state):
        return [[state]]

    def draw(self, state):
        return grid([map(str, state[:2]), map(str, state[2:])], "ab")


def test_a_move_that_changes_several_cells_is_found_by_its_name_and_shared_marks_are_nobodys():
    position = plyground.game(Lights()).position("a1")
    assert clicks_by_move(position) == {"a1": [(0, 0)], "b1": [(0, 1)], "a2": [(1, 0)], "b2": [(1, 1)]}
    cells = board_of(position.game).describe(position)["cells"]
    assert [(cell["text"], cell["side"]) for cell in cells] == [("1", None), ("1", None), ("0", None), ("0", None)]

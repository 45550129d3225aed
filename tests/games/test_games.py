"""Connect Four and Othello against oracles, and positions as text."""

from functools import reduce

import numpy as np
import pytest
from support import TICTACTOE, random_game

import plyground
from plyground.games.check import perft, planes_of


@pytest.mark.parametrize(
    ("name", "theirs"), [("connect4", "connect_four"), ("othello8", "othello"), (TICTACTOE, "tic_tac_toe")]
)
def test_rules_agree_with_openspiel_move_by_move(name, theirs):
    oracle = pytest.importorskip("pyspiel").load_game(theirs)
    for seed in range(200):
        state = oracle.new_initial_state()
        for position in random_game(plyground.game(name), seed):
            if position.moves:
                state.apply_action(position.moves[-1])
            assert position.finished == state.is_terminal()
            assert sorted(position.legal_moves) == state.legal_actions()
            assert position.finished or position.side == state.current_player()
        assert position.result == state.returns()[position.side]


def slow_othello_flips(board, square, mover):
    flips = []
    for step in [(dr, dc) for dr in (-1, 0, 1) for dc in (-1, 0, 1) if dr or dc]:
        run, at = [], (square[0] + step[0], square[1] + step[1])
        while board.get(at) == 1 - mover:
            run, at = [*run, at], (at[0] + step[0], at[1] + step[1])
        flips += run if board.get(at) == mover else []
    return flips


def test_othello6_agrees_with_a_square_by_square_oracle(othello6):
    for seed in range(30):
        board = {(2, 3): 0, (3, 2): 0, (2, 2): 1, (3, 3): 1}
        positions = random_game(othello6, seed)
        for position, move in zip(positions, positions[-1].moves, strict=False):
            empty = [divmod(at, 6) for at in range(36) if divmod(at, 6) not in board]
            legal = [
                6 * row + column for row, column in empty if slow_othello_flips(board, (row, column), position.side)
            ]
            assert sorted(position.legal_moves) == (legal or [36])
            if move != 36:
                turned = slow_othello_flips(board, divmod(move, 6), position.side)
                board |= dict.fromkeys([divmod(move, 6), *turned], position.side)
        lead = sum(1 if colour == positions[-1].side else -1 for colour in board.values())
        assert positions[-1].result == np.sign(lead)


def test_othello8_perft_matches_aart_biks_table():
    start = plyground.game("othello8").position()
    leaves = [4, 12, 56, 244, 1396, 8200, 55092, 390216, 3005288, 24571284]
    assert [perft(start, depth) for depth in range(1, 11)] == leaves


def test_perft_counts_early_endings_only_when_asked(connect4, tictactoe):
    assert [perft(connect4.position(), depth) for depth in (0, 1, 7, 8)] == [1, 7, 823536, 5673234]
    assert perft(tictactoe.position(), 9) == 127872
    assert perft(tictactoe.position(), 9, count_finished=True) == 255168


def test_feinsteins_perfect_6x6_line_ends_16_to_20(othello6):
    end = othello6.position(
        "c2 b4 c5 d2 e4 e3 d1 c1 b1 d5 d6 f4 b3 b2 f3 f2 e2 b6 a4 c6 a6 a2 b5 a5 e6 e5 a3 a1 f5 f6 pass e1 f1"
    )
    board = othello6.draw(end.state)
    assert end.finished
    assert (board.count("X"), board.count("O"), end.verdict()) == (16, 20, "White (O) wins")


@pytest.mark.parametrize("side", "XO")
def test_an_even_othello_board_is_finished_and_drawn(side):
    end = plyground.game("othello8").position("X" * 32 + "O" * 32 + f" {side}")
    assert (end.finished, end.result, end.verdict()) == (True, 0, "Drawn")


def test_the_last_bit_of_the_board_is_playable():
    position = plyground.game("othello8").position("-" * 61 + "XO- X")
    assert [position.move_name(move) for move in position.legal_moves] == ["h8"]
    assert position.after(63).verdict() == "Black (X) wins"


@pytest.mark.parametrize("symmetry", range(8))
def test_all_othello_symmetries_commute_with_moves_and_planes(othello6, symmetry):
    cells, moves = (table[symmetry] for table in othello6.symmetries)
    squares = np.empty(36, str)
    squares[cells] = list("--------------OX----XO--------------")
    end = random_game(othello6, symmetry)[20]
    image = reduce(lambda at, move: at.after(moves[move]), end.moves, othello6.position("".join(squares) + " X"))
    assert np.array_equal(planes_of(image, "discs").reshape(4, 36)[:, cells], planes_of(end, "discs").reshape(4, 36))
    assert sorted(image.legal_moves) == sorted(moves[end.legal_moves])
    assert moves[36] == 36


def test_planes_are_from_the_movers_side(connect4):
    mine, theirs, empty, landing, moved_first = planes_of(connect4.position("445"), "stones")
    assert np.argwhere(mine).tolist() == [[4, 3]]
    assert np.argwhere(theirs).tolist() == [[5, 3], [5, 4]]
    assert (empty.sum(), landing[3, 3], landing.sum(), moved_first.sum()) == (39, 1, 7, 0)


def test_threat_planes_mark_the_empty_cells_that_complete_a_four(connect4):
    lines = [
        [(row + k * down, column + k * right) for k in range(4)]
        for row, column in np.ndindex(6, 7)
        for down, right in ((0, 1), (1, 0), (1, 1), (1, -1))
        if row + 3 * down < 6 and 0 <= column + 3 * right < 7
    ]
    for position in (position for seed in range(20) for position in random_game(connect4, seed)):
        planes = planes_of(position, "threats")
        assert np.array_equal(planes[:5], planes_of(position, "stones"))
        for stones, threats in ((planes[0], planes[5]), (planes[1], planes[6])):
            gaps = ([cell for cell in line if not stones[cell]] for line in lines)
            assert set(map(tuple, np.argwhere(threats))) == {g[0] for g in gaps if len(g) == 1 and planes[2][g[0]]}
        assert planes[7].sum(1).tolist() == ([7, 0] if position.side else [0, 7]) * 3


def test_rules_and_planes_can_read_the_history(ring):
    position = ring.position("m0 m0")
    assert position.legal_moves.tolist() == [0, 700]
    assert planes_of(position, "trail")[:, 0].argmax(axis=1).tolist() == [2, 1, 0]


@pytest.mark.parametrize("text", ["4453", "4 4 5 3", " 4,4, 5;3 ", "START 4453"])
def test_positions_are_read_as_people_write_them(connect4, text):
    assert connect4.position(text).moves == (3, 3, 4, 2)


def test_othello_moves_ignore_case_and_spaces(othello6):
    assert str(othello6.position("C2B4 c5")) == "c2 b4 c5"


@pytest.mark.parametrize(
    ("text", "message"),
    [("4444444", "move 7: '4' is not a legal move"), ("48", "move 2: '8'"), ("12121213", "after the end of the game")],
)
def test_illegal_positions_name_the_move(connect4, text, message):
    with pytest.raises(plyground.UserError, match=message):
        connect4.position(text)

"""Connect Four, Othello, Gomoku and Hex against oracles, and positions as text."""

from functools import reduce

import numpy as np
import pytest
from support import TICTACTOE, random_game

import plyground
from plyground.games.check import perft


@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        ("connect4", "connect_four"),
        ("othello8", "othello"),
        ("gomoku9", "gomoku(size=9)"),
        ("hex7", "hex(board_size=7)"),
        (TICTACTOE, "tic_tac_toe"),
    ],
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


GOMOKU_LINES = [
    [(row + k * down, column + k * right) for k in range(5)]
    for row, column in np.ndindex(9, 9)
    for down, right in ((0, 1), (1, 0), (1, 1), (1, -1))
    if row + 4 * down < 9 and 0 <= column + 4 * right < 9
]


def test_every_line_of_five_wins_gomoku_and_so_does_a_longer_one():
    gomoku = plyground.game("gomoku9")
    for line in GOMOKU_LINES:
        black = [9 * row + column for row, column in line]
        white = [cell for cell in range(81) if cell not in black]
        moves = np.column_stack([black, white[:5]]).ravel()[:-1]
        assert reduce(lambda at, move: at.after(move), moves, gomoku.position()).verdict() == "Black (X) wins"
    assert gomoku.position("a1 a9 b1 c9 c1 e9 e1 g9 f1 i9 d1").verdict() == "Black (X) wins"
    assert not gomoku.position("g1 a9 h1 c9 i1 e9 a2 g9 b2").finished


def test_a_full_gomoku_board_is_drawn():
    gomoku = plyground.game("gomoku9")
    black = [cell for cell in range(81) if (cell // 9 + cell % 9 // 2) % 2 == 0]
    white = [cell for cell in range(81) if cell not in black]
    moves = [*np.column_stack([black[:-1], white]).ravel(), black[-1]]
    assert gomoku.kernels.outcome(reduce(lambda at, move: at.after(move), moves, gomoku.position()).state, []) == (
        True,
        0,
    )


def test_gomokus_evaluation_agrees_with_a_line_by_line_count():
    gomoku = plyground.game("gomoku9")
    for position in random_game(gomoku, 0)[:-1:4]:
        mine, theirs, _ = position.planes("stones")
        counts = [[int(sum(stones[cell] for cell in line)) for stones in (mine, theirs)] for line in GOMOKU_LINES]
        lead = sum(4 ** (a - 1) if a else -(4 ** (b - 1)) for a, b in counts if bool(a) != bool(b))
        assert gomoku.kernels.evaluate(position.state) == lead / (abs(lead) + 100)


def test_hex_counts_the_stones_that_each_side_needs_and_marks_chains_that_reach_an_edge():
    hex7 = plyground.game("hex7")
    position = hex7.position("d1 a7 d2 f4 c3")  # Black needs 4 more stones, and White, who is to move, 5
    assert hex7.kernels.evaluate(position.state) == pytest.approx(-1 / 4)
    *_, is_black, mine, theirs = position.planes("stones")
    assert (is_black.sum(), np.argwhere(mine).tolist()) == (0, [[6, 0]])
    assert np.argwhere(theirs).tolist() == [[0, 3], [1, 3], [2, 2]]
    assert hex7.draw(position.state).splitlines()[2:4] == ["   2 . . . X . . .", "    3 . . X . . . ."]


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
    assert np.array_equal(image.planes("discs").reshape(4, 36)[:, cells], end.planes("discs").reshape(4, 36))
    assert sorted(image.legal_moves) == sorted(moves[end.legal_moves])
    assert moves[36] == 36


def test_planes_are_from_the_movers_side(connect4):
    mine, theirs, empty, landing, moved_first = connect4.position("445").planes("stones")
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
        planes = position.planes("threats")
        assert np.array_equal(planes[:5], position.planes("stones"))
        for stones, threats in ((planes[0], planes[5]), (planes[1], planes[6])):
            gaps = ([cell for cell in line if not stones[cell]] for line in lines)
            assert set(map(tuple, np.argwhere(threats))) == {g[0] for g in gaps if len(g) == 1 and planes[2][g[0]]}
        assert planes[7].sum(1).tolist() == ([7, 0] if position.side else [0, 7]) * 3


def test_rules_and_planes_can_read_the_history(ring):
    position = ring.position("m0 m0")
    assert position.legal_moves.tolist() == [0, 700]
    assert position.planes("trail")[:, 0].argmax(axis=1).tolist() == [2, 1, 0]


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

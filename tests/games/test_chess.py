"""Our chess against python-chess, and against published perft tables."""

import chess as oracle
import numpy as np
import pytest

import plyground
from plyground.games.check import perft
from plyground.games.chess.fen import as_fen

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
PROMOTIONS = "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1"
PINNED_PAWNS = "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1"
LOCKED_KINGS = "k7/8/p1p1p1p1/P1P1P1P1/8/8/8/7K b - - 40 60"
SHUFFLE = "g1f3 g8f6 f3g1 f6g8 "


def random_games(chess, seeds):
    """Our position and the oracle's board, at every ply."""
    for seed in seeds:
        fen = (oracle.STARTING_FEN, KIWIPETE, PROMOTIONS, PINNED_PAWNS, LOCKED_KINGS)[seed % 5]
        rng, position, board = np.random.default_rng(seed), chess.position(fen), oracle.Board(fen)
        yield position, board
        while not position.finished:
            move = rng.choice(position.legal_moves)
            board.push_uci(position.move_name(move))
            position = position.after(move)
            yield position, board


def ending_of(board):
    endings = {
        "mate": board.is_checkmate(),
        "stalemate": board.is_stalemate(),
        "material": board.is_insufficient_material(),
        "fifty moves": board.is_fifty_moves(),
        "repetition": board.is_repetition(),
    }
    return next((ending for ending, holds in endings.items() if holds), None)


def test_random_games_agree_with_python_chess_on_moves_fen_and_result(chess):
    endings = set()
    for position, board in random_games(chess, range(40)):
        endings.add(ending := ending_of(board))
        assert (position.finished, position.result) == (ending is not None, -(ending == "mate"))
        names = sorted(map(position.move_name, position.legal_moves))
        assert ending or names == sorted(move.uci() for move in board.legal_moves)
        if len(position.moves) % 10 == 0 or board.ep_square or ending:
            assert as_fen(position.state) == board.fen()
            assert np.array_equal(chess.position(board.fen(en_passant="fen")).state, position.state)
    assert len(endings) == 6


@pytest.mark.parametrize(
    ("fen", "depth", "leaves"),
    [
        ("start", 5, 4865609),
        (KIWIPETE, 4, 4085603),
        (PINNED_PAWNS, 6, 11030083),
        (PROMOTIONS, 4, 422333),
        ("rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8", 4, 2103487),
        ("7k/8/8/8/8/8/8/K7 w - - 99 80", 2, 9),  # the tables play on through draws
    ],
)
def test_perft(chess, fen, depth, leaves):
    assert perft(chess.position(fen), depth) == leaves


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (2 * SHUFFLE, "Drawn"),
        ("g1f3 g8f6 h1g1 f6g8 g1h1 g8f6 h1g1 f6g8 g1h1 g8f6", None),  # the first time, White could still castle
        ("e2e4 a7a6 e4e5 d7d5 " + 2 * SHUFFLE, None),  # or take en passant
        ("e2e4 e7e5 " + 2 * SHUFFLE, "Drawn"),
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80 moves a1a8", "White wins"),
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80 moves a1a7", "Drawn"),
        ("7k/8/8/8/8/8/8/KB1b4 w - -", "Drawn"),
        ("7k/8/8/8/8/8/8/KBb5 w - -", None),
        ("7k/8/8/8/8/8/8/KNN5 w - -", None),
        ("8/8/8/8/8/6k1/p7/7K b - - moves A2A1Q", "Black wins"),
    ],
)
def test_endings(chess, text, verdict):
    position = chess.position(text)
    assert (position.verdict() if position.finished else None) == verdict


def expected_pieces(board, mover):
    view = board if mover == oracle.WHITE else board.mirror()
    return [
        view.pieces(kind, colour).tolist() for colour in (oracle.WHITE, oracle.BLACK) for kind in oracle.PIECE_TYPES
    ]


def test_the_planes_show_what_python_chess_sees(chess):
    for position, board in random_games(chess, [0, 1]):
        if len(position.moves) % 7 and not board.has_legal_en_passant():
            continue
        planes, view = position.planes("history").reshape(68, 64), board if board.turn else board.mirror()
        assert planes[:12].tolist() == expected_pieces(board, board.turn)
        rights = (view.has_queenside_castling_rights, view.has_kingside_castling_rights)
        assert planes[12:16].mean(1).tolist() == [has(colour) for colour in (True, False) for has in rights]
        assert np.flatnonzero(planes[16]).tolist() == [view.ep_square] * view.has_legal_en_passant()
        assert planes[18] == pytest.approx(board.halfmove_clock / 100)
        assert planes[19].tolist() == [view.is_attacked_by(oracle.BLACK, square) for square in oracle.SQUARES]
        earlier = board.copy()
        for shown in planes[20:].reshape(4, 12, 64)[: len(position.moves)]:
            earlier.pop()
            assert shown.tolist() == expected_pieces(earlier, board.turn)


@pytest.mark.parametrize(("encoding", "count"), [("pieces", 17), ("context", 20)])
def test_a_position_and_its_colour_mirror_look_and_move_alike(chess, encoding, count):
    for fen in (KIWIPETE, PROMOTIONS, "4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 9"):
        position, image = chess.position(fen), chess.position(oracle.Board(fen).mirror().fen())
        assert (position.side, position.legal_moves.tolist()) == (1 - image.side, image.legal_moves.tolist())
        assert np.array_equal(image.planes(encoding), position.planes("history")[:count])


@pytest.mark.parametrize(
    ("fen", "move"),
    [
        ("6k1/5ppp/8/8/8/8/8/R3K3 w Q -", "a1a8"),
        ("r3k3/8/8/8/8/8/5PPP/6K1 b q -", "a8a1"),
        ("4k3/8/8/3q4/8/2N5/7P/4K3 w - -", "c3d5"),
    ],
)
def test_minimax_mates_and_takes_material(chess, fen, move):
    position = chess.position(fen)
    assert position.move_name(plyground.player(chess, "minimax:depth=2").decide(position).move) == move


def test_a_fen_is_read_as_people_write_it(chess):
    board = KIWIPETE.split()[0]
    for text in (f"{board} w KQkq -", f" {board}  W\tHAha - 0 0;", f"{board} w qkQK - 0"):
        assert as_fen(chess.position(text).state) == KIWIPETE


@pytest.mark.parametrize(
    ("fen", "cause"),
    [
        ("4k3/8/8/8/8/8/8/4K3 w", "4 to 6 fields"),
        ("4k3/8/8/8/8/8/4K3 w - -", "eight ranks"),
        ("4k4/8/8/8/8/8/8/4K3 w - -", "eight ranks"),
        ("4k3/8/8/8/8/8/8/4K3 white - -", "w or b"),
        ("8/8/8/8/8/8/8/4K3 w - -", "Black must have one king"),
        ("P3k3/8/8/8/8/8/8/4K3 w - -", "first or last rank"),
        ("4k3/8/8/8/8/P7/PPPPPPPP/4K3 w - -", "more than 8 pawns"),
        ("bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w KQkq -", "Chess960"),
        ("1r2k3/8/8/8/8/8/8/1R2K3 w Bb -", "Chess960"),
        ("4k3/8/8/8/8/8/8/4K3 w - e6", "just passed"),
        ("4k3/8/8/8/8/8/4R3/4K3 w - -", "Black is in check, but"),
        ("8/8/8/8/8/8/4k3/4K3 w - -", "Black is in check, but"),
        ("4k3/8/8/b7/7b/8/2n5/4K3 w - -", "more than two"),
        ("4k3/8/8/8/8/8/8/4K3 w - - -1 1", "whole numbers"),
    ],
)
def test_an_illegal_fen_is_refused_with_its_cause(chess, fen, cause):
    with pytest.raises(plyground.UserError, match=cause):
        chess.position(fen)

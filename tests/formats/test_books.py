"""Building opening books, and reading ours and Polyglot's."""

import json
import struct

import chess as oracle
import chess.polyglot as polyglot
import pytest
from chess_oracle import pgn_of, random_board
from support import FIXTURES

import plyground
from plyground.players.book import load_book


def test_a_book_counts_transpositions_and_falls_back_to_search(chess, cli, tmp_path):
    lines = ["1. d4 Nf6 2. c4 e6 3. a3", "1. d4 Nf6 2. c4 e6 3. h3", "1. c4 Nf6 2. d4 e6", "1. d4 Nf6 2. c4 g6"]
    (tmp_path / "a.pgn").write_text("".join(f"{line} *\n" for line in lines) + pgn_of(random_board(0, 1)))
    cli("import", "chess", tmp_path / "a.pgn", "--out", tmp_path / "games")
    output = cli("book", tmp_path / "games", "--out", tmp_path / "b.json", "--plies", 4, "--min-games", 1, "--json")[1]
    assert json.loads(output) == {"games": 5, "lines": 4, "positions": 6}
    player, position = (
        plyground.player(chess, f"minimax:depth=1,book={tmp_path / 'b.json'}"),
        chess.position("c2c4g8f6d2d4"),
    )
    chosen = [position.move_name(player.decide(position, seed).move) for seed in range(400)]
    assert (set(chosen), 260 < chosen.count("e7e6") < 340) == ({"e7e6", "g7g6"}, True)
    assert "book" not in player.decide(position.after(position.parse_move("a7a6"))).details


def test_books_of_every_kind_open(chess, tmp_path):
    board = oracle.Board("r3k2r/8/8/8/8/8/8/R3K2R b KQkq - 0 1")
    entry = struct.pack(">QHHI", polyglot.zobrist_hash(board), oracle.E8 << 6 | oracle.H8, 7, 0)
    (tmp_path / "book.bin").write_bytes(entry)
    assert load_book(chess, str(tmp_path / "book.bin")).weights(chess.position(board.fen())) == {"e8g8": 7}
    assert load_book(chess, str(FIXTURES / "book_v1.json")).weights(chess.position("e2e4")) == {"c7c5": 2, "e7e5": 1}
    assert len(load_book(chess, "default").positions) > 3000
    for name, content in {"cut.bin": entry[:9], "list.json": b"[1]", "new.json": b'{"format_version": 2}'}.items():
        (tmp_path / name).write_bytes(content)
        with pytest.raises(plyground.UserError, match=name):
            load_book(chess, str(tmp_path / name))

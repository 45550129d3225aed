"""PGN, against python-chess and as people save it."""

import bz2
import gzip
import io
import json
import lzma
import zipfile
from functools import reduce

import chess as oracle
import chess.pgn as oracle_pgn
import numpy as np
import pyarrow as pa
import pytest
from chess_oracle import names_of, pgn_of, random_board
from support import FIXTURES

from plyground.games.chess.notation import read_move, san
from plyground.games.position import Position, start_position
from plyground.games.tactics import centipawns_to_value
from plyground.records.examples import examples_from

CROWDED = "r3k2r/1P4P1/8/Q2Q4/7N/Q2N4/1p4p1/RN1QK2R w KQkq - 0 1"
AFTER_E4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq e3 0 1"
GAME = '[White "Müller"]\n[Black "B"]\n[Result "0-1"]\n\n1. f3 e5 2. g4 Qh4# 0-1\n\n'
OTHER = '[Event "x"]\n[Result "1-0"]\n\n1. e4 e5\n2. Nf3 1-0\n'
BACK_RANK = "6k1/5ppp/8/8/8/8/5PPP/3R2K1 w - - 0 1"
CASES = FIXTURES / "cases"


def names(chess, record):
    return reduce(Position.after, record.moves, start_position(chess, record.start)).move_names()


def zipped(content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("games/a.PGN", content)
    return buffer.getvalue()


def zstd(content):
    return pa.compress(content, "zstd", asbytes=True)


def test_every_legal_move_is_written_and_read_as_python_chess_does(chess):
    for seed in range(60):
        board = random_board(seed, seed % 30, CROWDED if seed % 2 else oracle.STARTING_FEN)
        position = chess.position(board.fen())
        for move in board.legal_moves if not position.finished else ():
            ours = position.parse_move(move.uci())
            assert san(position, ours) == board.san(move)
            assert {read_move(position, text) for text in (board.san(move), board.lan(move), move.uci())} == {ours}


def test_games_that_python_chess_writes_are_read_and_ours_are_read_by_it(chess, imported, cli, tmp_path):
    boards = [random_board(seed, 300, CROWDED if seed % 3 == 0 else oracle.STARTING_FEN) for seed in range(12)]
    _, records, _ = imported("".join(map(pgn_of, boards)))
    for record, board in zip(records, boards, strict=True):
        assert (record.start.count("/") > 0, len(record.moves)) == (board.root() != oracle.Board(), board.ply())
        assert names(chess, record) == names_of(board)
    output = cli("match", "chess", "random", "minimax:depth=1", "--games", 4, "--save", tmp_path / "m.pgn", "--json")[1]
    with (tmp_path / "m.pgn").open() as file:
        games = list(iter(lambda: oracle_pgn.read_game(file), None))
    assert [game.headers["White"] for game in games] == ["random", "minimax:depth=1"] * 2
    assert not any(game.errors for game in games)
    assert [game.headers["Result"] for game in games] == [g.end().board().result(claim_draw=True) for g in games]
    assert sum(game.end().board().is_checkmate() for game in games) == json.loads(output)["losses"] > 0


@pytest.mark.parametrize(
    "save",
    [
        *(lambda text, codec=codec: text.encode(codec) for codec in ("latin-1", "utf-16", "utf-8-sig")),
        *(lambda text, pack=pack: pack(text.encode()) for pack in (gzip.compress, bz2.compress, lzma.compress, zipped)),
        lambda text: b"\x50\x2a\x4d\x18\4\0\0\0abcd" + zstd(text[:50].encode()) + zstd(text[50:].encode()),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n\n", "\n").replace("0-1\n", "0-1\ufeff"),
        lambda text: text.replace("]\n", "]\n\n").replace("1-0\n", "1-0\0\0"),
        lambda text: "My games\n\n" + text.replace("0-1\n\n", "0-1\n\nRound two\n\n"),
        lambda text: text.replace(". ", ".").replace(
            "Nf3", '♘f3!? $1 +- {a (\n[Site "b"]\n} (2.d4 (2.a3 --) Z0) ;c {\n'
        ),
    ],
)
def test_pgn_as_people_save_it(imported, save):
    assert imported(save(GAME + OTHER))[:2] == imported(GAME + OTHER)[:2]
    assert imported(GAME + OTHER)[0] == {"games": 2, "positions": 7, "rejected": {}}


@pytest.mark.parametrize(
    ("text", "reason", "line"),
    [
        (OTHER.replace("Nf3", "Sf3"), "unreadable move", 11),
        (OTHER.replace("Nf3", "¤f3"), "unreadable move", 11),
        (OTHER.replace("Nf3", "Nf4"), "illegal move", 11),
        (OTHER.replace("Nf3", "Nc3 a6 3. Ne2"), "ambiguous move", 11),
        (OTHER.replace("e5", "Z0"), "null move", 10),
        (OTHER.replace("e5", "e5 {so"), "unclosed comment", 10),
        (OTHER.replace("e5", "e5 (1... c5"), "unbalanced variation", 7),
        (OTHER.removesuffix(" 1-0\n"), "cut short", 7),
        (OTHER.replace("Nf3 1-0", "Nf3 0-1"), "results disagree", 7),
        (OTHER.replace("e5", "1-0"), "moves after the result", 11),
        (
            OTHER.replace("e4 e5", "e4 {so e5\n2. a3 {well} a6").replace("2. Nf3", "3. Nf3"),
            "moves missing or misnumbered",
            12,
        ),
        ('[Variant "Atomic"]\n' + OTHER, "variant", 7),
        ('[FEN "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w KQkq - 0 1"]\n' + OTHER, "invalid FEN", 7),
    ],
)
def test_a_bad_game_is_rejected_with_its_line_and_spoils_no_other(imported, text, reason, line):
    tally, _, said = imported(f"{GAME}{text}\n{OTHER.replace('e4', 'd4')}")
    assert (tally["games"], tally["rejected"]) == (2, {reason: 1})
    assert f"line {line}: rejected for '{reason}'" in said


def test_results_evaluations_and_games_that_go_on_past_a_draw(chess, imported):
    shuffle = '[FEN "?"]\n1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 Nf6 4. Ng1 Ng8 5. e4 1/2-1/2\n'
    black_first = (
        f'[FEN "{AFTER_E4}"]\n[Termination "Time forfeit"]\n1... e5 {{[%eval 0.5]}} 2. a3 {{[%eval #-3]}} a6 0-1\n'
    )
    _, (long, timed, unknown, mate), _ = imported(shuffle + black_first + "1. d4 *\n" + GAME)
    assert (len(examples_from(chess, "pieces", [long], 0)), long.result, long.ending) == (9, 0, "agreement")
    assert (timed.result, timed.ending, timed.values) == (1, "time", [None, pytest.approx(centipawns_to_value(50)), 1])
    assert [(unknown.result, unknown.ending), (mate.result, mate.ending)] == [(None, "unfinished"), (-1, "rules")]


def test_games_without_tags_with_chessbase_values_or_in_a_table(chess, imported):
    first, second = imported("1. e4 {[%eval -120,18]} e5 2. Nf3 *\n\n1. d4 d5 1-0\n")[1]
    assert (first.values[1], names(chess, second)) == (pytest.approx(centipawns_to_value(120)), ["d2d4", "d7d5"])
    (row,) = imported('Result,PGN\n0-1,"1. e4 e5\n2. Nf3"\n')[1]
    assert (names(chess, row), row.result) == (["e2e4", "e7e5", "g1f3"], -1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(zstd(GAME.encode() * 99)[:-9], "cut short"), (b"1. e4 " * 10**6, "limit is 4 MB"), (b"hello", "holds no game")],
    ids=range(3),
)
def test_a_file_that_cannot_be_read_leaves_nothing(cli, tmp_path, content, cause):
    (tmp_path / "file").write_bytes(content)
    status, _, said = cli("import", "chess", tmp_path / "file", "--out", tmp_path / "out")
    assert (status, cause in said, (tmp_path / "out").exists()) == (2, True, False)


def test_engines_forfeits_are_no_value_targets(chess, imported):
    records = imported(CASES / "engine_forfeits.pgn")[1]
    assert [record.ending for record in records] == ["forfeit", "forfeit"]
    assert np.isnan(examples_from(chess, "pieces", records, 0).values).all()


@pytest.mark.parametrize(
    ("comment", "ending"),
    [
        ("+0.3/9 0.1s, Black disconnects", "forfeit"),
        ("Black makes an illegal\nmove: e8e6", "forfeit"),
        ("Black's connection stalls", "forfeit"),
        ("Black left the game.", "forfeit"),
        ("Black forfeits on time", "time"),
        ("Black loses on time (12ms overrun)", "time"),
        ("White wins by adjudication", "resignation"),
        ("White crashes through, just in time", "resignation"),
    ],
)
def test_the_closing_comment_says_how_a_game_ended(imported, comment, ending):
    assert imported(OTHER.replace("Nf3", f"Nf3 {{{comment}}}"))[1][0].ending == ending


def test_stale_castling_rights_are_dropped_and_the_others_kept(chess, imported):
    summary, (record,), _ = imported(CASES / "stale_castling.pgn")
    assert (summary["positions"], record.start) == (1, BACK_RANK)
    assert chess.fen(chess.position("r3k3/8/8/8/8/8/8/4K2R w KQkq - 0 1").state).split()[2] == "Kq"

"""PGN and label files, against python-chess and as people save them."""

import bz2
import gzip
import io
import json
import lzma
import zipfile
from functools import reduce
from itertools import count

import chess as oracle
import chess.pgn as oracle_pgn
import pyarrow as pa
import pytest
from chess_oracle import names_of, pgn_of, random_board

from plyground.games.chess.san import read_move, san
from plyground.games.position import Position, start_position
from plyground.games.scores import value_of
from plyground.records.examples import examples_from
from plyground.records.shards import read_shard

CROWDED = "r3k2r/1P4P1/8/Q2Q4/7N/Q2N4/1p4p1/RN1QK2R w KQkq - 0 1"
AFTER_E4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq e3 0 1"
CASTLING = "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1"
GAME = '[White "Müller"]\n[Black "B"]\n[Result "0-1"]\n\n1. f3 e5 2. g4 Qh4# 0-1\n\n'
OTHER = '[Event "x"]\n[Result "1-0"]\n\n1. e4 e5\n2. Nf3 1-0\n'
LABELS = f"fen,best_move\n{AFTER_E4},e7e5\n{CASTLING},O-O\n"


@pytest.fixture
def imported(cli, chess, tmp_path):
    """Import some bytes. Returns the tally, the records and what was said."""
    numbers = count()

    def run(content, *options):
        (tmp_path / "file").write_bytes(content if isinstance(content, bytes) else content.encode())
        out = tmp_path / str(next(numbers))
        status, output, said = cli(
            "import", "chess", tmp_path / "file", "--out", out, "--json", "--workers", 1, *options
        )
        assert status == 0, said
        return json.loads(output), [one for shard in out.glob("*.parquet") for one in read_shard(shard, chess)], said

    return run


def names(chess, record):
    return reduce(Position.after, record.moves, start_position(chess, record.start)).move_names()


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


def zipped(content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("games/a.PGN", content)
    return buffer.getvalue()


def zstd(content):
    return pa.compress(content, "zstd", asbytes=True)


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
    assert (timed.result, timed.ending, timed.values) == (1, "time", [None, pytest.approx(value_of(50)), 1])
    assert [(unknown.result, unknown.ending), (mate.result, mate.ending)] == [(None, "unfinished"), (-1, "rules")]


def test_games_without_tags_with_chessbase_values_or_in_a_table(chess, imported):
    first, second = imported("1. e4 {[%eval -120,18]} e5 2. Nf3 *\n\n1. d4 d5 1-0\n")[1]
    assert (first.values[1], names(chess, second)) == (pytest.approx(value_of(120)), ["d2d4", "d7d5"])
    (row,) = imported('Result,PGN\n0-1,"1. e4 e5\n2. Nf3"\n')[1]
    assert (names(chess, row), row.result) == (["e2e4", "e7e5", "g1f3"], -1)


def test_filters(imported):
    games = "".join(
        pgn_of(random_board(elo, 6), White=white, Black=black, WhiteElo=str(elo), BlackElo="2000", TimeControl=control)
        for white, black, elo, control in [
            ("Doe, Al", "x", 1500, "60"),
            ("y", "al doe", 2100, "180+2"),
            ("z", "x", 2200, "?"),
        ]
    )
    assert imported(games, "--min-rating", 2000)[0]["rejected"] == {"rating": 1}
    assert imported(games, "--min-time", 260)[0]["rejected"] == {"time control": 1, "no time control": 1}
    assert imported(games, "--max-time", 259)[0]["games"] == 1
    assert [record.weights for record in imported(games, "--player", "Al Doe")[1]] == [[1, 0] * 3, [0, 1] * 3]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffsep=;\r\nMy labels;\r\n;\r\n" + LABELS.replace(",", ";").replace("\n", "\r\n\r\n").replace("fen", "FEN"),
        f'Best Move\tnote\tFEN\ne5\ta, b\t"{AFTER_E4}"\ne1h1\t\t{CASTLING}\n',
        f"Title\n{AFTER_E4},e7e5\n{CASTLING.removesuffix(' 0 1')} e1g1\n",
        f'{{"FEN": "{AFTER_E4}", "bestmove": "E7E5"}}\n\n{{"fen": "{CASTLING}", "move": "0-0"}}\n',
        f'{AFTER_E4.replace("e3 0 1", "-")} bm e5; id "a;b";\n{CASTLING} bm O-O;\n',
    ],
)
def test_labels_as_people_save_them(chess, imported, text):
    tally, records, _ = imported(LABELS)
    assert [names(chess, record) for record in records] == [["e7e5"], ["e1g1"]]
    assert imported(text)[:2] == (tally, records)


def test_epd_lichess_puzzles_and_lichess_evaluations(chess, imported):
    rook = "4k3/8/8/8/8/8/K7/4R3 b - - 0 1"
    (several,) = imported(f"{AFTER_E4} bm e5 c5; ce -30;")[1]
    assert (len(several.policy_moves[0]), several.values) == (2, [pytest.approx(value_of(-30))])
    (puzzle,) = imported(f",PuzzleId,FEN,Moves,Rating\n0,a,{rook},e8d8 e1h1,1500\n")[1]
    assert (names(chess, puzzle), puzzle.weights) == (["e8d8", "e1h1"], [0, 1])
    evals = [
        {"depth": 9, "pvs": [{"cp": 9, "line": "a7a6"}]},
        {"depth": 30, "pvs": [{"mate": -2, "line": "e7e5 a2a3"}]},
    ]
    (mate,) = imported(json.dumps({"fen": AFTER_E4, "evals": evals}))[1]
    assert (names(chess, mate), mate.values) == (["e7e5"], [1])


def test_bad_labels_are_rejected_by_line(imported):
    rows = [f"{rook},e2e4" for rook in ("8/8/8/8/8/8/4P3/4K3 w - - 0 1", CASTLING)] + [f"{CASTLING},", "nonsense,e4"]
    tally, _, said = imported(LABELS + "\n".join([*rows, f"{AFTER_E4.replace('e3 0 1', '- 0 9')},e5"]))
    assert tally["rejected"] == {"invalid FEN": 2, "illegal move": 1, "no moves": 1, "duplicate": 1}
    assert "line 4: rejected for 'invalid FEN'" in said


def test_another_columns_move_is_never_taken_for_the_label(imported):
    assert imported(f"fen,move,best_move\n{AFTER_E4},a6,\n{CASTLING},Rb1,O-O\n")[0]["rejected"] == {"no moves": 1}
    assert imported(f"{AFTER_E4},a6,e5\n{CASTLING},O-O\n")[0]["rejected"] == {"unclear columns": 1}


@pytest.mark.parametrize(
    ("content", "cause"),
    [(zstd(GAME.encode() * 99)[:-9], "cut short"), (b"1. e4 " * 10**6, "limit is 4 MB"), (b"hello", "holds no game")],
    ids=range(3),
)
def test_a_file_that_cannot_be_read_leaves_nothing(cli, tmp_path, content, cause):
    (tmp_path / "file").write_bytes(content)
    status, _, said = cli("import", "chess", tmp_path / "file", "--out", tmp_path / "out")
    assert (status, cause in said, (tmp_path / "out").exists()) == (2, True, False)

"""Tables of labels, puzzles and games as users bring them: other columns, spellings and containers."""

import gzip
import io
import json
import zipfile
from functools import reduce
from itertools import count

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import FIXTURES

from plyground.formats.puzzles import read_puzzles
from plyground.games.position import Position, start_position
from plyground.games.tactics import centipawns_to_value
from plyground.records.examples import examples_from, quiet_positions
from plyground.records.position_files import read_positions

AFTER_E4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq e3 0 1"
CASTLING = "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1"
LABELS = f"fen,best_move\n{AFTER_E4},e7e5\n{CASTLING},O-O\n"
CASES = FIXTURES / "cases"
WHITES = "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2"
BLACKS = "rnb1kbnr/pppp1ppp/8/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R b KQkq - 0 3"
PUZZLE = "r5k1/5ppp/8/8/8/8/5PPP/3R2K1 b - - 0 1"
BACK_RANK = "6k1/5ppp/8/8/8/8/5PPP/3R2K1 w - - 0 1"
ROWS = [{"fen": WHITES, "move": "g1f3", "cp": 35}, {"fen": BLACKS, "move": "b8c6", "cp": 910}]
VALUES = pytest.approx([centipawns_to_value(35), centipawns_to_value(-910)])
GAME = '[White "A"]\n[Result "1-0"]\n\n1. e4 e5 2. Nf3 1-0\n\n'


def names(chess, record):
    return reduce(Position.after, record.moves, start_position(chess, record.start)).move_names()


def values_of(records):
    return [record.values[0] for record in records]


def first_moves(chess, records):
    return [start_position(chess, record.start).move_name(record.moves[0]) for record in records]


def parquet(rows):
    pq.write_table(pa.Table.from_pylist(rows), file := io.BytesIO())
    return file.getvalue()


def zipped(name, content):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return file.getvalue()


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
    assert (len(several.policy_moves[0]), several.values) == (2, [pytest.approx(centipawns_to_value(-30))])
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


def test_puzzles_without_a_header(cli, imported):
    path = CASES / "puzzles_without_header.csv"
    output = cli("puzzles", path, "--player", "minimax:depth=3", "--workers", 1, "--json")[1]
    assert json.loads(output)["solved"] == 2
    assert [record.weights for record in imported(path)[1]] == [[0, 1], [0, 1]]


@pytest.mark.parametrize(
    ("text", "rating"),
    [
        (f"000aY,{PUZZLE},a8a2 d1d8,650,75,-20,300,mate short,https://example.org/x#1", 650),
        (f"{PUZZLE.replace('-', chr(0x2013))},a8a2 d1d8,6.5E+02", 650),
        (f"650;a8a2 d1d8;{PUZZLE}", 650),
        (f"{PUZZLE}\ta8a2 d1d8", None),
        (f"FEN,Moves\n{PUZZLE},a8a2 d1d8", None),
        (f"Elo|Solution|Position\n650|Ra2 Rd8#|{PUZZLE}", 650),
        (f"Stellung;Züge;Wertung\n{PUZZLE};a8a2 d1d8;650", 650),
        (json.dumps([{"fen": PUZZLE, "moves": ["a8a2", "d1d8"], "rating": 650}]), 650),
    ],
)
def test_puzzles_in_other_layouts(chess, tmp_path, text, rating):
    (tmp_path / "puzzles.csv").write_text(text, "utf-8")
    (puzzle,) = read_puzzles(chess, tmp_path, 10)
    assert ([puzzle.position.move_name(move) for move in puzzle.answers], puzzle.rating) == (["d1d8"], rating)


def test_a_first_row_with_a_spoilt_fen_is_not_taken_for_a_title(imported):
    assert imported(f"{WHITES[9:]},Nf3\n{BLACKS},Nc6")[0]["rejected"] == {"unreadable row": 1}


def test_a_solution_of_odd_length_opens_with_the_solvers_move(imported):
    assert imported(f"fen,solution\n{WHITES},Nf3 Nc6 Bb5")[1][0].weights == [1, 0, 1]


def test_evaluations_are_from_whites_side_unless_a_flag_says_otherwise(imported):
    summary, records, _ = imported(CASES / "evaluation_column.csv")
    assert values_of(records) == VALUES
    assert "from White's side, in centipawns" in summary["notes"][0]
    summary, records, _ = imported(CASES / "evaluation_column.csv", "--evaluation-side", "mover")
    assert values_of(records) == pytest.approx([centipawns_to_value(35), centipawns_to_value(910)])
    assert "from the mover's side" in summary["notes"][0]


@pytest.mark.parametrize(
    "content",
    [
        CASES / "line_and_cp.csv",
        f"Score (pawns);Best move;FEN\n0,35;Nf3;{WHITES}\n9,1;Nc6;{BLACKS}",
        f"id,move,fen,stockfish_eval,best_move\n1,2,{WHITES},0.35,Nf3\n2,3,{BLACKS},9.100,Nc6",
        f"fen,engine_choice,eval\n{WHITES},Nf3,35.0\n{BLACKS},Nc6,910.0",
        f'fen,note,uci,cp\n{WHITES},"two\nlines",g1f3,35\n{BLACKS},,b8c6,9.1e2',
        f"{WHITES},+35,g1f3\n{BLACKS},+910,b8c6",
        f"{WHITES} g1f3 0.35\n{BLACKS} b8c6 9.10",
        f"pos,played,best_move,cp\n{WHITES},a3,Nf3,35\n{BLACKS},a6,Nc6,910",
        json.dumps(ROWS),
        f"// My labels\n{json.dumps(ROWS, indent=1)}",
        json.dumps({"version": 1, "positions": ROWS}, indent=2).encode("utf-16"),
        json.dumps({key: [row[key] for row in ROWS] for key in ROWS[0]}),
        json.dumps({key: {str(at): row[key] for at, row in enumerate(ROWS)} for key in ROWS[0]}),
        json.dumps({row["fen"]: {"move": row["move"], "cp": row["cp"]} for row in ROWS}),
        gzip.compress(parquet(ROWS)),
        zipped("labels.parquet", parquet(ROWS)),
    ],
    ids=count(),
)
def test_labels_in_other_layouts(chess, imported, content):
    records = imported(content)[1]
    assert (first_moves(chess, records), values_of(records)) == (["g1f3", "b8c6"], VALUES)
    assert [record.weights for record in records] == [[1], [1]]


@pytest.mark.parametrize("name", ["labels_array.json", "labels.parquet"])
def test_json_arrays_and_parquet_are_read_also_from_a_folder(chess, imported, tmp_path, name):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / name).write_bytes((CASES / name).read_bytes())
    assert first_moves(chess, imported(tmp_path / "in")[1]) == ["g1f3", "b8c6"]


def test_a_json_array_may_be_longer_than_a_line_may(imported):
    padded = [row | {"note": 'a \\"}] ' * 300_000} for row in ROWS]
    assert values_of(imported(json.dumps(padded))[1]) == VALUES


def test_scores_in_epd_however_they_are_spelt(imported):
    assert values_of(imported(CASES / "score_spellings.epd")[1]) == pytest.approx(
        [centipawns_to_value(-900), centipawns_to_value(-900), centipawns_to_value(-1200)]
    )


@pytest.mark.parametrize(
    ("cp", "mate", "value"),
    [
        ("M3", "", -1),
        ("-M3", "", 1),
        ("#\u22122", "", 1),
        ("", "-4", 1),
        ("", "4.0", -1),
        ("1 200", "0", centipawns_to_value(-1200)),
    ],
)
def test_mates_and_separators(imported, cp, mate, value):
    assert values_of(imported(f"fen,cp,mate\n{BLACKS},{cp},{mate}")[1]) == pytest.approx([value])


def test_an_ambiguous_evaluation_is_not_guessed(run_import, imported):
    table = f"fen,eval\n{WHITES},1.200"
    status, summary, said, _ = run_import("chess", table)
    assert (status, summary["rejected"], "--evaluation-unit" in said) == (2, {"ambiguous evaluation": 1}, True)
    assert values_of(imported(table, "--evaluation-unit", "pawns")[1]) == pytest.approx([centipawns_to_value(120)])
    assert values_of(imported(table, "--evaluation-unit", "centipawns")[1]) == pytest.approx(
        [centipawns_to_value(1200)]
    )
    assert imported(f"fen,cp\n{WHITES},35\n{BLACKS},1,200")[0]["rejected"] == {"too many cells": 1}


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (f"fen,move,win_probability\n{WHITES},Nf3,0.6", "win_probability"),
        (f"fen,move,advantage\n{WHITES},Nf3,-35", "advantage"),
        (f"{WHITES},Nf3,650", "column 3"),
        ("moves,evals\ne4 e5,0.3 0.2", "evals"),
    ],
)
def test_an_ignored_column_of_evaluations_is_named(imported, text, name):
    summary, (record,), _ = imported(text)
    assert (f"Ignored '{name}'" in summary["notes"][0], record.values[0]) == (True, None)


def test_evaluations_alone_teach_a_value_and_no_move(chess, imported):
    summary, records, _ = imported(CASES / "evaluations_only.csv")
    assert summary["positions"] == 2
    for given in (records, [record.as_played() for record in records]):
        examples = examples_from(chess, "pieces", given, 0.8)
        assert (examples.values.tolist(), examples.policies.sum()) == (pytest.approx([centipawns_to_value(35), -1]), 0)
    assert quiet_positions(chess, "views", records, 0.8)["value"].tolist() == pytest.approx(
        [centipawns_to_value(35), -1]
    )


def test_a_placeholder_that_captures_does_not_hide_a_quiet_position(chess, imported):
    (record,) = imported("fen,cp\nk7/8/8/8/8/1p6/P7/K7 w - - 0 1,-500")[1]
    record.moves = [start_position(chess, record.start).parse_move("a2b3")]
    assert len(quiet_positions(chess, "views", [record], 0.8)) == 1


def test_games_in_a_column_of_moves(imported):
    summary, records, _ = imported(CASES / "games_as_moves_column.csv")
    assert (summary["games"], summary["positions"], [record.result for record in records]) == (2, 11, [1, -1])
    summary, _, _ = imported(CASES / "games_as_movetext_column.csv")
    assert (summary["games"], summary["positions"]) == (1, 7)


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("winner;victory_status;moves\nblack;outoftime;e4 e5 Nf3", "time"),
        ("Result,moves_uci\n0-1,e2e4 e7e5 g1f3", "resignation"),
        ("""result,moves\n0-1,"['e4', 'e5', 'Nf3']" """, "resignation"),
        ("7,0-1,1. e4 e5 2. Nf3", "resignation"),
        ('{"winner": "black", "status": "resign", "moves": "e4 e5 Nf3"}', "resignation"),
    ],
)
def test_games_in_other_layouts(imported, text, ending):
    (record,) = imported(text)[1]
    assert (len(record.moves), record.result, record.ending) == (3, -1, ending)


def test_analyse_reads_epd(cli):
    options = ("--player", "minimax:depth=2", "--workers", 1, "--json")
    assert json.loads(cli("analyse", "chess", "--positions", CASES / "positions.epd", *options)[1])["move"] == "d1d8"


@pytest.mark.parametrize(
    "text",
    [
        f'id,FEN,Evaluation\n#1,"{BACK_RANK}",#+1',
        f"# {WHITES}\n{BACK_RANK}\tRd8#",
        f"{BACK_RANK.removesuffix(' 0 1')} ;D1 20 ;D2 152",
        f'{BACK_RANK} id "a"; bm Rd8#;',
    ],
)
def test_analyse_takes_the_fen_out_of_a_row(chess, tmp_path, text):
    (tmp_path / "file").write_text(text)
    assert [chess.fen(position.state) for position in read_positions(tmp_path / "file", chess)] == [BACK_RANK]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"fen,move\n{WHITES},e2e4", "illegal move (1)"),
        ('[{"name": "x", "age": 3}]', "none of its columns holds either: name, age"),
        (json.dumps(ROWS)[:40], "not valid JSON"),
        (parquet(ROWS)[:-30], "Parquet file that is cut short"),
        (zipped("xl/workbook.xml", ""), "Save it as CSV"),
        ("fen,eval\n7k/5Q2/6K1/8/8/8/8/8 b - - 0 1,0", "game over"),
    ],
    ids=count(),
)
def test_an_import_that_keeps_nothing_fails_and_says_why(run_import, content, cause):
    status, _, said, out = run_import("chess", content)
    assert (status, out.exists()) == (2, False)
    assert cause in said


@pytest.mark.parametrize(
    "content",
    [
        GAME + GAME.replace("e5", "e5 {" + "x" * 4_200_000 + "}") + GAME.replace("e4", "d4"),
        GAME + GAME.replace("e5", "e5 {" + ("x" * 999 + "\n") * 4200 + "}") + GAME.replace("e4", "d4"),
        GAME + GAME.replace('"A"', '"' + "x" * 4_200_000 + '"') + GAME.replace("e4", "d4"),
        f"fen,move\n{WHITES},Nf3\n{'x' * 4_200_000}\n{BLACKS},Nc6",
        json.dumps([ROWS[0], {"fen": "x" * 4_200_000}, ROWS[1]]),
    ],
    ids=count(),
)
def test_one_oversize_game_or_row_costs_no_other(imported, content):
    summary = imported(content)[0]
    assert (summary["games"], summary["rejected"]) == (2, {"too long": 1})

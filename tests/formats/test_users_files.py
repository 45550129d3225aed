"""Files as users bring them: other columns, spellings, languages and containers."""

import gzip
import io
import json
import zipfile
from itertools import count
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from plyground import player
from plyground.formats import sgf, text_lines
from plyground.formats.filters import Filters
from plyground.formats.puzzle_files import read_puzzles
from plyground.formats.ratings import parse_rating
from plyground.formats.sources import Source
from plyground.games.go.sgf_writer import as_sgf
from plyground.games.position import start_position
from plyground.games.scores import value_of
from plyground.protocols.gtp import GtpEngine
from plyground.records.examples import examples_from
from plyground.records.position_list import read_positions
from plyground.records.quiet import quiet_positions
from plyground.records.shards import read_shard
from plyground.system.files import decode

CASES = Path(__file__).parents[1] / "fixtures" / "cases"
WHITES = "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2"
BLACKS = "rnb1kbnr/pppp1ppp/8/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R b KQkq - 0 3"
PUZZLE = "r5k1/5ppp/8/8/8/8/5PPP/3R2K1 b - - 0 1"
BACK_RANK = "6k1/5ppp/8/8/8/8/5PPP/3R2K1 w - - 0 1"
ROWS = [{"fen": WHITES, "move": "g1f3", "cp": 35}, {"fen": BLACKS, "move": "b8c6", "cp": 910}]
VALUES = pytest.approx([value_of(35), value_of(-910)])
GAME = '[White "A"]\n[Result "1-0"]\n\n1. e4 e5 2. Nf3 1-0\n\n'


@pytest.fixture
def run_import(cli, tmp_path):
    """Import a file, or some content. Returns the exit status, the summary, the messages and the output folder."""
    numbers = count()

    def run(game, content, *options):
        path = content
        if not isinstance(content, Path):
            path = tmp_path / "file"
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        out = tmp_path / f"out{next(numbers)}"
        status, output, said = cli("import", game, path, "--out", out, "--json", "--workers", 1, *options)
        return status, json.loads(output or "{}"), " ".join(said.split()), out

    return run


@pytest.fixture
def imported(run_import, chess):
    """The summary and the records of a chess import that must succeed."""

    def run(content, *options):
        status, summary, said, out = run_import("chess", content, *options)
        assert status == 0, said
        return summary, read_shard(out / "0000.parquet", chess)

    return run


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


def go_game(go9, properties):
    return sgf.read_game(go9, f"(;SZ[9]{properties};W[ee];B[dd])".encode(), Filters())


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
    summary, records = imported(CASES / "evaluation_column.csv")
    assert values_of(records) == VALUES
    assert "from White's side, in centipawns" in summary["notes"][0]
    summary, records = imported(CASES / "evaluation_column.csv", "--evaluation-side", "mover")
    assert values_of(records) == pytest.approx([value_of(35), value_of(910)])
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
        [value_of(-900), value_of(-900), value_of(-1200)]
    )


@pytest.mark.parametrize(
    ("cp", "mate", "value"),
    [
        ("M3", "", -1),
        ("-M3", "", 1),
        ("#\u22122", "", 1),
        ("", "-4", 1),
        ("", "4.0", -1),
        ("1 200", "0", value_of(-1200)),
    ],
)
def test_mates_and_separators(imported, cp, mate, value):
    assert values_of(imported(f"fen,cp,mate\n{BLACKS},{cp},{mate}")[1]) == pytest.approx([value])


def test_an_ambiguous_evaluation_is_not_guessed(run_import, imported):
    table = f"fen,eval\n{WHITES},1.200"
    status, summary, said, _ = run_import("chess", table)
    assert (status, summary["rejected"], "--evaluation-unit" in said) == (2, {"ambiguous evaluation": 1}, True)
    assert values_of(imported(table, "--evaluation-unit", "pawns")[1]) == pytest.approx([value_of(120)])
    assert values_of(imported(table, "--evaluation-unit", "centipawns")[1]) == pytest.approx([value_of(1200)])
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
    summary, (record,) = imported(text)
    assert (f"Ignored '{name}'" in summary["notes"][0], record.values[0]) == (True, None)


def test_evaluations_alone_teach_a_value_and_no_move(chess, imported):
    summary, records = imported(CASES / "evaluations_only.csv")
    assert summary["positions"] == 2
    for given in (records, [record.as_played() for record in records]):
        examples = examples_from(chess, "pieces", given, 0.8)
        assert (examples.values.tolist(), examples.policies.sum()) == (pytest.approx([value_of(35), -1]), 0)
    assert quiet_positions(chess, "views", records, 0.8)["value"].tolist() == pytest.approx([value_of(35), -1])


def test_a_placeholder_that_captures_does_not_hide_a_quiet_position(chess, imported):
    (record,) = imported("fen,cp\nk7/8/8/8/8/1p6/P7/K7 w - - 0 1,-500")[1]
    record.moves = [start_position(chess, record.start).parse_move("a2b3")]
    assert len(quiet_positions(chess, "views", [record], 0.8)) == 1


def test_games_in_a_column_of_moves(imported):
    summary, records = imported(CASES / "games_as_moves_column.csv")
    assert (summary["games"], summary["positions"], [record.result for record in records]) == (2, 11, [1, -1])
    summary, _ = imported(CASES / "games_as_movetext_column.csv")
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
    assert imported(GAME.replace("Nf3", f"Nf3 {{{comment}}}"))[1][0].ending == ending


def test_stale_castling_rights_are_dropped_and_the_others_kept(chess, imported):
    summary, (record,) = imported(CASES / "stale_castling.pgn")
    assert (summary["positions"], record.start) == (1, BACK_RANK)
    assert chess.fen(chess.position("r3k3/8/8/8/8/8/8/4K2R w KQkq - 0 1").state).split()[2] == "Kq"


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


@pytest.mark.parametrize(
    ("middle", "reason"),
    [("C[" + "(;x" * 1_500_000 + "]", "too long"), ("(;" * 11_000 + ")" * 11_000, "nested too deeply")],
    ids=count(),
)
def test_one_oversize_sgf_game_costs_no_other(run_import, middle, reason):
    summary = run_import("go9", f"(;SZ[9];B[ee])(;SZ[9]{middle})(;SZ[9];B[cc])")[1]
    assert (summary["games"], summary["rejected"]) == (2, {reason: 1})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_a_long_text_is_decoded_to_its_end(encoding):
    lines = [*GAME.split("\n") * 12_000, '[White "Müller \u2013 José"]', "1. e4 ½-½"]
    source = Source("test", io.BytesIO("\r\n".join(lines).encode(encoding)))
    assert [line for _, line in text_lines.lines_of(source)] == lines


@pytest.mark.parametrize("text", ["1. ♘f3 ♘f6 2. ♘c3 ♘c6", "Café 44\n", "\u22129;"])
def test_a_short_text_is_decoded(text):
    assert decode(text.encode()) == decode(text.encode("utf-16")) == text
    assert decode(text.encode("cp1252", "ignore")) == text.encode("cp1252", "ignore").decode("cp1252")


@pytest.mark.parametrize(
    ("name", "options", "komi", "result"),
    [
        ("fox_komi_350.sgf", (), "komi=7", 1),
        ("chinese_result_and_ranks.sgf", ("--min-rating", "1d"), "komi=7.5", 1),
        ("handicap_chinese.sgf", (), "komi=2.5", 1),
    ],
)
def test_chinese_sgf(run_import, go9, name, options, komi, result):
    (record,) = read_shard(run_import("go9", CASES / name, *options)[3] / "0000.parquet", go9)
    assert (record.start.split()[-1], record.result, record.ending) == (komi, result, "resignation")


@pytest.mark.parametrize(
    ("charset", "result"),
    [("GB2312", "黑中盘胜"), ("Big5", "黑中盤勝"), ("Shift_JIS", "黒中押し勝ち"), ("EUC-KR", "흑 불계승")],
)
def test_a_result_in_a_declared_character_set(run_import, go9, charset, result):
    out = run_import("go9", f"(;CA[{charset}]SZ[9]RE[{result}];B[ee]C[{'so ' * 2000}];W[cc])".encode(charset))[3]
    (record,) = read_shard(out / "0000.parquet", go9)
    assert (record.result, record.ending) == (1, "resignation")


@pytest.mark.parametrize("charset", ["gbk", "big5", "shift_jis"])
def test_long_comments_in_an_undeclared_character_set_cost_no_game(run_import, charset):
    text = f"(;SZ[9]C[{'白中央大石、本手。' * 300}];B[ee];W[cc])"
    assert run_import("go9", text.encode(charset))[1]["positions"] == 2


@pytest.mark.parametrize(
    ("text", "for_white", "ending"),
    [
        ("白胜3.5目", 1, "score"),
        ("黑胜1又3/4子", -1, "score"),
        ("白超时负", -1, "time"),
        ("白方超时, 黑胜", -1, "time"),
        ("黑认输", 1, "resignation"),
        ("黑弃权", 1, "forfeit"),
        ("和棋", 0, "score"),
        ("白半目勝ち", 1, "score"),
        ("黒反則負け", 1, "forfeit"),
        ("백 시간승", 1, "time"),
        ("무승부", 0, "score"),
        ("B+中盘", -1, "resignation"),
        ("W+Stalled", 1, "forfeit"),
        ("B+Rules infraction", -1, "forfeit"),
        ("White loses on time", -1, "time"),
        ("B+", -1, "score"),
        ("无胜负", None, "unfinished"),
    ],
)
def test_results_in_other_words(go9, text, for_white, ending):
    record = go_game(go9, f"RE[{text}]")
    assert (record.result, record.ending) == (for_white, ending)


def test_ranks_in_other_words():
    spellings = {"P9段": "9p", "九段": "9p", "职业初段": "1p", "业余5段": "5d", "アマ三段": "3d", "十八级": "18k"}
    spellings |= {"二十级": "20k", "프로 9단": "9p", "3급": "3k", "P3": "3p"}
    assert [parse_rating(text) for text in spellings] == [parse_rating(text) or "?" for text in spellings.values()]


@pytest.mark.parametrize(
    ("properties", "komi"),
    [
        *((f"AP[foxwq]KM[{text}]", komi) for text, komi in [(275, 5.5), (325, 6.5), (650, 6.5), (700, 7), (25, 0.5)]),
        *((f"KM[{text}]", komi) for text, komi in [("3又3/4子", 7.5), ("3.75", 7.5), ("6目半", 6.5), ("6집반", 6.5)]),
        ("RU[Chinese]HA[3]KM[0.5]", 3.5),
        ("RU[cn]AB[cg][gc]", 2),
        ("RU[AGA]HA[3]KM[0.5]", 2.5),
        ("RU[Japanese]HA[3]KM[0.5]", 0.5),
        ("RU[Chinese]HA[1]KM[0.5]", 0.5),
        ("AP[Plyground]RU[Chinese]HA[3]KM[0.5]", 0.5),
        ("AP[Plyground:0.1.0]RU[Chinese]HA[3]KM[0.5]", 0.5),
    ],
)
def test_komi_and_handicap_compensation(go9, properties, komi):
    assert go_game(go9, properties).start.split()[-1] == f"komi={komi:g}"


def test_our_own_handicap_games_keep_their_komi(go9):
    text = as_sgf(go9.position("handicap=3 komi=1.5 moves E5"), ["A", "B"], resigned=False)
    assert sgf.read_game(go9, text.encode(), Filters()).start.endswith("komi=1.5")


def test_loadsgf_compensates_white():
    commands = [f"loadsgf {CASES / 'handicap_chinese.sgf'}", "get_komi"] * 2
    assert list(GtpEngine(player("go9", "random")).answers(commands))[-1] == "= 2.5\n\n"

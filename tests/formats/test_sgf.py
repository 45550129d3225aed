"""SGF as servers write it and as people save it."""

import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile
from itertools import count

import pytest
from support import FIXTURES

from plyground import UserError, player
from plyground.formats import sgf
from plyground.formats.filters import Filters, RejectedError
from plyground.formats.sgf import read_game
from plyground.formats.sources import Source
from plyground.games.go.notation import as_sgf
from plyground.protocols.gtp import GtpEngine
from plyground.records.shards import read_shard

GAME = "(;FF[4]SZ[9]KM[7]RE[B+R]PB[表]C[a ) and a \\] stay text];B[ee];W[gc];B[])"
OTHER = "(;SZ[9]RE[W+T]BR[3k]WR[1d];B[cc];W[gg];B[cg])"
CASES = FIXTURES / "cases"


@pytest.fixture
def import_sgf(cli, go9, tmp_path):
    def run(content, *options, name="games.sgf"):
        (tmp_path / "in").mkdir(exist_ok=True)
        (tmp_path / "in" / name).write_bytes(content)
        out = tmp_path / f"out{len(list(tmp_path.iterdir()))}"
        status, output, error = cli("import", "go9", tmp_path / "in", "--out", out, "--json", "--workers", 1, *options)
        if status:
            assert not out.exists()
            raise UserError(error)
        return json.loads(output), [record for shard in out.glob("*") for record in read_shard(shard, go9)]

    return run


def zipped(content):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in ("a/GAME.SGF", "__MACOSX/a/._GAME.SGF", "notes.txt"):
            archive.writestr(name, content)
    return file.getvalue()


def tarred(content):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:xz") as archive:
        archive.addfile(entry := tarfile.TarInfo("empty.sgf.gz"))
        entry.name, entry.size = "../game.sgf.gz", len(packed := gzip.compress(content))
        archive.addfile(entry, io.BytesIO(packed))
    return file.getvalue()


def go_game(go9, properties):
    return sgf.read_game(go9, f"(;SZ[9]{properties};W[ee];B[dd])".encode(), Filters())


@pytest.mark.parametrize(
    "content",
    [
        *(pack(GAME.encode()) for pack in (bytes, gzip.compress, bz2.compress, lzma.compress, zipped, tarred)),
        *(GAME.encode(codec) for codec in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")),
        GAME.replace("FF[4]", "CA[Shift_JIS]").encode("shift_jis"),  # that character's second byte is a backslash
        GAME.replace("FF[4]", "CA[GB2312]").encode(),
        GAME.replace("KM[7]", "PW[表]KM[7]").encode("shift_jis"),
        GAME.replace("表", "é").encode("latin-1"),
        b"From my mail (sorry)\r\n\r\n" + GAME.encode().replace(b";", b"\r\n; ") + b"\r\nBye",
    ],
    ids=range(15),
)
def test_every_form_reads_like_the_clean_one(import_sgf, content):
    tally, (record,) = import_sgf(content)
    assert (tally["games"], tally["positions"], tally["rejected"].get("duplicate")) == (1, 3, None)
    assert (record.start, record.moves, record.result, record.ending) == ("komi=7", [40, 24, 81], 1, "resignation")


@pytest.mark.parametrize(
    ("text", "start", "moves", "result", "ending"),
    [
        ("SiZe[9]KoMi[-1.5];Black[aa];White[tt]", "komi=-1.5", [0, 81], None, "unfinished"),
        ("SZ[9]KM[]RE[W+3];AB[aa:ba]AW[ii];AE[aa];W[ca]", "black=B9 white=J1 turn=white komi=0", [2], 1, "score"),
        ("SZ[9]HA[2]KM[0,5]RE[B+T];B[aa];B[ba];W[ca]", "black=A9,B9 turn=white komi=0.5", [2], -1, "time"),
        ("SZ[9]RE[Draw];B[aa];W[];B[ba];W[ca]", "black=A9,B9 turn=white komi=0", [2], 0, "score"),
        ("SZ[9]RE[Void];B[aa];W[ba];W[ca]", "komi=0", [0, 1, 81, 2], None, "unfinished"),
        ("SZ[9]KM[7]RE[B+74];B[aa];W[];B[];W[ba]", "komi=7", [0, 81, 81], 1, "rules"),
        ("SZ[9]KM[7]RE[W+5];B[aa];W[];B[]", "komi=7", [0, 81, 81], -1, "score"),
        ("SZ[9]KM[375]AP[GNU Go:3.8]AP[foxwq];B[aa]", "komi=7.5", [0], None, "unfinished"),
        ("SZ[9]KM[50]AP[foxwq];B[aa]", "komi=0.5", [0], None, "unfinished"),
        ("SZ[9]KM[0]RU[Japanese]AP[foxwq];B[aa]", "komi=6.5", [0], None, "unfinished"),
        ("SZ[9]KM[6.5目]RE[B+0,5];B[aa];AE[aa]", "komi=6.5", [0], 1, "score"),
        ("SZ[9]RE[W+Illegal move];B[aa]", "komi=0", [0], -1, "forfeit"),
        ("SZ[9]HA[2]RE[Black wins by resignation];W[aa]", "black=G7,C3 turn=white komi=0", [0], -1, "resignation"),
        ("SZ[9](;RE[B+F];B[aa](;W[ba])(;W[ca]))(;B[ii])", "komi=0", [0, 1], 1, "forfeit"),
    ],
)
def test_dialects(go9, text, start, moves, result, ending):
    record = read_game(go9, f"(;{text})".encode(), Filters())
    assert (record.start, record.moves, record.result, record.ending) == (start, moves, result, ending)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("B[aa]", "other board size"),
        ("SZ[9:7];B[aa]", "other board size"),
        ("GM[3]SZ[9];B[aa]", "not Go"),
        ("SZ[9];B[aa];W[aa]", "illegal move"),
        ("SZ[9];B[jj]", "point off the board"),
        ("SZ[9];B[aa];AW[bb];W[cc]", "mid-game"),
        ("SZ[9]AB[aa]AW[ab][ba];B[ee]", "impossible set-up"),
        ("SZ[9]KM[375];B[aa]", "unreadable komi"),
        ("SZ[9];B[]", "no moves"),
        ("SZ[9];B[aa];W", "damaged"),
    ],
)
def test_rejections_name_their_cause(go9, text, reason):
    with pytest.raises(RejectedError, match=reason):
        read_game(go9, f"(;{text})".encode(), Filters())


def test_a_collection_drops_repeats_even_mirrored_and_filters_only_when_asked(import_sgf):
    content = (GAME + OTHER + GAME.replace("gc", "cc") + "(;SZ[19];B[pd])(;SZ[9];B[a").encode()
    others = {"other board size": 1, "damaged or cut short": 1}
    assert import_sgf(content)[0] == {"games": 2, "positions": 6, "rejected": others | {"duplicate": 1}}
    assert import_sgf(content, "--min-rating", "3K")[0]["rejected"] == others | {"unrated": 2}
    with pytest.raises(UserError, match=r"No game was kept.*\srating\s\(1\)"):
        import_sgf(content, "--min-rating", 1801)
    assert import_sgf(content, "--result", "played")[0]["rejected"] == others | {"duplicate": 1, "ended by time": 1}


def test_a_game_cut_off_anywhere_costs_no_other_game():
    for length in range(2, len(OTHER)):
        games = [text.encode() for text in (GAME, OTHER[:length], GAME, OTHER)]
        assert list(sgf.split_games(Source("test", io.BytesIO(b"".join(games))))) == games


def test_bad_files_in_a_folder_are_named_and_cost_no_other_file(cli, tmp_path):
    for name, content in {"a.zip": zipped(GAME)[:-30], "b.sgf": b"", "c.sgf": f"{OTHER}(;SZ[19])".encode()}.items():
        (tmp_path / name).write_bytes(content)
    _, output, error = cli("import", "go9", tmp_path, "--out", tmp_path / "out", "--json", "--workers", 1)
    rejected = {"unreadable file": 1, "file with no SGF": 1, "other board size": 1}
    assert json.loads(output) == {"games": 1, "positions": 3, "rejected": rejected}
    assert all(place in "".join(error.split()) for place in ("a.zip", "b.sgf", "c.sgf,game2"))


def test_games_are_found_across_any_chunk_boundary(monkeypatch):
    games = [GAME.encode(), OTHER.encode(), b"(\n;SZ[9]" + b"(;C[]" * 50 + b")" * 51]
    text = b" (x) ".join(games)
    for size in range(1, 20):
        chunks = [text[start : start + size] for start in range(0, len(text), size)]
        monkeypatch.setattr(sgf, "_utf8_blocks", lambda _, chunks=chunks: chunks)
        assert list(sgf.split_games(Source("test", io.BytesIO()))) == games


def test_two_thousand_levels_are_read(import_sgf):
    assert import_sgf(b"(;SZ[9]" + b"(;C[]" * 2000 + b";B[ee]" + b")" * 2001)[0]["games"] == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"(;" * 20_000, "the limit is 10,000 variations"),
        (gzip.compress(b"(;C[" + b"x" * 4_500_000 + b"])"), "the limit is 4 MB"),
        (gzip.compress(b" " * 9_000_000), "holds no game in SGF"),
        (lzma.compress(GAME.encode())[:-20], "games.sgf: it is cut short"),
        (zipped(GAME)[:-30], "games.sgf: it is cut short"),
        (gzip.compress(gzip.compress(gzip.compress(gzip.compress(gzip.compress(GAME.encode()))))), "limit of 4"),
        (b"7z\xbc\xaf...", "Unpack it first"),
        (gzip.compress(zipped(GAME)), "Unpack that first"),
        (lzma.decompress(tarred(b""))[:600], "inside a header"),
        (b"1. e4 e5", "holds no game in SGF"),
    ],
    ids=range(10),
)
def test_a_file_that_cannot_be_read_is_refused_and_nothing_is_written(import_sgf, content, message):
    with pytest.raises(UserError, match=message):
        import_sgf(content)


def test_no_folder_of_the_users_is_replaced(cli, tmp_path):
    (tmp_path / "game.sgf").write_text(OTHER)
    assert "is in use" in cli("import", "go9", tmp_path / "game.sgf", "--out", tmp_path)[2]
    assert (tmp_path / "game.sgf").read_text() == OTHER


@pytest.mark.parametrize(
    ("middle", "reason"),
    [("C[" + "(;x" * 1_500_000 + "]", "too long"), ("(;" * 11_000 + ")" * 11_000, "nested too deeply")],
    ids=count(),
)
def test_one_oversize_sgf_game_costs_no_other(run_import, middle, reason):
    summary = run_import("go9", f"(;SZ[9];B[ee])(;SZ[9]{middle})(;SZ[9];B[cc])")[1]
    assert (summary["games"], summary["rejected"]) == (2, {reason: 1})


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

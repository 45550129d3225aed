import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile

import pytest

from plyground import UserError
from plyground.formats import sgf_text
from plyground.formats.filters import Filters, RejectedError
from plyground.formats.ratings import parse_rating
from plyground.formats.sgf import read_game
from plyground.formats.sources import Source
from plyground.records.shards import read_shard

GAME = "(;FF[4]SZ[9]KM[7]RE[B+R]PB[表]C[a ) and a \\] stay text];B[ee];W[gc];B[])"
OTHER = "(;SZ[9]RE[W+T]BR[3k]WR[1d];B[cc];W[gg];B[cg])"


@pytest.fixture
def imported(cli, go9, tmp_path):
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
def test_every_form_reads_like_the_clean_one(imported, content):
    tally, (record,) = imported(content)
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


def test_a_collection_drops_repeats_even_mirrored_and_filters_only_when_asked(imported):
    content = (GAME + OTHER + GAME.replace("gc", "cc") + "(;SZ[19];B[pd])(;SZ[9];B[a").encode()
    others = {"other board size": 1, "damaged or cut short": 1}
    assert imported(content)[0] == {"games": 2, "positions": 6, "rejected": others | {"duplicate": 1}}
    assert imported(content, "--min-rating", "3K")[0]["rejected"] == others | {"unrated": 2}
    with pytest.raises(UserError, match=r"No game was kept.*\srating\s\(1\)"):
        imported(content, "--min-rating", 1801)
    assert imported(content, "--result", "played")[0]["rejected"] == others | {"duplicate": 1, "ended by time": 1}


def test_a_game_cut_off_anywhere_costs_no_other_game():
    for length in range(2, len(OTHER)):
        games = [text.encode() for text in (GAME, OTHER[:length], GAME, OTHER)]
        assert list(sgf_text.split_games(Source("test", io.BytesIO(b"".join(games))))) == games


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
        monkeypatch.setattr(sgf_text, "_chunks", lambda _, chunks=chunks: chunks)
        assert list(sgf_text.split_games(Source("test", io.BytesIO()))) == games


def test_two_thousand_levels_are_read(imported):
    assert imported(b"(;SZ[9]" + b"(;C[]" * 2000 + b";B[ee]" + b")" * 2001)[0]["games"] == 1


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
def test_a_file_that_cannot_be_read_is_refused_and_nothing_is_written(imported, content, message):
    with pytest.raises(UserError, match=message):
        imported(content)


def test_no_folder_of_the_users_is_replaced(cli, tmp_path):
    (tmp_path / "game.sgf").write_text(OTHER)
    assert "is in use" in cli("import", "go9", tmp_path / "game.sgf", "--out", tmp_path)[2]
    assert (tmp_path / "game.sgf").read_text() == OTHER


def test_ranks_and_ratings_share_a_scale():
    texts = ("1k", "1d", "17k*", "15级", "2 dan", "9p", "2250?", "-8k", "0k", "12d", "")
    assert [parse_rating(text) for text in texts] == [2000, 2100, 400, 600, 2200, 2940, 2250, None, None, None, None]
    assert [parse_rating(text) for text in ("1,736", "1.736", "1\u00a0736", "1736.250")] == [1736] * 4

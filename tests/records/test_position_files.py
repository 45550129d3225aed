"""Lists of positions and tables of solved ones, as people save them."""

import pytest

from plyground import UserError
from plyground.records.position_files import read_positions, read_solved, write_solved

CLEAN_TABLE = "moves,column_1,column_2,column_3,column_4,column_5,column_6,column_7\n444444,-2,0,12,,0,0,1\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN_TABLE.encode(),
        CLEAN_TABLE.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN_TABLE.replace(",", "\t").upper().encode("utf-16"),
        ("Résultats,,,\n\n" + CLEAN_TABLE.replace("\n", "\n,,,\n").replace(",-2", ', "-2"')).encode("cp1252"),
    ],
)
def test_solved_tables_are_read_as_people_save_them(connect4, tmp_path, content):
    (tmp_path / "in.csv").write_bytes(content)
    write_solved(tmp_path / "out.csv", read_solved(tmp_path / "in.csv", connect4))
    ((position, results),) = read_solved(tmp_path / "out.csv", connect4)
    assert (position.moves, results) == ((3,) * 6, {0: -1, 1: 0, 2: 1, 4: 0, 5: 0, 6: 1})


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [(",12,", ",,", "the legal move 3 needs"), ("444444", "", "is empty"), ("444444", "#REF!", "not a legal move")],
)
def test_a_spoilt_cell_names_its_line(connect4, tmp_path, old, new, cause):
    (tmp_path / "in.csv").write_text(CLEAN_TABLE.replace(old, new))
    with pytest.raises(UserError, match=f"line 2: .*{cause}"):
        read_solved(tmp_path / "in.csv", connect4)


def test_position_lists_skip_titles_but_not_mistakes(connect4, tmp_path):
    path = tmp_path / "positions.txt"
    path.write_bytes('Openings 2026\r\nmoves\r\n\r\n"44",,\r\nStart  # empty board\r\n'.encode("utf-16"))
    assert [str(position) for position in read_positions(path, connect4)] == ["4 4", "start"]
    for text, message in (("48\n44\n", "line 1"), ("44\nhello\n", "line 2"), ("\n", "no position")):
        path.write_text(text)
        with pytest.raises(UserError, match=message):
            read_positions(path, connect4)

"""Malformed tables, as puzzles, as openings and as an import."""

import pytest

from plyground import UserError
from plyground.formats.openings import read_openings
from plyground.formats.puzzles import read_puzzles

FEN = "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1"
STRAY_QUOTE = f'{FEN},"e2e4",a 5" board\rzz9\n'
GOOD_ROW = f"{FEN},e2e3,good\n"
MALFORMED = {
    "stray quote": (f"fen,move,note\n{STRAY_QUOTE}{GOOD_ROW}", 2, "unreadable row"),
    "stray quote with no header": (f"{STRAY_QUOTE}{GOOD_ROW}", 1, "unreadable row"),
    "stray quote in the header": (f'fen,"move",5" board\rzz9"\n{GOOD_ROW}', 1, "unreadable row"),
    "overlong cell": (f"fen,move,note\n{FEN},{'z' * 200_000},\n{GOOD_ROW}", 2, "unreadable move"),
}


@pytest.mark.parametrize(("text", "line", "reason"), MALFORMED.values(), ids=MALFORMED)
def test_a_malformed_row_stops_puzzles_and_costs_an_import_one_row(chess, imported, tmp_path, text, line, reason):
    path = tmp_path / "table.csv"
    path.write_bytes(text.encode())
    with pytest.raises(UserError, match=f"table.csv, line {line}: {reason}"):
        read_puzzles(chess, path, 10)
    summary, _, _ = imported(path)
    assert (summary["games"], summary["rejected"]) == (1, {reason: 1})


def test_a_stray_quote_in_a_table_of_openings_gives_the_line_that_is_no_position(chess, tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes(f"fen,move,note\n{STRAY_QUOTE}".encode())
    with pytest.raises(UserError, match=r"table\.csv, line 3: .*zz9"):
        read_openings(path, chess)

"""The table of formats: a new one is a class and a row."""

import pytest

from plyground.formats.filters import ChessFilters
from plyground.formats.format import Entry, Format
from plyground.formats.kinds import KINDS
from plyground.formats.openings import read_openings
from plyground.records.record import GameRecord


class MoveLists(Format):
    name = "move lists"
    games = ("connect4", "go9", "chess")
    suffixes = (".moves",)
    filters = ChessFilters

    def recognises_line(self, line):
        return line.startswith("played ")

    def split_lines(self, lines):
        return (
            Entry(self, f"line {number}", line.removeprefix("played "), len(line)) for number, line in lines if line
        )

    def read(self, game, content, filters):
        position = game.position(content)
        record = GameRecord(position.start)
        for move in position.moves:
            record.add_played_move(move)
        return record


@pytest.mark.parametrize(("name", "moves"), [("connect4", "4 5"), ("go9", "E5 C3"), ("chess", "e2e4 e7e5")])
def test_a_new_format_is_imported_and_gives_openings(request, run_import, tmp_path, monkeypatch, name, moves):
    monkeypatch.setitem(KINDS, "moves", MoveLists)
    (tmp_path / "in").mkdir()
    path = tmp_path / "in" / "mine.moves"
    path.write_text(f"played {moves}\n")
    assert run_import(name, path.parent)[1] == {"games": 1, "positions": 2, "rejected": {}}
    assert [opening.move_names() for opening in read_openings(path, request.getfixturevalue(name))] == [moves.split()]


def test_the_other_formats_of_its_games_are_still_recognised(run_import, monkeypatch):
    monkeypatch.setitem(KINDS, "moves", MoveLists)
    assert run_import("go9", "(;SZ[9];B[ee])")[1]["games"] == run_import("chess", "1. e4 *")[1]["games"] == 1

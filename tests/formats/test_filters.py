"""Ratings and ranks, and the games that filters keep."""

from chess_oracle import pgn_of, random_board

from plyground.formats.filters import parse_rating


def test_ranks_and_ratings_share_a_scale():
    texts = ("1k", "1d", "17k*", "15级", "2 dan", "9p", "2250?", "-8k", "0k", "12d", "")
    assert [parse_rating(text) for text in texts] == [2000, 2100, 400, 600, 2200, 2940, 2250, None, None, None, None]
    assert [parse_rating(text) for text in ("1,736", "1.736", "1\u00a0736", "1736.250")] == [1736] * 4


def test_ranks_in_other_words():
    spellings = {"P9段": "9p", "九段": "9p", "职业初段": "1p", "业余5段": "5d", "アマ三段": "3d", "十八级": "18k"}
    spellings |= {"二十级": "20k", "프로 9단": "9p", "3급": "3k", "P3": "3p"}
    assert [parse_rating(text) for text in spellings] == [parse_rating(text) or "?" for text in spellings.values()]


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

"""How often a player solves puzzles."""

import json

BACK_RANK_MATE = "6k1/5ppp/8/8/8/8/8/R3K3 w - -"
SCHOLARS_MATE = "r1bqkb1r/pppp1ppp/2n2n2/4p2Q/2B1P3/8/PPPP1PPP/RNB1K1NR w KQkq -"


def test_puzzles_are_scored_by_band(cli, tmp_path):
    two_rooks = "r5k1/5ppp/p7/8/8/8/4RPPP/4R1K1 b - - 0 1"
    rows = [f"a,{two_rooks},a6a5 e2e8 a8e8 e1e8,900", f"b,{two_rooks},a6a5 e2e3,1700", f"c,{two_rooks},a6a5 e2e8,1800"]
    (tmp_path / "p.csv").write_text("\n".join(["PuzzleId,FEN,Moves,Rating", *rows]))
    (tmp_path / "s.epd").write_text(f"{BACK_RANK_MATE} bm Kd1 Ra8#;\n{SCHOLARS_MATE} am a3;\n{two_rooks} bm Re8;")
    rated, suite = (
        json.loads(cli("puzzles", tmp_path / name, "--player", "minimax:depth=5", "--json")[1])
        for name in ("p.csv", "s.epd")
    )
    assert [(band["from"], band["solved"], band["puzzles"]) for band in rated["bands"]] == [(800, 1, 1), (1600, 1, 2)]
    assert (suite["solved"], suite["puzzles"], suite["bands"]) == (2, 3, [])

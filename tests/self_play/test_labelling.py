"""Labelling records with a UCI engine."""

import sys

import pytest
from chess_oracle import names_of, pgn_of, random_board
from support import FIXTURES

from plyground.games.tactics import centipawns_to_value
from plyground.records.shards import read_shard
from plyground.self_play import labelling


@pytest.fixture
def games(cli, tmp_path):
    boards = [random_board(seed, 12) for seed in range(6)]
    (tmp_path / "a.pgn").write_text("".join(map(pgn_of, boards)))
    cli("import", "chess", tmp_path / "a.pgn", "--out", tmp_path / "games")
    return boards


@pytest.mark.slow
def test_labelling_outlives_a_dying_engine_and_resumes(chess, cli, games, tmp_path, monkeypatch):
    monkeypatch.setattr(labelling, "POSITIONS_PER_PIECE", 30)
    log, out = tmp_path / "log", tmp_path / "labelled"
    log.touch()

    def label(fatal, times):
        engine = f'"{sys.executable}" "{FIXTURES / "unreliable_uci.py"}" {fatal} {times} "{log}"'
        return cli("label", tmp_path / "games", "--out", out, "--engine", engine, "--workers", 1)

    with monkeypatch.context() as patch:
        relabel, pieces = labelling._relabel, iter([True, False])
        patch.setattr(labelling, "_relabel", lambda *given: relabel(*given) if next(pieces) else sys.exit(130))
        assert (label(20, 1)[0], out.exists()) == (130, False)
    status, _, said = label(5, 2)
    assert (status, "1 of 2 pieces done" in said, "out of memory" in said) == (0, True, True)
    assert (log.read_text().count("searched"), log.read_text().count("died")) == (72, 2)
    for record, board in zip(read_shard(out / "0000.parquet", chess), games, strict=True):
        board.pop()
        position = chess.position(" ".join(names_of(board)))
        assert position.move_name(record.policy_moves[-1][0]) == min(map(str, board.legal_moves))
        assert record.values == pytest.approx([centipawns_to_value(10 * ply) for ply in range(12)])

"""Our engine under python-chess and by transcript; and other engines, as players and as labellers."""

import json
import queue
import sys

import chess as oracle
import chess.engine as gui
import numpy as np
import pytest
from chess_oracle import names_of, pgn_of, random_board
from support import FIXTURES

import plyground
from plyground.games.tactics import centipawns_to_value
from plyground.protocols.uci import SearchThread, UciEngine
from plyground.records.shards import read_shard
from plyground.self_play import labelling
from plyground.stats.elo import Pairing, fit_against_known


def talk(chess, *lines, player="minimax"):
    answers = []
    UciEngine(plyground.player(chess, player), answers.append).serve(lines)
    return answers


@pytest.mark.slow
def test_python_chess_plays_it_as_lichess_bot_would(chess):
    plyground.player(chess, "alphabeta").warm_up()
    with gui.SimpleEngine.popen_uci([sys.executable, "-m", "plyground", "uci"], timeout=120) as engine:
        engine.configure(
            {"Move Overhead": 100, "Threads": 4, "Hash": 8, "SyzygyPath": "./syzygy/", "UCI_ShowWDL": True}
        )
        board = oracle.Board()
        for _ in range(6):
            played = engine.play(board, gui.Limit(white_clock=1, black_clock=1), ponder=True, info=gui.INFO_ALL)
            board.push(played.move)
            board.push(played.ponder if played.ponder and board.ply() % 4 == 1 else next(iter(board.legal_moves)))
        found = engine.analyse(oracle.Board("4r1k1/4rppp/8/8/8/8/5PPP/R5K1 b - -"), gui.Limit(depth=6))
        assert (found["score"].relative, found["wdl"].relative.wins, len(found["pv"])) == (gui.Mate(2), 1000, 3)


@pytest.mark.parametrize("player", ["minimax", "mcts", "policy:book=default", "random"])
@pytest.mark.parametrize(
    "go", ["go wtime 100", "go depth 2", "go nodes 50", "go movetime 5", "go btime -5 wtime 0", "go"]
)
def test_every_go_gets_a_score_and_one_legal_move(chess, player, go):
    *_, info, answer = answers = talk(chess, "position startpos moves e2e4", go, player=player)
    assert (" score cp " in info, sum(line.startswith("bestmove") for line in answers)) == (True, 1)
    chess.position(f"e2e4 {answer.split()[1]}")


@pytest.mark.parametrize(("go", "release"), [("go infinite", "stop"), ("go ponder wtime 50", "ponderhit")])
def test_it_listens_while_it_thinks_and_holds_its_move_back(chess, go, release):
    answers = queue.SimpleQueue()

    def lines():
        yield from ("position fen 6k1/5ppp/8/8/8/8/8/R3K3 w - -", go)
        assert " mate 1 " in answers.get(timeout=60)
        yield "isready"
        assert (answers.get(timeout=60), answers.empty()) == ("readyok", True)
        yield release
        assert answers.get(timeout=60) == "bestmove a1a8"

    UciEngine(plyground.player(chess, "minimax"), answers.put).serve(lines())
    assert answers.empty()


def test_it_plays_on_in_draws_and_long_games_and_keeps_to_searchmoves(chess):
    for position in ("startpos moves" + " g1f3 g8f6 f3g1 f6g8" * 300, "fen 4k3/8/8/8/8/8/8/4K3 w - - 120 90"):
        assert talk(chess, f"position {position}", "go depth 2")[-1] != "bestmove 0000"
    for player in ("minimax", "mcts"):
        assert talk(chess, "go depth 1 searchmoves h2h4", player=player)[-1].startswith("bestmove h2h4")


def test_bad_commands_are_explained_and_get_no_move(chess):
    bad = ["position startpos moves e2e5", "position fen 8/8/8/8/8/8/8/8 w - -", "setoption name Hash value x", "hello"]
    answers = talk(chess, *bad, "go depth 1", "junk isready")
    assert [line.split()[0] for line in answers] == ["info"] * 4 + ["bestmove", "readyok"]
    assert answers[4] == "bestmove 0000"


@pytest.mark.parametrize(("increment", "to_go"), [(0, ""), (100, ""), (5000, ""), (0, " movestogo 1")])
def test_a_move_never_takes_most_of_the_clock(chess, increment, to_go):
    for left in (10, 200, 10_000):
        words = f"wtime {left} btime 99999 winc {increment}{to_go}"
        search = SearchThread(plyground.player(chess, "random"), chess.position(), words, 0.03, False, print)
        assert search.optimum_seconds <= search.maximum_seconds <= max(0, left / 1000 - 0.03) / 2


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


@pytest.mark.slow
def test_stockfish_as_a_player(chess, stockfish, cli):
    position = chess.position("r3k3/8/8/8/8/8/5PPP/6K1 b - -")
    decision = plyground.player(chess, "uci:depth=3").decide(position)
    assert (position.move_name(decision.move), decision.value) == ("a8a1", 1)
    for arguments, cause in [
        (("match", "chess", "random", "uci:elo=400"), "not at 400"),
        (("match", "connect4", "random", "uci"), "cannot play connect4"),
        (("elo", "--engine", "no-such-engine"), "neither on the PATH"),
    ]:
        status, _, said = cli(*arguments)
        assert (status, cause in said) == (2, True)


@pytest.mark.slow
def test_a_weak_player_is_rated_through_a_chain(stockfish, cli):
    options = ("--games", 2, "--seconds", 0.001, "--levels", 1400, "--workers", 1, "--json")
    found = json.loads(cli("elo", "--player", "random", "--via", "minimax:depth=2", *options)[1])
    assert found["elo_low"] < found["elo"] < found["via"]["minimax:depth=2"]["elo"]
    assert (found["matches"][-1]["score"], "only a bound" in found["caveat"]) == (0, True)
    assert (found["games"], "Stockfish" in found["engine"], "no human rating" in found["caveat"]) == (4, True, True)


def test_the_fit_finds_a_planted_rating_as_often_as_its_interval_says():
    rng, known, hits = np.random.default_rng(0), {"a": 1500, "b": 1700, "c": 2000}, 0
    for _ in range(400):
        scores = {name: rng.binomial(40, 1 / (1 + 10 ** ((elo - 1780) / 400))) / 40 for name, elo in known.items()}
        _, low, high = fit_against_known([Pairing("us", name, 40, scores[name]) for name in known], known)["us"]
        hits += low < 1780 < high
    assert 368 < hits < 394

"""Our engine under python-chess and by transcript."""

import queue
import sys

import chess as oracle
import chess.engine as gui
import pytest

import plyground
from plyground.protocols.uci import SearchThread, UciEngine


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

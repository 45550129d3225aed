import io
import json

import pytest
from support import TICTACTOE

from plyground.records.position_files import read_positions
from plyground.records.shards import read_shard


def test_match_prints_only_json_and_saves_its_games(cli, connect4, tmp_path):
    command = ("match", "connect4", "rollout:sims=200", "random", "--games", 10, "--workers", 1, "--json", "--save")
    status, output, _ = cli(*command, tmp_path / "games.txt")
    result = json.loads(output)
    assert (status, result["wins"] + result["draws"] + result["losses"], result["distinct_games"]) == (0, 10, 10)
    assert result["elo_low"] < result["elo"] <= result["elo_high"]
    assert cli(*command, tmp_path / "games.parquet")[1] == output
    as_text = [list(position.moves) for position in read_positions(tmp_path / "games.txt", connect4)]
    assert as_text == [record.moves for record in read_shard(tmp_path / "games.parquet", connect4)]


@pytest.mark.parametrize("player", ["mcts:sims=50", "rollout", "minimax:depth=3"])
def test_analyse_answers_each_line(cli, tmp_path, player):
    (tmp_path / "positions.txt").write_text("121212\n1212121\nstart\n")
    _, output, _ = cli("analyse", "connect4", "--player", player, "--positions", tmp_path / "positions.txt", "--json")
    winning, finished, start = map(json.loads, output.splitlines())
    assert (winning["move"], finished["move"], finished["value"]) == ("1", None, -1)
    assert winning["win_probability"] == (1 + winning["value"]) / 2 > 0.5
    assert sum(start["policy"].values()) == pytest.approx(1)
    assert ("nodes" in start) == player.startswith("minimax")


def test_perft_and_check(cli):
    assert cli("perft", "Othello8", "--depth", 3, "--position", "D3", "--json")[:2] == (0, '{"nodes": 61}\n')
    assert cli("check", TICTACTOE)[:2] == (0, "tictactoe keeps the game contract.\n")


@pytest.mark.slow
def test_bench_reports_its_keys(cli):
    speed = json.loads(cli("bench", "connect4", "--games", 4, "--json")[1])
    assert min(speed["selfplay_sims_per_second"], speed["rollout_sims_per_second"]) > 0
    assert 0 < speed["network_share"] < 1


def test_a_terminal_game_takes_mistakes_hints_and_undo(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("undo\n9\nhint\n2\nundo\n1\n"))
    status, output, _ = cli("play", "connect4", "--position", "121317", "--player", "minimax:depth=2")
    assert status == 0
    for expected in ("no move to take back", "'9' is not a legal move", "Try 1 (win probability 100%", "O plays 1"):
        assert expected in output
    assert output.endswith("X wins. The moves: 1 2 1 3 1 7 1\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("match conect4 random random", "Did you mean 'connect4'"),
        ("match openspiel:tic_tac_toe mcts random", "No model ships for"),
        ("match connect4 mcts:model=models:/connect4/1 random", "no MLflow store"),
        ("perft connect4 --depth 1 --position 49", "move 2"),
        ("analyse connect4 --positions absent.txt", "Cannot read absent.txt"),
        ("run --set selfplay.gmes=5", "Did you mean 'games'"),
        ("run --set network.encoding=other", "no encoding 'other'"),
        ("run --preset quik", "Did you mean 'quick'"),
        ("init project --set train.batch_size=0", "'train.batch_size' is '0'"),
        ("run --preset resnet --set network.heads=cells", "moves of connect4 are not its cells"),
        ("run --pipeline go --set data.files=absent.sgf", "no such file"),
        ("run --pipeline go --set gnugo.command=no-such-engine", "neither on the PATH nor in /usr/games"),
        ("match connect4 random random --komi 7", "connect4 has no komi"),
        ("match go9 random random --handicap 1", "from 2 to 9"),
        ("match connect4 gtp random", "cannot play connect4"),
        ("perft go9 --depth 1 --position e5e5", "has a stone"),
        ("perft go9 --depth 1 --position a2e5b1a1", "without a liberty"),
        ("perft go9 --depth 1 --position a2b2b1c1e5a1b1", "earlier board"),
        ("match connect4 random random --save games.sgf", "cannot be saved as .sgf"),
        ("import go9 . --out records --min-rating 1d --max-rating 5k", "above max_rating"),
        ("import go9 absent.sgf --out records", "no file or folder absent.sgf"),
        ("import go9 . --out records --min-rating strong", "a rank such as 3k"),
        ("stage selfplay g01", "Cannot read params.yaml"),
    ],
)
def test_a_mistake_is_one_line_with_status_2_and_nothing_written(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    status, output, error = cli(*arguments.split())
    assert (status, output, error.count("\n"), list(tmp_path.iterdir())) == (2, "", 1, [])
    assert message in error


def test_init_overwrites_nothing(cli, tmp_path):
    (tmp_path / "params.yaml").write_text("mine")
    assert cli("init", tmp_path)[0] == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]

import json

import numpy as np
import pytest
from support import TICTACTOE
from torch.utils.data import DataLoader

import plyground
from plyground.models.folder import find_model, load_model
from plyground.pipelines.training_job import training_job

NETWORK = """
from torch import nn

class Linear(nn.Module):
    def __init__(self, shape, moves):
        super().__init__()
        self.layer = nn.Linear(shape[0] * shape[1] * shape[2], moves + 1)

    def forward(self, planes):
        out = self.layer(planes.flatten(1))
        return out[:, 1:], out[:, 0].tanh()
"""


@pytest.fixture(scope="module")
def records():
    return plyground.selfplay("connect4", "mcts:sims=8,precision=float32", games=30, seed=1)


def test_a_seed_decides_the_games_whatever_their_number(records):
    assert list(plyground.selfplay("connect4", "mcts:sims=8,precision=float32", games=2, seed=1)) == list(records[:2])
    assert len({tuple(record.moves) for record in records}) == len(records) == 30


@pytest.mark.parametrize("player", ["policy", "rollout:sims=20", lambda position: position.legal_moves[-1]])
def test_any_player_plays_itself(connect4, player):
    played = plyground.selfplay(connect4, player, games=6)
    assert len({tuple(record.moves) for record in played}) == 6
    for record in played:
        end = connect4.position().play(*record.moves)
        assert (end.finished, record.result) == (True, {0: 1, 1: -1, None: 0}[end.winner])
        assert record.weights[0] == 0
        assert record.moves[-1] in record.policy_moves[-1]


def test_the_frame_has_a_row_for_each_position(records, connect4):
    frame = records.to_pandas()
    assert (len(frame), frame.weight.sum()) == (sum(len(record.moves) for record in records), records.positions)
    for last in frame.groupby("game").tail(1).itertuples():
        end = connect4.position(last.position).play(last.move)
        assert (end.finished, -end.result, 1 - end.side) == (True, last.result, last.side)
        assert sum(last.policy.values()) == pytest.approx(1)
    assert records[:0].to_pandas().columns.equals(frame.columns)
    assert "30 games of connect4" in records._repr_html_()


def test_the_dataset_holds_each_position_under_each_symmetry(records, connect4):
    rows = records[:2].to_pandas().query("weight > 0")
    planes, policies, values = next(iter(DataLoader(records[:2].dataset(augment=True), batch_size=1000)))
    assert len(planes) == 2 * len(list(records[:2].dataset())) == 2 * len(rows)
    for number, row in enumerate(rows.itertuples()):
        pair = slice(2 * number, 2 * number + 2)
        policy = [row.policy.get(name, 0) for name in connect4.move_names]
        seen = connect4.position(row.position).planes()
        items = zip(planes[pair], policies[pair], strict=True)
        assert any(np.allclose(inputs, seen) and np.allclose(target, policy) for inputs, target in items)
        assert values[pair].tolist() == [row.result] * 2


def test_records_are_saved_read_and_joined(records, tmp_path):
    paths = [records[:10].save(tmp_path / "games.parquet"), records[10:].save(str(tmp_path / "more"))]
    assert list(plyground.read_records(paths)) == list(records[:10] + records[10:]) == list(records)
    assert plyground.read_records(paths[1])[-1] == records[29]
    for name, cause in (("more", "is in use"), ("games.csv", "cannot be saved as .csv")):
        with pytest.raises(plyground.UserError, match=cause):
            records.save(tmp_path / name)


def test_the_records_of_a_users_game_need_its_file(tmp_path):
    path = plyground.selfplay(TICTACTOE, "random", games=2).save(tmp_path / "games.parquet")
    assert len(plyground.read_records(path, game=TICTACTOE)) == 2
    with pytest.raises(plyground.UserError, match="give its file"):
        plyground.read_records(path)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"games": 0}, "at least 1"),
        ({"seed": -1}, "'seed' is '-1'"),
        ({"settings": {"noise_wieght": 0}}, "Did you mean 'noise_weight'"),
        ({"player": "random", "settings": {"noise_weight": 0}}, "only for an mcts player"),
    ],
)
def test_a_mistake_in_selfplay_is_named(options, cause):
    with pytest.raises(plyground.UserError, match=cause):
        plyground.selfplay("connect4", **options)


@pytest.mark.parametrize(
    ("change", "game", "cause"),
    [
        (list, None, "not a GameRecord"),
        (plyground.Records.to_pandas, None, "not a DataFrame"),
        (lambda records: records[:0], None, "hold no games"),
        (lambda records: records, "othello6", "are of connect4, not othello6"),
    ],
)
def test_a_mistake_in_what_to_train_on_is_named(records, tmp_path, change, game, cause):
    with pytest.raises(plyground.UserError, match=cause):
        plyground.train(change(records), tmp_path / "model", game=game)


def test_other_games_train_by_the_main_pipelines_presets(connect4, othello6):
    job = training_job(othello6, None, "quick", {"train.epochs": np.int64(2)}, games=50)
    assert (job.network.kind, job.network.blocks, job.network.channels) == ("resnet", 2, 16)
    assert training_job(othello6, None, None, []).network.kind == "patterns"
    assert (job.train.batch_size, job.train.epochs, job.train.validation_share) == (128, 2, 0.2)
    parent = load_model(find_model(connect4, "default"), connect4)
    assert training_job(connect4, parent, None, []).train.learning_rate < job.train.learning_rate
    assert training_job(connect4, parent, "style", []).train.target == "played"
    with pytest.raises(plyground.UserError, match="keeps its network"):
        training_job(connect4, parent, None, {"network": {"blocks": 1}})
    with pytest.raises(plyground.UserError, match="Unknown preset 'quik'"):
        training_job(connect4, None, "quik", [])


def test_other_games_also_take_the_chess_presets_as_in_the_first_release(connect4, model):
    assert training_job(connect4, model, "hybrid", []).train.samples == 2_000_000
    job = training_job(connect4, None, "Resnet", ["network.encoding=null", "network.heads=dense"])
    assert (job.network.value, job.train.target) == ("wdl", "played")
    with pytest.raises(plyground.UserError, match="encoding"):
        training_job(connect4, None, "hybrid", [])


def test_the_function_and_the_command_train_the_same_model(records, cli, connect4, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "nets.py").write_text(NETWORK)
    settings = {"train.batch_size": 32}
    folder = plyground.train(records, network="nets.py:Linear", out="a", settings=settings, workers=1)
    command = f"train {records.save('games.parquet')} --out b --network nets.py:Linear --set train.batch_size=32"
    figures = json.loads(cli(*command.split(), "--workers", 1, "--json")[1])
    assert load_model(folder, connect4).digest == figures["model"]
    assert figures["curve"][-1]["train_policy_loss"] < figures["curve"][0]["train_policy_loss"]
    assert plyground.analyse(connect4, f"policy:model={folder}").move in connect4.move_names

import json
import sys

import numpy as np
import pytest
from support import FIXTURES, REPOSITORY, random_game, shell

import plyground
from plyground.learning.export import random_model
from plyground.models import evaluators
from plyground.models.devices import resolve_device
from plyground.models.evaluators import new_evaluator
from plyground.models.folder import find_model, load_model, results_beside, shipped_models
from plyground.models.onnx import OnnxEvaluator
from plyground.models.torch import TorchEvaluator, device_count
from plyground.networks.kinds import NetworkSettings


@pytest.mark.parametrize("kind", ["resnet", "transformer"])
def test_onnx_agrees_with_torch_and_ignores_the_batch(connect4, kind):
    model = random_model(connect4, NetworkSettings(kind=kind), seed=1)
    positions = [position for seed in range(4) for position in random_game(connect4, seed)]
    planes = np.stack([position.planes(model.info.encoding) for position in positions])
    onnx, torch = OnnxEvaluator(model), TorchEvaluator(model, "cpu")
    whole = onnx(planes)
    for size in (1, 2, 37):
        for ours, theirs, in_batch in zip(onnx(planes[:size]), torch(planes[:size]), whole, strict=True):
            assert ours == pytest.approx(theirs, abs=1e-5)
            assert np.array_equal(ours, in_batch[:size])


def test_equal_seeds_give_equal_bytes_with_no_path_in_them(connect4, model, tmp_path):
    random_model(connect4, model.info.network, seed=0).save(tmp_path / "again")
    assert load_model(tmp_path / "again", connect4) == model
    assert all(str(REPOSITORY).encode() not in path.read_bytes() for path in (tmp_path / "again").iterdir())


def test_format_1_models_still_open(connect4):
    model = load_model(FIXTURES / "model_v1", connect4)
    expected = json.loads((FIXTURES / "model_v1.json").read_text())
    planes = connect4.position(expected["position"]).planes("stones")[None]
    for evaluator in (OnnxEvaluator(model), TorchEvaluator(model, "cpu")):
        logits, values = evaluator(planes)
        assert [*logits[0], values[0]] == pytest.approx(expected["outputs"], abs=1e-5)


@pytest.mark.parametrize("name", ["model.json", "weights.safetensors", "model.onnx"])
def test_a_truncated_file_is_named(connect4, model, tmp_path, name):
    model.save(tmp_path / "m")
    (tmp_path / "m" / name).write_bytes((tmp_path / "m" / name).read_bytes()[:200])
    with pytest.raises(plyground.UserError, match=f"{name} is .*cut short"):
        load_model(tmp_path / "m", connect4)


def test_the_wrong_game_or_a_newer_format_is_refused(connect4, othello6, model, tmp_path):
    model.save(tmp_path / "m")
    with pytest.raises(plyground.UserError, match="for connect4, not othello6"):
        load_model(tmp_path / "m", othello6)
    (tmp_path / "m" / "model.json").write_text('{"format_version": 2}')
    with pytest.raises(plyground.UserError, match="Upgrade"):
        load_model(tmp_path / "m", connect4)


@pytest.mark.parametrize("name", ["connect4", "othello6", "othello8", "gomoku9", "hex7"])
def test_shipped_models_come_with_their_own_results(name):
    game = plyground.game(name)
    assert load_model(find_model(game, "default"), game).info.network.kind == "patterns"
    for folder in shipped_models(game).values():
        assert json.loads(results_beside(folder).read_text())["model"] == load_model(folder, game).digest


@pytest.mark.parametrize(("name", "digest"), [("connect4", "52aa1431cfe61eb5"), ("othello6", "90c20f6a2195c6e0")])
def test_the_first_releases_default_model_is_now_v1(name, digest):
    game = plyground.game(name)
    assert load_model(find_model(game, "v1"), game).digest == digest


def test_the_shipped_go_timeline_has_each_checkpoints_own_results(go9):
    folder = find_model(go9, "default")
    timeline = json.loads(folder.with_name("timeline.json").read_text())
    assert {entry["name"] for entry in timeline} == set(shipped_models(go9))
    assert timeline[-1] == json.loads(results_beside(folder).read_text())
    for entry in timeline:
        model = load_model(find_model(go9, entry["name"]), go9)
        assert {result["model"] for result in entry["results"]} == {model.digest}


def test_an_absent_device_is_refused():
    absent = next(device for device in ("cuda", "mps") if not device_count(device))
    with pytest.raises(plyground.UserError, match="not available"):
        resolve_device(absent)


def test_a_new_back_end_is_one_row(connect4, model, monkeypatch):
    class Uniform:
        @classmethod
        def load(cls, model, device, precision):
            return cls() if precision == "float32" else None

        def __call__(self, planes):
            return np.zeros((len(planes), connect4.actions), np.float32), np.zeros(len(planes), np.float32)

    uncached = new_evaluator.__wrapped__
    assert isinstance(uncached(connect4, model, "cpu", "float32"), OnnxEvaluator)
    monkeypatch.setitem(evaluators.KINDS, "uniform", Uniform)
    assert isinstance(uncached(connect4, model, "cpu", "float32"), Uniform)
    assert isinstance(uncached(connect4, model, "cpu", "float16"), TorchEvaluator)


@pytest.mark.slow
def test_playing_imports_no_heavy_library_and_turns_reporting_off(tmp_path, monkeypatch):
    switches = ["ORT_DISABLE_TELEMETRY", "MLFLOW_DISABLE_TELEMETRY", "DVC_NO_ANALYTICS"]
    for switch in switches:
        monkeypatch.delenv(switch)
    script = f"""
import os, sys, plyground
assert "onnxruntime" not in sys.modules
plyground.match("connect4", "mcts:sims=2", "random", 2)
import plyground.pipelines.alphazero
print([name for name in ("torch", "pytorch_lightning", "mlflow") if name in sys.modules])
print([os.environ[switch] for switch in {switches}])
"""
    assert shell(tmp_path, sys.executable, "-c", script).splitlines() == ["[]", "['1', 'true', '1']"]

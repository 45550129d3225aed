"""A user's own network."""

import json
import pickle
import shutil

import numpy as np
import pytest
import torch
from support import OWN

import plyground
from plyground.learning.export import random_model
from plyground.models.evaluators import new_evaluator
from plyground.models.folder import load_model
from plyground.models.torch import network_of
from plyground.networks.kinds import NetworkSettings
from plyground.server.runs import named_models


def test_its_folder_names_no_code_and_plays_without_the_file(connect4, tmp_path):
    file = tmp_path / "secret.py"
    shutil.copy(OWN, file)
    settings = NetworkSettings(kind=f"{file}:Tiny", options={"width": 6})
    made = random_model(connect4, settings, seed=0)
    made.save(tmp_path / "model")
    sent = pickle.dumps(made)
    file.unlink()
    for path in (tmp_path / "model").iterdir():
        assert b"secret" not in path.read_bytes()
    model = load_model(tmp_path / "model", connect4)
    assert plyground.match(connect4, f"mcts:model={tmp_path / 'model'},sims=4", "random", 2).games == 2

    network = network_of(pickle.loads(sent)).eval()
    assert network.module.body[0].out_channels == 6
    planes = torch.rand(37, *model.info.input_shape)
    for device in ("cpu", "cuda"):
        logits, values = new_evaluator(connect4, model, device, "auto")(planes.numpy())
        np.testing.assert_allclose(logits, network(planes)[0].detach(), atol=1e-5)
        assert np.abs(values).max() == 1
    with pytest.raises(plyground.UserError, match=r"set 'network\.kind' to its FILE\.py:NAME"):
        network_of(model.with_code(NetworkSettings()))
    with pytest.raises(plyground.UserError, match=r"weights are not those of .*size mismatch"):
        network_of(model.with_code(NetworkSettings(kind=f"{OWN}:Tiny")))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("TooFewMoves", {}, r"TooFewMoves returned logits of shape \(2, 6\).*here \(2, 7\)"),
        ("TwoValues", {}, r"a value of shape \(2, 2\)"),
        ("NoValue", {}, "must return two tensors"),
        ("FixedBatch", {}, r"(?s)does not work as an ONNX file.*in place of len"),
        ("WrongWidth", {}, r"(?s)own\.py, line \d+: RuntimeError.*Traceback of your code.*nn\.Linear\(3, 3\)"),
        ("Tiny", {"widht": 3}, "unexpected keyword argument 'widht'"),
        ("Tinny", {}, "does not define Tinny"),
        ("anywhere", {}, "AttributeError"),
    ],
)
def test_a_mistake_gets_one_message(connect4, name, options, message, capfd):
    with pytest.raises(plyground.UserError, match=message):
        random_model(connect4, NetworkSettings(kind=f"{OWN}:{name}", options=options), seed=0)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("key", ["kind", "game"])
def test_a_model_folder_cannot_name_code(model, cli, tmp_path, monkeypatch, key):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "trap.py").write_text("open('ran', 'w').close()")
    model.save(tmp_path / "model")
    info = json.loads((tmp_path / "model/model.json").read_text())
    info |= {"game": "trap.py"} if key == "game" else {"network": {"kind": "trap.py:Net"}}
    (tmp_path / "model/model.json").write_text(json.dumps(info))
    assert cli("match", "connect4", "mcts:model=model", "random")[0] == 2
    with pytest.raises(plyground.UserError, match=r"names code|Unknown game"):
        named_models("model")
    assert not (tmp_path / "ran").exists()

"""The table of network kinds."""

import subprocess
import sys
from math import prod
from types import SimpleNamespace

import numpy as np
import pytest
from torch import nn

import plyground
from plyground.learning.export import random_model
from plyground.models.onnx import OnnxEvaluator
from plyground.networks.heads import Heads
from plyground.networks.kinds import KINDS, NetworkKind, NetworkSettings, check_network


def build_linear(settings, shape, actions, routes):
    return nn.Flatten(), Heads(nn.Identity(), nn.Linear(prod(shape), actions), nn.Linear(prod(shape), 1))


def test_a_new_kind_is_one_module_and_one_row(connect4, monkeypatch):
    monkeypatch.setitem(sys.modules, "linear_network", SimpleNamespace(build=build_linear))
    monkeypatch.setitem(KINDS, "linear", NetworkKind("linear_network:build", "a linear model"))
    settings = NetworkSettings(kind="linear")
    check_network(connect4, settings)
    model = random_model(connect4, settings, seed=0)
    logits, values = OnnxEvaluator(model)(np.zeros((3, *model.info.input_shape), np.float32))
    assert (logits.shape, values.shape, settings.description) == ((3, 7), (3,), "a linear model")


@pytest.mark.parametrize(
    ("kind", "flags"),
    [("resnet", (True, False, True)), ("transformer", (True, False, False)), ("nnue", (False, True, False))],
)
def test_the_settings_say_what_a_kind_can_do(kind, flags):
    settings = NetworkSettings(kind=kind)
    assert (settings.has_policy, settings.is_incremental, settings.is_quantisable) == flags


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"kind": "mlp"}, "'kind' is 'mlp', but it should be 'resnet', 'transformer', .* or FILE.py:NAME"),
        ({"kind": "transformer", "attention_heads": 3}, "multiple of attention_heads"),
        ({"kind": "nnue", "value": "wdl"}, "must be tanh"),
        ({"kind": "nnue"}, "comes as bits"),
        ({"kind": "nnue", "encoding": "other"}, "no encoding 'other'"),
        ({"heads": "routes"}, "do not go from cell to cell"),
        ({"heads": "cells"}, "are not its cells"),
    ],
)
def test_a_network_that_cannot_work_is_refused(connect4, values, message):
    with pytest.raises(plyground.UserError, match=message):
        check_network(connect4, NetworkSettings.parse(values, "network"))


@pytest.mark.slow
def test_the_table_is_read_without_torch():
    script = "import sys, plyground.networks.kinds; sys.exit('torch' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", script]) == 0

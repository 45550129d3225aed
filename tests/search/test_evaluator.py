"""Whatever a model answers, compiled code gets only what it can use."""

from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
import torch

import plyground
from plyground.learning.export import _as_model, export
from plyground.learning.trainer import trainable
from plyground.models.evaluators import new_evaluator, rounding_errors
from plyground.models.folder import find_model, load_model
from plyground.models.onnx import OnnxEvaluator
from plyground.players.kinds import player_with
from plyground.search.alphabeta.driver import AlphaBeta
from plyground.search.batching import GuidedSearch
from plyground.search.settings import Budget, PuctSettings


@pytest.mark.parametrize(
    ("logit", "width", "value", "cause"),
    [
        (np.nan, 7, 0, "NaN"),
        (-np.inf, 7, 0, "infinity"),
        (0, 7, np.nan, "NaN"),
        (0, 6, 0, r"shape \(1, 6\)"),
        (0, 8, 0, r"needs \(1, 7\)"),
        (0, 7, 30, "from -1 to 1"),
        (0, 7, [0, 0], "one for each position"),
    ],
)
def test_both_searches_refuse_a_bad_answer(connect4, logit, width, value, cause):
    def evaluator(planes):
        return np.full((len(planes), width), logit), np.array([value] * len(planes))

    with pytest.raises(plyground.UserError, match=cause):
        GuidedSearch(connect4, "stones", evaluator).search([connect4.position()], Budget(4), PuctSettings())
    with pytest.raises(plyground.UserError, match=cause):
        AlphaBeta(connect4, "stones", evaluator).score(connect4.position(), 2)


def test_a_diverged_network_is_neither_saved_nor_played(connect4, model, cli, tmp_path):
    network = trainable(model)
    torch.nn.init.constant_(network.policy_head.weight, np.nan)
    with pytest.raises(plyground.UserError, match="Training diverged"):
        export(network, connect4, model)
    _as_model(network, connect4, model.info.network, "stones", None).save(tmp_path / "diverged")
    status, _, said = cli("match", "connect4", f"mcts:model={tmp_path / 'diverged'}", "random", "--workers", 1)
    assert (status, said.count("\n"), "diverged" in said) == (2, 1, True)


@pytest.mark.parametrize(("damage", "cause"), [(lambda rows: rows * np.nan, "NaN"), (lambda rows: rows[:6], "shape")])
def test_an_nnue_with_bad_weights_is_refused(chess, damage, cause):
    nnue = load_model(find_model(chess, "nnue"), chess)
    weights = safetensors.numpy.load(nnue.weights)
    weights["trunk.by_cell"] = damage(weights["trunk.by_cell"])
    with pytest.raises(plyground.UserError, match=cause):
        player_with(chess, "alphabeta", replace(nnue, weights=safetensors.numpy.save(weights))).decide(chess.position())


def test_rounding_errors_late_in_the_game_are_seen(connect4, model):
    def wrong_after_ply_14(planes):
        logits, values = OnnxEvaluator(model)(planes)
        return logits, values + 0.2 * (planes[:, :2].sum((1, 2, 3)) > 14)

    assert rounding_errors(connect4, model, wrong_after_ply_14)[0] > 0.1


def test_int8_on_a_gpu_says_that_it_is_float32(connect4, model, monkeypatch, capsys):
    made = []
    monkeypatch.setattr(
        "plyground.models.torch.TorchEvaluator.__init__", lambda _, model, device, half: made.append((device, half))
    )
    new_evaluator.__wrapped__(connect4, model, "cuda", "int8")
    assert made == [("cuda", False)]
    assert "int8 runs only on a CPU" in capsys.readouterr().err

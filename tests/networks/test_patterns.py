"""Pattern networks: their numbers, their gradient, and the compiled evaluation that searches use."""

from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
import torch
from support import RING, random_game

import plyground
from plyground.games.check import probe_positions
from plyground.games.patterns import combined, contents, count, lines, pattern_matrix
from plyground.learning.export import export, random_model
from plyground.models.evaluators import new_evaluator
from plyground.models.onnx import OnnxEvaluator
from plyground.models.torch import network_of
from plyground.networks.kinds import NetworkSettings, check_network
from plyground.networks.patterns import outcome_logits
from plyground.networks.tables import sum_vectors
from plyground.search.alphabeta.driver import AlphaBeta
from plyground.search.batching import GuidedSearch
from plyground.search.settings import Budget, PuctSettings


def pattern_model(game, **settings):
    """A model whose table is random, where a new one's is all zeros."""
    new = random_model(game, NetworkSettings(kind="patterns", **settings), seed=0)
    network = network_of(new)
    network.table.data.normal_(0, 0.05)
    return export(network, game, new)


def test_a_patterns_number_reads_its_cells_as_digits():
    pattern = combined(contents([0, 1, 2], [0, 1]), count([3, 4], 1))
    planes = np.array([[1, 0, 0, 0, 0], [0, 0, 1, 1, 1]])
    identity, mirror = pattern_matrix([pattern], (2, 1, 5), np.array([[0, 1, 2, 3, 4], [4, 3, 2, 1, 0]]))[:, 0]
    assert pattern.size == identity[-1] == 27 * 3
    assert identity[:-1] @ planes.ravel() == mirror[:-1] @ planes[:, ::-1].ravel() == 1 + 0 * 3 + 2 * 9 + 2 * 27


def test_mirrored_patterns_share_a_table(connect4):
    fours = [contents(cells, [0, 1]) for cells in lines(6, 7, 4)]
    matrix = pattern_matrix(fours, (2, 6, 7), connect4.symmetries_for("threats").cells)
    assert (len(fours), matrix.shape[1]) == (69, 36)  # the middle column's three are their own images


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("connect4", {"channels": 64}),
        ("connect4", {"channels": 8, "encoding": "stones", "policy": False}),
        ("othello6", {"channels": 40, "heads": "cells", "value": "wdl"}),
        *((name, {"channels": 4}) for name in ("gomoku9", "hex7", "go9", "chess", RING)),
    ],
)
def test_the_compiled_network_and_the_onnx_file_agree_with_torch(name, settings):
    game = plyground.game(name)
    model = pattern_model(game, **settings)
    planes = np.stack([position.planes(model.info.encoding) for position in probe_positions(game)[::4]])
    planes[0] = 1  # no game has such planes, and its numbers are past the ends of the tables
    with torch.no_grad():
        logits, values = network_of(model)(torch.from_numpy(planes))
    assert values.std() > 0.001
    for evaluator in (new_evaluator(game, model, "cpu"), OnnxEvaluator(model)):
        np.testing.assert_allclose(evaluator(planes)[0], logits, atol=1e-4)
        np.testing.assert_allclose(evaluator(planes)[1], values, atol=1e-4)


def test_the_chances_of_a_win_a_draw_and_a_loss_agree_with_the_value():
    values = torch.tensor([-1.0, -0.3, 0.0, 0.8])
    wins, draws, losses = outcome_logits(values, torch.tensor([0.0, -20.0, 20.0, 0.0])).softmax(1).T
    np.testing.assert_allclose(wins - losses, values, atol=1e-5)
    np.testing.assert_allclose(draws, [0, 0, 1, 0.1], atol=1e-5)


def test_the_tables_gradient_is_torchs_own():
    torch.manual_seed(0)
    table = torch.randn(20, 6, requires_grad=True)
    views = torch.randint(20, (30,)).split([5, 0, 17, 8, 0])
    ours = sum_vectors(table, torch.cat(views), torch.tensor([0, 5, 5, 22, 30]))
    torchs = torch.stack([table[rows].sum(0) for rows in views])
    torch.testing.assert_close(*(torch.autograd.grad(sums.sin().sum(), table) for sums in (ours, torchs)))


def test_both_searches_find_on_the_spot_what_they_find_through_batches(connect4):
    game = replace(connect4, symmetries=None)  # or the batches would hold mirror images
    model = pattern_model(game, channels=8)
    compiled = new_evaluator(game, model, "cpu")
    evaluators = (compiled, lambda planes: compiled(planes))  # the search does not know what the second one is
    positions = random_game(game, 0)[:3]
    on_the_spot, batched = (GuidedSearch(game, model.info.encoding, evaluator, 0) for evaluator in evaluators)
    results = [search.search(positions, Budget(50), PuctSettings()) for search in (on_the_spot, batched)]
    assert (on_the_spot.is_batched, batched.is_batched) == (False, True)
    assert on_the_spot.stats.evaluations == batched.stats.evaluations > 3
    for first, second in zip(*results, strict=True):
        assert (first.visit_counts.tolist(), first.value) == (second.visit_counts.tolist(), second.value)
    scores = [AlphaBeta(game, network=evaluator, policy=True).score(positions[0], 2) for evaluator in evaluators]
    assert scores[0] == scores[1] != 0


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("table", lambda table: table[:-1], "'table' should have the shape"),
        ("patterns", lambda matrix: -matrix, "no list of patterns"),
        ("hidden.bias", lambda bias: bias * np.nan, "NaN"),
    ],
)
def test_tensors_that_compiled_code_could_not_read_are_refused(ring, name, change, message):
    model = pattern_model(ring, channels=8)
    tensors = safetensors.numpy.load(model.weights)
    tensors[name] = change(tensors[name])
    with pytest.raises(plyground.UserError, match=message):
        new_evaluator(ring, replace(model, weights=safetensors.numpy.save(tensors)), "cpu")


def test_a_table_past_the_limit_is_refused():
    with pytest.raises(plyground.UserError, match="over the limit"):
        check_network(plyground.game("othello8"), NetworkSettings(kind="patterns", channels=1024))

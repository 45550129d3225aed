"""Muon, AdamW and the schedules."""

import copy

import pytest
import torch

import plyground
from plyground.learning.optimiser import Muon, new_optimiser, peak_learning_rate, share_of_peak
from plyground.learning.settings import TrainSettings
from plyground.learning.trainer import trainable
from plyground.networks.kinds import NetworkSettings
from plyground.networks.network import Network


def test_muon_steps_as_torchs_own_does_on_a_matrix():
    start, *gradients = torch.randn(4, 24, 40, generator=torch.Generator().manual_seed(0))
    ours, theirs = start.clone().requires_grad_(), start.clone().requires_grad_()
    shared = {"lr": 0.02, "weight_decay": 0.5}
    oracle = torch.optim.Muon([theirs], momentum=0.9, adjust_lr_fn="match_rms_adamw", **shared)
    for weights, optimiser in ((ours, Muon([ours], **shared)), (theirs, oracle)):
        for gradient in gradients:
            weights.grad = gradient.clone()
            optimiser.step()
    assert (ours - theirs).norm() < 0.02 * (theirs - start).norm()  # theirs rounds to 16 bits


def test_the_schedules():
    settings = TrainSettings(learning_rate=0.4, final_learning_rate=0.2, schedule_generations=5, max_window=6)
    assert [peak_learning_rate(settings, generation) for generation in (1, 3, 5, 9)] == pytest.approx(
        [0.4, 0.3, 0.2, 0.2]
    )
    assert [share_of_peak(step, 1000) for step in (0, 500, 1000)] == pytest.approx([0.02, 0.525, 0.05])
    assert [settings.window_at(generation) for generation in (1, 3, 4, 12, 20)] == [1, 2, 3, 5, 6]


@pytest.mark.parametrize("optimiser", ["muon", "adamw"])
def test_an_optimiser_carries_on_from_its_saved_state(model, optimiser):
    def stepped(network, saved=None):
        made = new_optimiser(network, TrainSettings(optimiser=optimiser), 0.01)
        if saved:
            made.load_state_dict(copy.deepcopy(saved))
        return made

    def step(network, made):
        made.zero_grad()
        sum(output.square().sum() for output in network(planes)).backward()
        made.step()

    planes, network = torch.rand(4, *model.info.input_shape), trainable(model)
    step(network, first := stepped(network))
    resumed = copy.deepcopy(network)
    step(resumed, stepped(resumed, first.state_dict()))
    step(network, first)
    assert all(map(torch.equal, network.parameters(), resumed.parameters()))


@pytest.mark.parametrize(
    ("game", "settings", "others"),
    [
        ("go9", {"channels": 4}, {"policy_head.weight", "value_head.2.weight"}),
        ("connect4", {"kind": "transformer"}, {"trunk.places", "policy_head.weight", "value_head.2.weight"}),
        ("chess", {"kind": "nnue", "encoding": "views"}, {"trunk.by_cell", "trunk.by_plane", "value_head.weight"}),
    ],
)
def test_muon_takes_the_hidden_layers_whatever_their_size(game, settings, others):
    game, settings = plyground.game(game), NetworkSettings(**settings)
    network = Network(settings, game.encoding(settings.encoding or game.default_encoding).shape, game.actions)
    names = {parameter: name for name, parameter in network.named_parameters()}
    hidden, rest, _ = new_optimiser(network, TrainSettings(), 0.01).param_groups
    assert {names[parameter] for parameter in rest["params"]} == others
    assert len(hidden["params"]) == sum(parameter.ndim > 1 for parameter in names) - len(others)

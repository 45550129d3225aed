"""Training on a window of self-play games."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from support import FIXTURES

import plyground
from plyground.arena.analysis import error_rate, solve_endgames
from plyground.learning.batches import draw_by_weight
from plyground.learning.export import random_model
from plyground.learning.replay_window import ReplayTraining, ReplayWindow, evenly_spread, fit
from plyground.learning.settings import TrainSettings
from plyground.learning.trainer import train
from plyground.models.folder import load_model
from plyground.networks.kinds import NetworkSettings
from plyground.players.mcts import NETWORK_ALONE, network_player
from plyground.records.examples import examples_from
from plyground.records.shards import write_shards
from plyground.self_play.selfplay import SelfPlay, self_play
from plyground.self_play.settings import SelfPlaySettings
from plyground.system.workers import Workers


def play_into(folder, game, model, games, simulations=16):
    records, _ = self_play(SelfPlay(game, model, SelfPlaySettings(games=games, simulations=simulations), 0), Workers())
    write_shards(folder, game, records)
    return records


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "optimiser"), [("resnet", "muon"), ("transformer", "adamw")])
def test_both_networks_learn_the_tutorials_game_from_self_play(tictactoe, tmp_path, kind, optimiser):
    parent = random_model(tictactoe, NetworkSettings(kind=kind, blocks=1, channels=16), seed=0)
    play_into(tmp_path / "games", tictactoe, parent, 1000, simulations=200)
    settings = TrainSettings(optimiser=optimiser, batch_size=64, samples_per_position=10)
    data = ReplayWindow(tictactoe, "marks", [tmp_path / "games"], settings, 0)
    child, figures = fit(tictactoe, parent, data, 0.01, "cpu")
    table = solve_endgames(tictactoe, 100, 7, seed=0)
    before, after = (
        error_rate(network_player(tictactoe, m, NETWORK_ALONE), table, Workers()).value for m in (parent, child)
    )
    assert after < before / 2
    assert figures["validation_value_loss"] < 0.6 * data.held_out.values.var()
    assert child.info.parent == parent.digest


def test_a_model_trains_on_with_an_input_that_is_no_longer_the_default(connect4, tmp_path):
    parent = load_model(FIXTURES / "model_v1", connect4)
    assert (parent.info.network.encoding, connect4.default_encoding) == (None, "threats")
    play_into(tmp_path / "games", connect4, parent, 40)
    data = ReplayWindow(connect4, parent.info.encoding, [tmp_path / "games"], TrainSettings(batch_size=32), 0)
    child, _ = fit(connect4, parent, data, 0.01, "cpu")
    assert (child.info.encoding, child.info.input_shape) == ("stones", parent.info.input_shape)


@pytest.mark.slow
def test_training_repeats_exactly_and_handles_thousands_of_actions(ring, tmp_path):
    parent = random_model(ring, NetworkSettings(blocks=1, channels=8), seed=0)
    play_into(tmp_path / "games", ring, parent, 50)
    first, again, other = (
        fit(
            ring,
            parent,
            ReplayWindow(ring, "trail", [tmp_path / "games"], TrainSettings(batch_size=16), seed),
            0.01,
            "cpu",
        )[0]
        for seed in (0, 0, 1)
    )
    assert first == again
    assert len({parent.digest, first.digest, other.digest}) == 3


def test_validation_holds_out_whole_games_in_every_generation(connect4, model, tmp_path):
    records = play_into(tmp_path / "old", connect4, model, 40)
    write_shards(tmp_path / "new", connect4, records)
    settings = TrainSettings(validation_share=0.25, merge_repeats=False)
    data = ReplayWindow(connect4, "stones", [tmp_path / "old", tmp_path / "new"], settings, 0)
    held_out = examples_from(connect4, "stones", records[::4], 0).keys.tolist()
    everything = examples_from(connect4, "stones", records, 0).keys.tolist()
    assert data.held_out.keys.tolist() == held_out
    assert sorted(data.training.keys.tolist() + 2 * held_out) == sorted(2 * everything)


@pytest.mark.parametrize("augment", [True, False])
def test_augmented_policies_stay_on_the_playable_squares(othello6, tmp_path, augment):
    play_into(tmp_path / "games", othello6, random_model(othello6, NetworkSettings(blocks=1, channels=8), 0), 8)
    data = ReplayWindow(
        othello6, "discs", [tmp_path / "games"], TrainSettings(augment=augment, samples_per_position=20), 0
    )
    orientations = set()
    for planes, policies, *_ in data.train_dataloader():
        playable = planes[:, 3].flatten(1)
        legal = torch.cat([playable, playable.sum(1, keepdim=True) == 0], dim=1)
        assert (policies * legal).sum(1).numpy() == pytest.approx(1)
        orientations |= {board.numpy().tobytes() for board in planes}
    assert (len(orientations) > 4 * len(data.training)) == augment


def test_rows_are_drawn_in_proportion_to_their_weights(connect4, model, tmp_path):
    examples = examples_from(connect4, "stones", play_into(tmp_path / "games", connect4, model, 40), 0).merged()
    counts = np.bincount(draw_by_weight(examples, 5000, np.random.default_rng(0)))
    assert counts == pytest.approx(5000 * examples.weights / examples.weights.sum(), abs=1)


def test_a_diverged_network_is_not_saved(connect4, model, tmp_path):
    play_into(tmp_path / "games", connect4, model, 20)
    data = ReplayWindow(connect4, "stones", [tmp_path / "games"], TrainSettings(batch_size=32), 0)
    with pytest.raises(plyground.UserError, match="diverged"):
        fit(connect4, model, data, 1e30, "cpu")


def test_mixed_precision_trains_a_model_of_32_bit_weights(connect4, model, tmp_path):
    play_into(tmp_path / "games", connect4, model, 8)
    data = ReplayWindow(connect4, "stones", [tmp_path / "games"], TrainSettings(precision="bf16"), 0)
    plain = ReplayWindow(connect4, "stones", [tmp_path / "games"], TrainSettings(precision=32), 0)
    mixed, full = (fit(connect4, model, window, 0.01, "cpu")[0] for window in (data, plain))
    assert (mixed != full, len(mixed.weights)) == (True, len(full.weights))


def test_ddp_processes_share_out_the_very_samples_that_one_would_draw(connect4, model, tmp_path):
    play_into(tmp_path / "games", connect4, model, 20)

    def first_batch(devices, rank):
        data = ReplayWindow(connect4, "stones", [tmp_path / "games"], TrainSettings(devices=devices), 0)
        data.trainer = SimpleNamespace(global_rank=rank)
        return next(iter(data.train_dataloader())).planes

    assert torch.equal(torch.stack([first_batch(2, 0), first_batch(2, 1)], dim=1).flatten(0, 1), first_batch(1, 0))


@pytest.mark.parametrize("share", [0.001, 0.04, 0.3, 0.4, 0.45, 0.5])
def test_the_validation_share_is_not_rounded(share):
    held_out = evenly_spread(1000, share)
    assert (held_out.sum(), held_out[0]) == (round(1000 * share), True)
    assert not (held_out[1:] & held_out[:-1]).any()


def test_training_reads_the_window_from_its_folders(connect4, model, tmp_path):
    play_into(tmp_path / "games", connect4, model, 8)
    folders = [tmp_path / "games"]
    trained = train(connect4, model, ReplayTraining(folders, TrainSettings(), 0, 0.01))
    child, figures = fit(connect4, model, ReplayWindow(connect4, "stones", folders, TrainSettings(), 0), 0.01, "cpu")
    assert trained.model == child
    assert trained.figures | {"samples_per_second": 0} == figures | {"samples_per_second": 0}

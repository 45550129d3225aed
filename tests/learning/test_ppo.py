"""PPO: its games, its advantages and its objective."""

from contextlib import nullcontext

import numpy as np
import pytest
import torch

import plyground
from plyground.learning.accuracy import top_1_accuracy
from plyground.learning.export import random_model
from plyground.learning.losses import squared_error
from plyground.learning.ppo import PpoTraining, clipped_objective, experience_from, generalised_advantages, reinforce
from plyground.learning.settings import PpoSettings
from plyground.learning.trainer import train, trainable
from plyground.learning.trajectories import TrajectoryJob, collect_trajectories
from plyground.players.mcts import NETWORK_ALONE, network_player
from plyground.records.record import GameRecord
from plyground.system.workers import Workers


@pytest.mark.slow
def test_ppo_learns_from_nothing(tictactoe, novice):
    settings = PpoSettings(moves=10_000, games=100, learning_rate=5e-3, batch_size=128, freeze_every=3)
    (model, curve), _ = reinforce(tictactoe, novice, settings, 0, Workers(1))
    before, after = (
        plyground.match(tictactoe, network_player(tictactoe, one, NETWORK_ALONE), "random", 400, opening_plies=2)
        for one in (novice, model)
    )
    assert after.interval.low > max(0.7, before.interval.high)
    assert curve[-2]["step"] < settings.moves <= curve[-1]["step"]


@pytest.mark.slow
def test_interleaved_ppo_also_learns_the_games(tictactoe, novice, stream):
    settings = PpoSettings(moves=1000, games=30, learning_rate=5e-3, batch_size=64, cloning_share=1, cloning_weight=10)
    (model, _), _ = reinforce(tictactoe, novice, settings, 0, Workers(1), stream=stream)
    assert top_1_accuracy(model, stream.held_out()["centre"], stream.examples).low > 0.9


def test_the_network_that_played_gives_every_move_a_ratio_of_one(tictactoe, novice):
    frozen = random_model(tictactoe, novice.info.network, seed=1)
    games = collect_trajectories(TrajectoryJob(tictactoe, novice, frozen, 0.5, seed=0), range(20), Workers(1))
    assert {game.frozen_side for game in games} == {None, 0, 1}
    experience = experience_from(tictactoe, novice.info.encoding, games, 1.0, 1.0)
    logits, _ = trainable(novice).eval()(experience.planes.float())
    log_policy = logits.masked_fill(~experience.legal, -np.inf).log_softmax(-1).gather(1, experience.moves[:, None])
    assert torch.allclose(log_policy.flatten(), experience.log_probabilities, atol=1e-5)
    results = [g.record.result * (-1) ** ply for g in games for ply, weight in enumerate(g.record.weights) if weight]
    assert experience.returns.tolist() == pytest.approx(results, abs=1e-6)


def test_advantages_clipping_and_masking_by_hand():
    record = GameRecord(result=1.0, moves=[0] * 5, values=[0.2, -0.1, 0.5, None, 0.8])
    last = 1 - 0.8
    middle = (0.9 * 0.8 - 0.5) + 0.9 * 0.5 * last
    first = (0.9 * 0.5 - 0.2) + 0.9 * 0.5 * middle
    assert generalised_advantages(record, 0.9, 0.5) == pytest.approx([first, -1 + 0.1, middle, last])
    ratios, advantages = torch.tensor([1.5, 0.5, 1.5, 0.5]), torch.tensor([1.0, 1.0, -1.0, -1.0])
    assert clipped_objective(ratios, advantages, 0.2) == pytest.approx((1.2 + 0.5 - 1.5 - 0.8) / 4)
    assert squared_error(torch.tensor([1.0, 5.0]), torch.tensor([3.0, np.nan])) == 4


def test_progress_is_counted_in_moves(tictactoe, novice, monkeypatch):
    advances = []
    monkeypatch.setattr("plyground.learning.trainer.progress", lambda label, total: nullcontext(advances.append))
    trained = train(tictactoe, novice, PpoTraining(PpoSettings(moves=100, games=8, epochs=1), 0, Workers(1)))
    assert (sum(advances), len(advances)) == (100, len(trained.curve))
    assert trained.figures["moves_per_second"] > 0

"""Cloning and PPO, on the tutorial's game, since both work for any."""

import numpy as np
import pytest
import torch

import plyground
from plyground.learning.cloning import clone
from plyground.learning.experience import experience_from, generalised_advantages
from plyground.learning.export import random_model
from plyground.learning.losses import squared_error
from plyground.learning.ppo import clipped_objective, reinforce
from plyground.learning.prediction import top_1_accuracy
from plyground.learning.settings import CloneSettings, PpoSettings
from plyground.learning.sparring import Sparring, spar
from plyground.learning.trainer import trainable
from plyground.networks.settings import NetworkSettings
from plyground.players.kinds import NETWORK_ALONE, network_player
from plyground.records.record import GameRecord
from plyground.records.shards import write_shards
from plyground.records.stream import GameStream
from plyground.system.workers import Workers


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def novice(tictactoe):
    return random_model(tictactoe, NetworkSettings(blocks=1, channels=16, heads="cells"), seed=0)


@pytest.fixture(scope="module")
def stream(tictactoe, novice, tmp_path_factory):
    """Games of unknown result, in which the one move to learn is the centre, after random moves elsewhere."""
    rng, records = np.random.default_rng(0), [GameRecord(source="centre") for _ in range(300)]
    for record in records:
        for move in rng.permutation([0, 1, 2, 3, 5, 6, 7, 8])[: rng.integers(2, 5)].tolist():
            record.add_unlabelled_move(move)
        record.add_played_move(4)
    write_shards(folder := tmp_path_factory.mktemp("games") / "shards", tictactoe, records)
    return GameStream(tictactoe, novice.info.encoding, [folder], validation_share=0.2)


def test_cloning_learns_held_out_moves_without_results(tictactoe, novice, stream):
    (held_out,) = stream.held_out().values()
    settings = CloneSettings(samples=3000, batch_size=32)
    (model, curve), _, (snapshot,) = clone(novice, stream, held_out, settings, 0, "cpu", [0.1])
    assert (
        top_1_accuracy(novice, held_out, stream.examples).high
        < 0.9
        < top_1_accuracy(model, held_out, stream.examples).low
    )
    assert len({novice.digest, snapshot.digest, model.digest}) == 3
    assert [point["step"] for point in curve] == list(range(320, 3201, 320))


def test_a_pass_over_the_stream_has_every_game_but_the_held_out(stream):
    pools, (held_out,) = stream.pools(np.random.default_rng(0)), stream.held_out().values()
    assert len(next(pools)) + len(next(pools)) == 300 - len(held_out) < 280


def test_ppo_learns_from_nothing(tictactoe, novice):
    settings = PpoSettings(moves=10_000, games=100, learning_rate=5e-3, batch_size=128, freeze_every=3)
    (model, curve), _ = reinforce(tictactoe, novice, settings, 0, Workers(1))
    before, after = (
        plyground.match(tictactoe, network_player(tictactoe, one, NETWORK_ALONE), "random", 400, opening_plies=2)
        for one in (novice, model)
    )
    assert after.interval.low > max(0.7, before.interval.high)
    assert curve[-2]["step"] < settings.moves <= curve[-1]["step"]


def test_interleaved_ppo_also_learns_the_games(tictactoe, novice, stream):
    settings = PpoSettings(moves=1000, games=30, learning_rate=5e-3, batch_size=64, cloning_share=1, cloning_weight=10)
    (model, _), _ = reinforce(tictactoe, novice, settings, 0, Workers(1), stream=stream)
    assert top_1_accuracy(model, stream.held_out()["centre"], stream.examples).low > 0.9


def test_the_network_that_played_gives_every_move_a_ratio_of_one(tictactoe, novice):
    frozen = random_model(tictactoe, novice.info.network, seed=1)
    games = spar(Sparring(tictactoe, novice, frozen, 0.5, seed=0), range(20), Workers(1))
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

"""Fixtures on the tutorial's game, since every way of learning works for any game."""

import numpy as np
import pytest
import torch

from plyground.learning.export import random_model
from plyground.networks.kinds import NetworkSettings
from plyground.records.dataset import GameStream
from plyground.records.record import GameRecord
from plyground.records.shards import write_shards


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

"""Supervised learning from a stream of games."""

import numpy as np
import pytest

from plyground.learning.accuracy import top_1_accuracy
from plyground.learning.settings import CloneSettings
from plyground.learning.supervised import SupervisedTraining, clone
from plyground.learning.trainer import train


@pytest.mark.slow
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
    pools, (held_out,) = stream.shuffle_buffers(np.random.default_rng(0)), stream.held_out().values()
    assert len(next(pools)) + len(next(pools)) == 300 - len(held_out) < 280


def test_clone_is_train_with_supervised_training(tictactoe, novice, stream):
    (held_out,) = stream.held_out().values()
    settings = CloneSettings(samples=320, batch_size=32)
    trained = train(tictactoe, novice, SupervisedTraining(stream, held_out, settings, 0, [0.5]))
    expected = ((trained.model, trained.curve), trained.best, trained.snapshots)
    assert clone(novice, stream, held_out, settings, 0, "cpu", [0.5]) == expected

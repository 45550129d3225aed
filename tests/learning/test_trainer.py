"""What `train` does for every way of learning."""

import signal

import pytest

from plyground.learning.losses import AlphaZeroModule
from plyground.learning.settings import CloneSettings
from plyground.learning.supervised import SupervisedTraining
from plyground.learning.trainer import train


def test_sigterm_ends_training_with_a_message_and_a_failing_status(tictactoe, novice, stream, monkeypatch, capsys):
    monkeypatch.setattr(AlphaZeroModule, "on_train_batch_start", lambda *_: signal.raise_signal(signal.SIGTERM))
    handler = signal.getsignal(signal.SIGTERM)
    method = SupervisedTraining(stream, stream.held_out()["centre"], CloneSettings(samples=3000, batch_size=32), 0)
    with pytest.raises(SystemExit) as stop:
        train(tictactoe, novice, method)
    assert stop.value.code == 128 + signal.SIGTERM
    assert "SIGTERM" in capsys.readouterr().err
    assert signal.getsignal(signal.SIGTERM) == handler

"""A user's own loss, module and callbacks."""

import pytest
from pytorch_lightning.callbacks import EarlyStopping, LambdaCallback, LearningRateMonitor
from support import OWN

import plyground
from plyground.learning.export import random_model
from plyground.learning.ppo import PpoTraining
from plyground.learning.settings import CloneSettings, PpoSettings, TrainSettings
from plyground.learning.supervised import SupervisedTraining
from plyground.learning.trainer import train
from plyground.networks.kinds import NetworkSettings
from plyground.pipelines.params import check_training
from plyground.system.workers import Workers

pytestmark = pytest.mark.filterwarnings("ignore:Attribute 'network' is an instance")


def clone(stream, parent, checkpoint=None, **settings):
    settings = CloneSettings(samples=3000, batch_size=32, **settings)
    return train(
        stream.game, parent, SupervisedTraining(stream, stream.held_out()["centre"], settings, 0, (), checkpoint)
    )


@pytest.fixture(scope="module")
def tiny(tictactoe):
    return random_model(tictactoe, NetworkSettings(kind=f"{OWN}:Tiny"), seed=0)


def test_an_own_network_learns_and_repeats_despite_its_dropout(stream, tiny):
    first, second = (clone(stream, tiny, optimiser="muon", learning_rate=0.02) for _ in range(2))
    assert first.figures["validation_top_1"] > 0.9
    assert first.model == second.model


def test_an_own_loss_is_what_is_minimised_and_logged(stream, novice):
    figures = clone(stream, novice, loss=f"{OWN}:value_only").figures
    assert figures["validation_loss"] < 0.001
    assert figures["validation_policy_loss"] > 2  # nothing taught the policy


@pytest.mark.parametrize("name", ["Plain", "Manual"])
def test_an_own_module_trains_and_gets_the_usual_figures(stream, novice, name):
    trained = clone(stream, novice, module=f"{OWN}:{name}", callbacks=f"{OWN}:CountSteps")
    assert trained.curve[0]["validation_policy_loss"] > 2 * trained.curve[-1]["validation_policy_loss"]
    assert trained.figures.keys() >= {"train_policy_loss", "train_value_loss", "validation_loss"}
    assert (trained.figures.get("mine"), trained.figures["steps"]) == (3 if name == "Plain" else None, 100)


def test_a_callback_stops_training_and_an_own_module_resumes(stream, tiny, tmp_path):
    settings = {"checkpoint": tmp_path / "last.ckpt", "module": f"{OWN}:Plain"}
    assert len(clone(stream, tiny, callbacks=[EarlyStopping("mine", patience=2)], **settings).curve) == 3
    epochs = []
    note = LambdaCallback(on_train_epoch_start=lambda trainer, _: epochs.append(trainer.current_epoch))
    with pytest.warns(UserWarning, match="EarlyStopping"):
        assert len(clone(stream, tiny, callbacks=[note], **settings).curve) == 10
    assert epochs == list(range(3, 10))


def test_ppo_takes_an_own_network_and_callbacks(tictactoe, tiny):
    stop = LambdaCallback(on_train_epoch_end=lambda trainer, _: setattr(trainer, "should_stop", True))
    trained = train(tictactoe, tiny, PpoTraining(PpoSettings(games=4, callbacks=[stop]), 0, Workers(1)))
    assert len(trained.curve) == 1
    assert trained.model.weights != tiny.weights


@pytest.mark.parametrize(
    ("callback", "message"),
    [
        (f"{OWN}:Fails", r"(?s)own\.py, line \d+: KeyError: 'mine'.*in on_train_batch_end"),
        (LearningRateMonitor(), "no logger"),
    ],
    ids=["own", "Lightning's"],
)
def test_a_callbacks_error_is_one_message(stream, novice, callback, message):
    with pytest.raises(plyground.UserError, match=message):
        clone(stream, novice, callbacks=[callback])


@pytest.mark.parametrize(
    ("key", "name", "message"),
    [
        ("loss", "not_a_mean", r"returned a tensor of shape \(4,\)"),
        ("loss", "no_gradient", "has no gradient"),
        ("loss", "first", r"must take \(logits, values, batch\)"),
        ("module", "Tiny", "must take the network"),
        ("module", "CountSteps", "must take the network"),
        ("callbacks", "Plain", "made from no arguments"),
        ("callbacks", "np", "must be a pytorch_lightning.Callback"),
    ],
)
def test_a_mistake_is_found_before_any_game_is_played(tictactoe, key, name, message):
    with pytest.raises(plyground.UserError, match=message):
        check_training(tictactoe, NetworkSettings(blocks=1), TrainSettings(**{key: f"{OWN}:{name}"}))

"""Training one generation."""

import time

from plyground.games.game import Game
from plyground.learning.data import ReplayWindow
from plyground.learning.export import export
from plyground.learning.module import AlphaZeroModule
from plyground.learning.trainer import ShowProgress, logged_figures, new_trainer, trainable
from plyground.models.devices import Device
from plyground.models.folder import Model


def fit(
    game: Game,
    parent: Model,
    data: ReplayWindow,
    learning_rate: float,
    device: Device,
    label: str | None = None,
) -> tuple[Model, dict[str, float]]:
    """Carry on from the parent's weights with a fresh trainer. Return the new model and its figures."""
    network, settings, started = trainable(parent, device), data.settings, time.perf_counter()
    callbacks = [ShowProgress(label, data.steps)]
    with new_trainer(settings, device, settings.devices, max_epochs=1, callbacks=callbacks) as trainer:
        trainer.fit(AlphaZeroModule(network, settings, learning_rate, data.steps), datamodule=data)
    samples = data.steps * settings.batch_size
    figures = {
        **logged_figures(trainer),
        "learning_rate": learning_rate,
        "window_positions": len(data.training),
        "samples": samples,
        "samples_per_new_position": samples / data.new_positions,
        "samples_per_second": samples / (time.perf_counter() - started),
    }
    return export(network, game, parent), figures

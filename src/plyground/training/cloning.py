"""Behavioural cloning: AlphaZero's loss, with the move that was played in place of the search's visits."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from pytorch_lightning import Callback, Trainer
from torch.utils.data import DataLoader, IterableDataset

from plyground.games.contract import Game
from plyground.models.devices import Device
from plyground.models.model import Model
from plyground.records.examples import Examples
from plyground.records.stream import GameStream
from plyground.training.data import Batch, draw_by_weight, turned
from plyground.training.export import export
from plyground.training.module import AlphaZeroModule
from plyground.training.settings import CloneSettings
from plyground.training.trainer import ShowProgress, logged_figures, new_trainer, trainable

CURVE_POINTS = 10
CURVE_POSITIONS = 4096


class Learnt(NamedTuple):
    model: Model
    curve: list[dict[str, float]]
    """Figures along the way, each with its `step`."""


def endless_batches(stream: GameStream, size: int, rng: np.random.Generator) -> Iterator[Batch]:
    """Each position under a random symmetry."""
    symmetries, shape = stream.game.symmetries_for(stream.encoding), stream.game.encoding(stream.encoding).shape
    for pool in stream.pools(rng):
        for rows in draw_by_weight(pool, ceil(len(pool) / size) * size, rng).reshape(-1, size):
            yield turned(pool.take(rows), symmetries, rng.integers(len(symmetries.cells), size=size), shape)


class Streamed(IterableDataset[Batch]):
    def __init__(self, batches: Iterator[Batch]) -> None:
        self.batches = batches

    def __iter__(self) -> Iterator[Batch]:
        return self.batches


class Watch(Callback):
    """Keeps the figures of each validation, and a copy of the model at the given steps."""

    def __init__(self, game: Game, parent: Model, snapshot_steps: Sequence[int]) -> None:
        self.game, self.parent, self.snapshot_steps = game, parent, snapshot_steps
        self.curve: list[dict[str, float]] = []
        self.snapshots: list[Model] = []

    def on_validation_end(self, trainer: Trainer, module: Any) -> None:
        self.curve.append({"step": trainer.global_step * module.settings.batch_size, **logged_figures(trainer)})

    def on_train_batch_end(self, trainer: Trainer, module: Any, *_: Any) -> None:
        for _step in range(self.snapshot_steps.count(trainer.global_step)):
            self.snapshots.append(export(module.network, self.game, self.parent.info.network, self.parent.digest))


def clone(
    parent: Model,
    stream: GameStream,
    held_out: Examples,
    settings: CloneSettings,
    seed: int,
    device: Device,
    snapshot_shares: Sequence[float] = (),
    label: str | None = None,
) -> tuple[Learnt, list[Model]]:
    """Also return the model as it was at each share of the way. The held-out games are watched, and choose nothing."""
    game, rng, network = stream.game, np.random.default_rng(seed), trainable(parent)
    steps = ceil(settings.samples / settings.batch_size / CURVE_POINTS) * CURVE_POINTS
    watched = np.array_split(rng.permutation(len(held_out))[:CURVE_POSITIONS], min(16, len(held_out)))
    symmetries, shape = game.symmetries_for(stream.encoding), parent.info.input_shape
    validation: Any = [turned(held_out.take(rows), symmetries, np.zeros_like(rows), shape) for rows in watched]
    watch = Watch(game, parent, [ceil(share * steps) for share in snapshot_shares])
    options = {"max_steps": steps, "val_check_interval": steps // CURVE_POINTS}
    with new_trainer(settings, device, callbacks=[ShowProgress(label, steps), watch], **options) as trainer:
        trainer.fit(
            AlphaZeroModule(network, settings, settings.learning_rate, steps),
            DataLoader(Streamed(endless_batches(stream, settings.batch_size, rng)), batch_size=None),
            DataLoader(validation, batch_size=None),
        )
    return Learnt(export(network, game, parent.info.network, parent.digest), watch.curve), watch.snapshots

"""Supervised learning from a stream of games: AlphaZero's loss, with a person's or an engine's move for the visits."""

from collections.abc import Iterator, Sequence
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from pytorch_lightning import Callback, Trainer
from torch.utils.data import DataLoader, IterableDataset

from plyground.games.game import Game
from plyground.learning.data import Batch, draw_by_weight, turned, unpacked
from plyground.learning.export import export
from plyground.learning.module import AlphaZeroModule
from plyground.learning.settings import CloneSettings
from plyground.learning.trainer import ShowProgress, logged_figures, new_trainer, trainable
from plyground.models.devices import Device
from plyground.models.folder import Model
from plyground.records.record import GameRecord
from plyground.records.stream import GameStream
from plyground.system.console import say
from plyground.system.errors import UserError
from plyground.system.files import atomic

CURVE_POINTS = 10
CURVE_POSITIONS, QUIET_CURVE_POSITIONS = 4096, 32_768


class Learnt(NamedTuple):
    model: Model
    curve: list[dict[str, float]]
    """Figures along the way, each with its `step`."""


class Cloned(NamedTuple):
    last: Learnt
    best: Model
    """Of the lowest validation loss."""
    snapshots: list[Model]


def endless_batches(stream: GameStream, size: int, rng: np.random.Generator) -> Iterator[Batch]:
    """Each position under a random symmetry."""
    symmetries, shape = stream.game.symmetries_for(stream.encoding), stream.game.encoding(stream.encoding).shape
    for pool in stream.pools(rng):
        for rows in draw_by_weight(pool, ceil(len(pool) / size) * size, rng).reshape(-1, size):
            yield turned(pool.take(rows), symmetries, rng.integers(len(symmetries.cells), size=size), shape)


def endless_quiet_batches(stream: GameStream, size: int, rng: np.random.Generator) -> Iterator[Batch]:
    for pool in stream.quiet_pools(rng):
        for rows in np.resize(rng.permutation(len(pool)), (ceil(len(pool) / size), size)):
            yield unpacked(pool[rows])


def validation_batches(
    stream: GameStream, games: list[GameRecord], quiet: bool, rng: np.random.Generator
) -> list[Batch]:
    symmetries, shape = stream.game.symmetries_for(stream.encoding), stream.game.encoding(stream.encoding).shape
    pool = stream.quiet(games) if quiet else stream.examples(games)
    if len(pool) == 0 and quiet:
        raise UserError(
            "An NNUE learns from values and results, and the held-out games have none in a quiet position. "
            "Run 'plyground label' on them, or learn their moves with the preset 'hybrid'."
        )
    if len(pool) == 0:
        raise UserError("The held-out games have nothing to learn from. Add games, or raise validation_share.")
    chosen = rng.permutation(len(pool))[: QUIET_CURVE_POSITIONS if quiet else CURVE_POSITIONS]
    return [
        unpacked(pool[rows])
        if isinstance(pool, np.ndarray)
        else turned(pool.take(rows), symmetries, np.zeros_like(rows), shape)
        for rows in np.array_split(chosen, min(16, len(pool)))
    ]


class Streamed(IterableDataset[Batch]):
    def __init__(self, batches: Iterator[Batch]) -> None:
        self.batches = batches

    def __iter__(self) -> Iterator[Batch]:
        return self.batches


class Watch(Callback):
    """Keeps the figures of each validation, the best weights, a checkpoint, and copies of the model at given steps."""

    def __init__(self, game: Game, parent: Model, snapshot_steps: Sequence[int], checkpoint: Path | None) -> None:
        self.game, self.parent, self.snapshot_steps, self.checkpoint = game, parent, snapshot_steps, checkpoint
        self.curve: list[dict[str, float]] = []
        self.best_weights: dict[str, torch.Tensor] = {}
        self.snapshots: list[Model] = []

    def on_train_epoch_end(self, trainer: Trainer, module: Any) -> None:
        self.curve.append({"step": trainer.global_step * module.settings.batch_size, **logged_figures(trainer)})
        if self.curve[-1]["validation_loss"] == min(point["validation_loss"] for point in self.curve):
            self.best_weights = {name: tensor.clone() for name, tensor in module.network.state_dict().items()}
        if self.checkpoint:
            with atomic(self.checkpoint) as partial:
                trainer.save_checkpoint(partial, weights_only=False)

    def on_train_batch_end(self, trainer: Trainer, module: Any, *_: Any) -> None:
        for _step in range(self.snapshot_steps.count(trainer.global_step)):
            self.snapshots.append(export(module.network, self.game, self.parent))

    def state_dict(self) -> dict[str, Any]:
        return {"curve": self.curve, "best_weights": self.best_weights}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.curve, self.best_weights = state["curve"], state["best_weights"]
        say(f"Carrying on from the checkpoint after {self.curve[-1]['step']:,} samples")


def clone(
    parent: Model,
    stream: GameStream,
    held_out: list[GameRecord],
    settings: CloneSettings,
    seed: int,
    device: Device,
    snapshot_shares: Sequence[float] = (),
    label: str | None = None,
    checkpoint: Path | None = None,
) -> Cloned:
    """One of Lightning's epochs is a tenth of the way. After each, training can resume from the `checkpoint`."""
    resumes = checkpoint is not None and checkpoint.exists()
    game, network, quiet = stream.game, trainable(parent, device), parent.info.network.kind == "nnue"
    steps = ceil(settings.samples / settings.batch_size / CURVE_POINTS) * CURVE_POINTS
    validation: Any = validation_batches(stream, held_out, quiet, np.random.default_rng(seed))
    done = torch.load(str(checkpoint), "cpu", weights_only=True)["global_step"] if resumes else 0
    order = np.random.default_rng([seed, done])  # or a resumed run would see the first games again
    batches = (endless_quiet_batches if quiet else endless_batches)(stream, settings.batch_size, order)
    watch = Watch(game, parent, [ceil(share * steps) for share in snapshot_shares], checkpoint)
    options = {"max_epochs": CURVE_POINTS, "limit_train_batches": steps // CURVE_POINTS}
    with new_trainer(settings, device, callbacks=[ShowProgress(label, steps - done), watch], **options) as trainer:
        trainer.fit(
            AlphaZeroModule(network, settings, settings.learning_rate, steps),
            DataLoader(Streamed(batches), batch_size=None),
            DataLoader(validation, batch_size=None),
            ckpt_path=checkpoint if resumes else None,
            weights_only=True,
        )
    last = Learnt(export(network, game, parent), watch.curve)
    network.load_state_dict(watch.best_weights)
    return Cloned(last, export(network, game, parent), watch.snapshots)

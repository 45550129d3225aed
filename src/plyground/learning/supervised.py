"""Supervised learning, or behavioural cloning: AlphaZero's loss, with a person's or an engine's move for the visits.

Batches are streamed from disk. After each tenth of the steps, the network is validated on held-out games, and a
checkpoint is saved. `train_on_records` does the whole job, from folders of records to a saved model.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from pytorch_lightning import Callback, Trainer
from torch.utils.data import DataLoader, IterableDataset

from plyground.games.game import Game
from plyground.learning.accuracy import top_1_accuracy
from plyground.learning.batches import Batch, endless_batches, endless_quiet_batches, quiet_to_batch, to_batch
from plyground.learning.export import export
from plyground.learning.own_module import UsualFigures, new_module
from plyground.learning.settings import CloneSettings, SupervisedSettings
from plyground.learning.trainer import ModelAndCurve, Setup, Trained, logged_figures, train, trainable
from plyground.models.devices import Device
from plyground.models.folder import Model
from plyground.models.quantise import with_int8
from plyground.records.dataset import GameStream
from plyground.records.record import GameRecord
from plyground.system.console import say
from plyground.system.errors import UserError
from plyground.system.files import atomic, digest, digest_path, remove
from plyground.system.own_code import code_named_in

VALIDATIONS = 10
VALIDATION_POSITIONS = 4096
QUIET_VALIDATION_POSITIONS = 32_768
VALIDATION_GAME_PLIES = 40_000  # in all the games that those positions are drawn from
CALIBRATION_POSITIONS = 1024


@dataclass(frozen=True)
class SupervisedTraining:
    """The method of `train` for a stream of games. It fills in the result's `curve`, `best` and `snapshots`."""

    stream: GameStream
    held_out: list[GameRecord]
    settings: CloneSettings
    seed: int
    snapshot_shares: Sequence[float] = ()
    """Copies of the model are kept after these shares of the steps."""
    checkpoint: Path | None = None
    """A file that is written after each validation. Training resumes from it if it exists."""

    def setup(self, game: Game, parent: Model, device: Device) -> Setup:
        settings = self.settings
        steps_per_epoch = ceil(settings.samples / settings.batch_size / VALIDATIONS)
        steps = steps_per_epoch * VALIDATIONS
        network = trainable(parent, device)
        module = new_module(network, settings, settings.learning_rate, steps)
        snapshot_steps = [ceil(share * steps) for share in self.snapshot_shares]
        history = History(game, parent, snapshot_steps, self.checkpoint, batch_size=settings.batch_size)

        quiet = parent.info.network.is_incremental
        validation: Any = validation_batches(self.stream, self.held_out, quiet, np.random.default_rng(self.seed))
        resume_from = self.checkpoint if self.checkpoint and self.checkpoint.exists() else None
        steps_done = torch.load(resume_from, "cpu", weights_only=True)["global_step"] if resume_from else 0
        rng = np.random.default_rng([self.seed, steps_done])  # or a resumed run would see the first games again
        batches = (endless_quiet_batches if quiet else endless_batches)(self.stream, settings.batch_size, rng)

        def add_results(trained: Trained) -> None:
            network.load_state_dict(history.best_weights)
            trained.best = export(network, game, parent)
            trained.curve = history.curve
            trained.snapshots = history.snapshots

        fit_options = {
            "train_dataloaders": DataLoader(BatchStream(batches), batch_size=None),
            "val_dataloaders": DataLoader(validation, batch_size=None),
            "ckpt_path": resume_from,
        }
        trainer_options = {"max_epochs": VALIDATIONS, "limit_train_batches": steps_per_epoch}
        callbacks = [UsualFigures(settings, [validation]), history] if settings.module else [history]
        return Setup(module, steps, fit_options, trainer_options, add_results, callbacks)


class BatchStream(IterableDataset[Batch]):
    """An iterator as a dataset. Each epoch goes on where the last one stopped."""

    def __init__(self, batches: Iterator[Batch]) -> None:
        self.batches = batches

    def __iter__(self) -> Iterator[Batch]:
        return self.batches


def validation_batches(
    stream: GameStream, games: list[GameRecord], quiet: bool, rng: np.random.Generator
) -> list[Batch]:
    """Up to 16 batches of random positions from these games; with `quiet`, of quiet positions only."""
    pool = stream.quiet(games) if quiet else stream.examples(games)
    if len(pool) == 0 and quiet:
        raise UserError(
            "An NNUE learns from values and results, and the held-out games have none in a quiet position. "
            "Run 'plyground label' on them, or learn their moves with the preset 'hybrid'."
        )
    if len(pool) == 0:
        raise UserError("The held-out games have nothing to learn from. Add games, or raise validation_share.")
    chosen = rng.permutation(len(pool))[: QUIET_VALIDATION_POSITIONS if quiet else VALIDATION_POSITIONS]
    parts = np.array_split(chosen, min(16, len(pool)))
    if isinstance(pool, np.ndarray):
        return [quiet_to_batch(pool[rows]) for rows in parts]
    symmetries = stream.game.symmetries_for(stream.encoding)
    shape = stream.game.encoding(stream.encoding).shape
    return [to_batch(pool.take(rows), symmetries, np.zeros_like(rows), shape) for rows in parts]


@dataclass(eq=False)
class History(Callback):
    """Keeps each validation's figures, the best weights and the snapshots, and saves the checkpoint."""

    game: Game
    parent: Model
    snapshot_steps: Sequence[int]
    checkpoint: Path | None
    curve: list[dict[str, float]] = field(default_factory=list)
    best_weights: dict[str, torch.Tensor] = field(default_factory=dict)
    snapshots: list[Model] = field(default_factory=list)
    batch_size: int = 1

    state_key = "Watch"  # existing checkpoints hold the state under this name

    def on_train_batch_end(self, trainer: Trainer, module: Any, *_: Any) -> None:
        for _step in range(self.snapshot_steps.count(trainer.global_step)):
            self.snapshots.append(export(module.network, self.game, self.parent))

    def on_train_epoch_end(self, trainer: Trainer, module: Any) -> None:
        self.curve.append({"step": trainer.global_step * self.batch_size, **logged_figures(trainer)})
        if self.curve[-1]["validation_loss"] == min(point["validation_loss"] for point in self.curve):
            self.best_weights = {name: tensor.clone() for name, tensor in module.network.state_dict().items()}
        if self.checkpoint:
            with atomic(self.checkpoint) as partial:
                trainer.save_checkpoint(partial, weights_only=False)

    def on_save_checkpoint(self, trainer: Trainer, module: Any, checkpoint: dict[str, Any]) -> None:
        checkpoint.pop("hyper_parameters", None)  # a user's module may save objects, and resuming unpickles none

    def state_dict(self) -> dict[str, Any]:
        return {"curve": self.curve, "best_weights": self.best_weights}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.curve = state["curve"]
        self.best_weights = state["best_weights"]
        say(f"Resuming from the checkpoint after {self.curve[-1]['step']:,} samples")


class CloneResult(NamedTuple):
    last: ModelAndCurve
    best: Model
    snapshots: list[Model]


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
) -> CloneResult:
    """`train` with `SupervisedTraining`, in one call."""
    method = SupervisedTraining(stream, held_out, settings, seed, snapshot_shares, checkpoint)
    trained = train(stream.game, parent, method, device, label)
    assert trained.best is not None
    return CloneResult(ModelAndCurve(trained.model, trained.curve), trained.best, trained.snapshots)


def train_on_records(
    game: Game,
    parent: Model,
    folders: Sequence[Path],
    settings: SupervisedSettings,
    seed: int,
    device: Device,
    out: Path,
) -> dict[str, Any]:
    """Train on the records in `folders`, save the model of the lowest validation loss in `out`, and return its figures.

    The model is quantised if its kind can be. A checkpoint lies beside `out` until then, so the same call resumes.
    """
    started = time.monotonic()
    imitate = settings.target == "played"
    engine_share = settings.engine_value_share
    stream = GameStream(
        game, parent.info.encoding, folders, settings.validation_share, engine_share, imitate, legal_only=True
    )
    held_out = stream.held_out()
    validation_games = _sample_games(held_out, np.random.default_rng(seed))
    samples = min(settings.samples, ceil(settings.epochs * stream.positions()))
    settings = settings.model_copy(update={"samples": samples})
    own_code = [name.digest for name in code_named_in([settings, parent.own_network])]
    job = digest(parent.digest, settings.model_dump_json(), str(seed), *map(digest_path, folders), *own_code)
    checkpoints = out.with_name(f".{out.name}.checkpoints")

    method = SupervisedTraining(stream, validation_games, settings, seed, checkpoint=checkpoints / f"{job}.ckpt")
    trained = train(game, parent, method, device, "Training")
    model = trained.best
    assert model is not None
    if model.info.network.is_quantisable:
        planes = stream.examples(validation_games[:200]).planes
        calibration = planes[:: max(1, len(planes) // CALIBRATION_POSITIONS)].astype(np.float32)
        model = with_int8(model, calibration.reshape(-1, *model.info.input_shape))
    model.save(out)
    remove(checkpoints)

    accuracies = {}
    for source, records in held_out.items():
        games = [record for record in records if record.teaches_moves][:300]
        if games and model.info.network.has_policy:
            accuracies[source] = {"games": len(games), **top_1_accuracy(model, games, stream.examples).as_dict("top_1")}
    return {
        "model": model.digest,
        "parameters": model.info.parameters,
        "seconds": time.monotonic() - started,
        "best": min(trained.curve, key=lambda point: point["validation_loss"]),
        "held_out": accuracies,
        "curve": trained.curve,
    }


def _sample_games(by_source: dict[str, list[GameRecord]], rng: np.random.Generator) -> list[GameRecord]:
    """Random games, just enough of them to hold VALIDATION_GAME_PLIES plies."""
    games = [record for records in by_source.values() for record in records]
    order = rng.permutation(len(games))
    enough = np.searchsorted(np.cumsum([len(games[index].moves) for index in order]), VALIDATION_GAME_PLIES)
    return [games[index] for index in order[: enough + 1]]

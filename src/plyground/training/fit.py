"""Training one generation."""

import ctypes
import platform
import time
import warnings
from contextlib import ExitStack
from math import isfinite
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer

from plyground.console import progress
from plyground.errors import UserError
from plyground.games.contract import Game
from plyground.models.devices import Device
from plyground.models.model import Model
from plyground.models.torch_evaluator import network_of
from plyground.training.data import ReplayWindow
from plyground.training.distributed import LocalDDP, quiet_lightning
from plyground.training.export import export
from plyground.training.module import AlphaZeroModule


class ShowProgress(Callback):
    """The bar opens when training starts, which under DDP is in another process."""

    def __init__(self, label: str | None, steps: int) -> None:
        self.label, self.steps, self.bar = label, steps, ExitStack()

    def on_train_start(self, trainer: Trainer, module: Any) -> None:
        _keep_freed_memory()
        self.advance = self.bar.enter_context(progress(self.label if trainer.is_global_zero else None, self.steps))

    def on_train_batch_end(self, *_: Any) -> None:
        self.advance(1)

    def on_train_end(self, *_: Any) -> None:
        self.bar.close()

    def on_exception(self, trainer: Trainer, module: Any, exception: BaseException) -> None:
        self.bar.close()
        if isinstance(exception, KeyboardInterrupt):  # Lightning would turn Ctrl-C into an ordinary failure
            raise exception


def fit(
    game: Game,
    parent: Model,
    data: ReplayWindow,
    learning_rate: float,
    device: Device,
    label: str | None = None,
) -> tuple[Model, dict[str, float]]:
    """Carry on from the parent's weights with a fresh trainer. Return the new model and its figures."""
    network = network_of(parent).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    started = time.perf_counter()
    with warnings.catch_warnings(), TemporaryDirectory() as scratch:
        quiet_lightning()
        trainer = Trainer(
            accelerator=device,
            devices=data.settings.devices,
            strategy=LocalDDP(Path(scratch)) if data.settings.devices > 1 else "auto",
            use_distributed_sampler=False,
            precision=data.settings.precision,
            max_epochs=1,
            gradient_clip_val=data.settings.gradient_clip,
            num_sanity_val_steps=0,
            callbacks=[ShowProgress(label, data.steps)],
            logger=False,  # stages write metrics files, which `tracking` mirrors into MLflow
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
        )
        trainer.fit(AlphaZeroModule(network, data.settings, learning_rate, data.steps), datamodule=data)
    losses = {name: float(value) for name, value in trainer.callback_metrics.items()}
    if not all(map(isfinite, losses.values())):
        raise UserError("Training diverged: the loss is no longer a number. Lower train.learning_rate.")
    samples = data.steps * data.settings.batch_size
    figures = {
        **losses,
        "learning_rate": learning_rate,
        "window_positions": len(data.training),
        "samples": samples,
        "samples_per_new_position": samples / data.new_positions,
        "samples_per_second": samples / (time.perf_counter() - started),
    }
    return export(network, game, parent.info.network, parent.digest), figures


def _keep_freed_memory() -> None:
    """glibc hands each step's activations back to the system, and faulting them in again slows the next step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # option numbers, from malloc.h
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 256 * 2**20)
        libc.mallopt(mmap_threshold, 32 * 2**20)

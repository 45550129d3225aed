"""Training one generation."""

import ctypes
import logging
import platform
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import isfinite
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
from plyground.training.export import export
from plyground.training.module import AlphaZeroModule


class Advance(Callback):
    def __init__(self, advance: Callable[[int], None]) -> None:
        self.advance = advance

    def on_train_batch_end(self, *_: Any) -> None:
        self.advance(1)

    def on_exception(self, trainer: Trainer, module: Any, exception: BaseException) -> None:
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
    _keep_freed_memory()
    started = time.perf_counter()
    with progress(label, data.steps) as advance, _quiet_lightning():
        trainer = Trainer(
            accelerator=device,
            devices=1,
            max_epochs=1,
            gradient_clip_val=data.settings.gradient_clip,
            num_sanity_val_steps=0,
            callbacks=[Advance(advance)],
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


@contextmanager
def _quiet_lightning() -> Iterator[None]:
    """Hide its banners, and advice that does not apply to batches that are already in memory."""
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message=".*(does not have many workers|LeafSpec|available but not used)")
        yield

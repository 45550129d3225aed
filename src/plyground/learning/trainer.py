"""The Lightning trainer that every way of learning runs in."""

import ctypes
import platform
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from math import isfinite
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer

from plyground.learning.distributed import LocalDDP, quiet_lightning
from plyground.learning.export import DIVERGED
from plyground.learning.muon import Muon
from plyground.learning.settings import OptimiserSettings
from plyground.models.devices import Device
from plyground.models.folder import Model
from plyground.models.torch_evaluator import network_of
from plyground.networks.network import Network
from plyground.system.console import progress
from plyground.system.errors import UserError
from plyground.system.workers import usable_cores

DEFAULT_THREADS = torch.get_num_threads()  # torch's own choice: the physical cores, or OMP_NUM_THREADS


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


@contextmanager
def new_trainer(settings: OptimiserSettings, device: Device, devices: int = 1, **options: Any) -> Iterator[Trainer]:
    with warnings.catch_warnings(), TemporaryDirectory() as scratch:
        quiet_lightning()
        yield Trainer(
            accelerator=device,
            devices=devices,
            strategy=LocalDDP(Path(scratch)) if devices > 1 else "auto",
            use_distributed_sampler=False,
            precision=settings.precision,
            gradient_clip_val=settings.gradient_clip,
            num_sanity_val_steps=0,
            logger=False,  # stages write metrics files, which `tracking` mirrors into MLflow
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
            **options,
        )


def trainable(model: Model, device: Device = "cpu") -> Network:
    """The model's network, laid out in memory as it trains fastest. On MPS, batch norm fails with channels last."""
    layout = torch.contiguous_format if device == "mps" else torch.channels_last
    return network_of(model).to(memory_format=layout)  # type: ignore[call-overload, no-any-return]


def limit_threads(workers: int, processes: int = 1) -> None:
    """Let training use as many cores as `workers` says, where 0 is all, shared among so many processes."""
    cores = min(workers or usable_cores(), usable_cores(), DEFAULT_THREADS)
    torch.set_num_threads(max(1, cores // processes))


def new_optimiser(network: Network, settings: OptimiserSettings, learning_rate: float) -> torch.optim.AdamW:
    """AdamW, or Muon for the hidden layers and AdamW for the rest. Biases and scales have no weight decay."""
    hidden = network.hidden_weights()
    matrices = [parameter for parameter in network.parameters() if parameter.ndim > 1]
    biases_and_scales = [parameter for parameter in network.parameters() if parameter.ndim <= 1]
    groups: list[dict[str, Any]] = [
        {"params": hidden},
        {"params": [parameter for parameter in matrices if parameter not in set(hidden)]},
        {"params": biases_and_scales, "weight_decay": 0.0},
    ]
    fused = matrices[0].device.type != "mps" and settings.precision == "32-true"  # or Lightning cannot clip
    kind = Muon if settings.optimiser == "muon" else torch.optim.AdamW
    return kind(groups, lr=learning_rate, weight_decay=settings.weight_decay, fused=fused)


def logged_figures(trainer: Trainer) -> dict[str, float]:
    figures = {name: float(value) for name, value in trainer.callback_metrics.items()}
    if not all(map(isfinite, figures.values())):
        raise UserError(DIVERGED)
    return figures


def _keep_freed_memory() -> None:
    """glibc hands each step's activations back to the system, and faulting them in again slows the next step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # option numbers, from malloc.h
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 256 * 2**20)
        libc.mallopt(mmap_threshold, 32 * 2**20)

"""`train`, the one entry point of training, and the Lightning trainer that it runs.

A `Method` says what is learnt, and from which data. `replay_window`, `supervised` and `ppo` each define one.
"""

import ctypes
import logging
import os
import platform
import signal
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from math import isfinite
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, Protocol, cast

import torch
from lightning_fabric.plugins.environments.lightning import LightningEnvironment
from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.callbacks import Checkpoint, ProgressBar
from pytorch_lightning.strategies import DDPStrategy
from pytorch_lightning.utilities.exceptions import MisconfigurationException, SIGTERMException  # type: ignore[attr-defined]

from plyground.games.game import Game
from plyground.learning.export import DIVERGED, export
from plyground.learning.settings import OptimiserSettings
from plyground.models.devices import Device
from plyground.models.folder import Model
from plyground.models.torch import network_of
from plyground.networks.network import Network
from plyground.system.console import progress, say
from plyground.system.errors import UserError
from plyground.system.own_code import code_named_in, load, own_traceback, sent_by_value
from plyground.system.workers import usable_cores

DEFAULT_THREADS = torch.get_num_threads()  # torch's own choice: the physical cores, or OMP_NUM_THREADS
IGNORED_WARNINGS = (
    ".*(does not have many workers|LeafSpec|available but not used|sync_dist=True|Tensor Cores|no `validation_step`)"
)


@dataclass
class Trained:
    """The result of `train`."""

    model: Model
    """The network after the last step."""
    figures: dict[str, float]
    """The last epoch's losses, and whatever the method adds."""
    seconds: float
    """Spent in Lightning's loop."""
    curve: list[dict[str, float]] = field(default_factory=list)
    """Figures along the way, each with its `step`. Supervised learning and PPO record them."""
    best: Model | None = None
    """In supervised learning, the network that had the lowest validation loss."""
    snapshots: list[Model] = field(default_factory=list)
    """In supervised learning, the networks that were asked for along the way."""


class ModelAndCurve(NamedTuple):
    model: Model
    curve: list[dict[str, float]]


class TrainingModule(LightningModule):
    """A network with its loss."""

    network: Network

    def steps_done(self) -> int:
        """How far the progress bar has come."""
        return self.global_step


@dataclass(frozen=True)
class Setup:
    """What a method gives the trainer."""

    module: LightningModule
    """It holds the network that is trained as `network`."""
    steps: int
    """The length of the progress bar."""
    fit_options: dict[str, Any]
    """Arguments of Lightning's `Trainer.fit`: the data, and any checkpoint to resume from."""
    trainer_options: dict[str, Any]
    """Arguments of Lightning's `Trainer`, such as the number of epochs."""
    add_results: Callable[[Trained], None]
    """Called at the end, to fill in what only the method knows."""
    callbacks: Sequence[Callback] = ()
    devices: int = 1


class Method(Protocol):
    """A way of learning."""

    @property
    def settings(self) -> OptimiserSettings: ...

    @property
    def seed(self) -> int: ...

    def setup(self, game: Game, parent: Model, device: Device) -> Setup: ...


def train(game: Game, parent: Model, method: Method, device: Device = "cpu", label: str | None = None) -> Trained:
    """Train a copy of the parent's network by `method`, with a fresh optimiser. A `label` shows a progress bar.

    Raises a UserError if training diverges. SIGTERM stops it after the current step, with a non-zero exit status.
    """
    torch.manual_seed(method.seed)  # for a user's code that draws random numbers, as dropout does
    setup = method.setup(game, parent, device)
    settings = method.settings
    has_own_code = bool(code_named_in([settings, parent.own_network]))
    callbacks = [ShowProgress(label, setup.steps), ProcessHooks(), *setup.callbacks, *own_callbacks(settings)]
    started = time.perf_counter()
    with warnings.catch_warnings(), TemporaryDirectory() as scratch, running_own_code():
        quiet_lightning()
        trainer = Trainer(
            accelerator=device,
            devices=setup.devices,
            strategy=LocalDDP(Path(scratch), has_own_code) if setup.devices > 1 else "auto",
            use_distributed_sampler=False,
            precision=settings.precision,
            gradient_clip_val=settings.gradient_clip if setup.module.automatic_optimization else None,
            num_sanity_val_steps=0,
            logger=False,  # stages write metrics files, which `tracking` mirrors into MLflow
            enable_checkpointing=any(isinstance(callback, Checkpoint) for callback in callbacks),
            enable_progress_bar=any(isinstance(callback, ProgressBar) for callback in callbacks),
            enable_model_summary=False,
            callbacks=callbacks,
            **setup.trainer_options,
        )
        trainer.fit(setup.module, weights_only=True, **setup.fit_options)
    seconds = time.perf_counter() - started
    trained = Trained(export(cast(Network, setup.module.network), game, parent), logged_figures(trainer), seconds)
    setup.add_results(trained)
    return trained


def own_callbacks(settings: OptimiserSettings) -> list[Callback]:
    """The user's callbacks. Each setting names a callback, or a class or function that makes one from no arguments."""
    callbacks = []
    for name in settings.callbacks:
        code = load(name)
        callback = code.target
        if callable(callback) and not isinstance(callback, Callback):
            code.check_call(f"The callback {name} must be an instance, or be made from no arguments")
            callback = code()
        if not isinstance(callback, Callback):
            raise UserError(
                f"The callback {name} must be a pytorch_lightning.Callback, not a {type(callback).__name__}."
            )
        callbacks.append(callback)
    return callbacks


@contextmanager
def running_own_code() -> Iterator[None]:
    """Send a user's classes to DDP's processes, and turn their errors, and Lightning's refusals, into UserErrors."""
    try:
        with sent_by_value(), own_traceback():
            yield
    except MisconfigurationException as error:
        raise UserError(f"Lightning cannot train with these settings: {error}") from None


def trainable(model: Model, device: Device = "cpu") -> Network:
    """The model's network, in the memory layout that trains fastest. On MPS, batch norm fails with channels last."""
    network = network_of(model)
    layout = torch.contiguous_format if device == "mps" else network.memory_format
    return network.to(memory_format=layout)  # type: ignore[call-overload, no-any-return]


def limit_threads(workers: int, processes: int = 1) -> None:
    """Let training use `workers` cores (0 is all of them), shared among so many processes."""
    cores = min(workers or usable_cores(), usable_cores(), DEFAULT_THREADS)
    torch.set_num_threads(max(1, cores // processes))


def logged_figures(trainer: Trainer) -> dict[str, float]:
    """The means that the module logged in the latest epoch. Raises a UserError if one is not finite."""
    figures = {name: float(value) for name, value in trainer.callback_metrics.items()}
    if not all(map(isfinite, figures.values())):
        raise UserError(DIVERGED)
    return figures


def quiet_lightning() -> None:
    """Hide Lightning's banners, and its advice that does not apply to batches that are already in memory."""
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    warnings.filterwarnings("ignore", message=IGNORED_WARNINGS)


class ShowProgress(Callback):
    """The progress bar. It opens only when training starts, which under DDP is in another process."""

    def __init__(self, label: str | None, steps: int) -> None:
        self.label = label
        self.steps = steps
        self.bar = ExitStack()

    def on_train_start(self, trainer: Trainer, module: Any) -> None:
        self.shown = self._steps_done(module)
        label = self.label if trainer.is_global_zero else None
        self.advance = self.bar.enter_context(progress(label, self.steps - self.shown))

    def on_train_batch_end(self, trainer: Trainer, module: Any, *_: Any) -> None:
        if new_steps := self._steps_done(module) - self.shown:
            self.advance(new_steps)
            self.shown += new_steps

    def on_train_end(self, trainer: Trainer, module: Any) -> None:
        self.on_train_batch_end(trainer, module)
        self.bar.close()

    def on_exception(self, *_: Any) -> None:
        self.bar.close()

    def _steps_done(self, module: LightningModule) -> int:
        return module.steps_done() if isinstance(module, TrainingModule) else module.global_step


class ProcessHooks(Callback):
    """Sets up the memory allocator and the exit status in each process that trains."""

    def on_train_start(self, *_: Any) -> None:
        """Make glibc keep freed memory. It would return each step's activations, only to fault them in again."""
        if platform.libc_ver()[0] == "glibc":
            libc = ctypes.CDLL(None)
            libc.mallopt(-1, 256 * 2**20)  # M_TRIM_THRESHOLD in malloc.h
            libc.mallopt(-3, 32 * 2**20)  # M_MMAP_THRESHOLD

    def on_exception(self, trainer: Trainer, module: Any, exception: BaseException) -> None:
        if isinstance(exception, KeyboardInterrupt):  # Lightning would turn Ctrl-C into an ordinary failure
            raise exception
        if isinstance(exception, SIGTERMException):  # a SystemExit without a status, which would mean success
            say("Training was stopped by SIGTERM.")
            exception.code = 128 + signal.SIGTERM  # as a shell reports a process that the signal killed


class LocalDDP(DDPStrategy):
    """Distributed data parallel training, in several processes on one machine.

    The processes are spawned, since plain DDP would run the whole command again in each. They find each other
    through a file in `folder`, since torch's own rendezvous listens on every network interface.
    """

    def __init__(self, folder: Path, may_skip_weights: bool = False) -> None:
        """`may_skip_weights` allows a loss that some weights play no part in, at a small cost in speed."""
        environment = LightningEnvironment()
        super().__init__(start_method="spawn", cluster_environment=environment, find_unused_parameters=may_skip_weights)
        self.threads = torch.get_num_threads()
        self.rendezvous = f"file://{(folder / 'ranks').as_posix()}"

    def setup_distributed(self) -> None:
        quiet_lightning()
        torch.set_num_threads(self.threads)  # a spawned process would use every core
        if sys.platform != "win32":
            for library in ("GLOO", "NCCL"):
                os.environ.setdefault(f"{library}_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
        self.set_world_ranks()
        torch.distributed.init_process_group(
            self._get_process_group_backend(), self.rendezvous, rank=self.global_rank, world_size=self.world_size
        )
        super().setup_distributed()

"""Proximal policy optimisation, for any game. One of Lightning's epochs is one update: play, then learn from it."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from statistics import fmean
from typing import Any

import numpy as np
import torch
from pytorch_lightning import LightningModule
from torch import Tensor
from torch.utils.data import DataLoader

from plyground.games.game import Game
from plyground.learning.cloning import Learnt, endless_batches
from plyground.learning.data import Batch
from plyground.learning.experience import Experience, experience_from
from plyground.learning.export import export
from plyground.learning.losses import ILLEGAL, ownership_loss, squared_error, supervised_losses
from plyground.learning.schedule import FINAL_SHARE, cosine
from plyground.learning.settings import PpoSettings
from plyground.learning.sparring import Sparring, Trajectory, spar
from plyground.learning.trainer import ShowProgress, logged_figures, new_optimiser, new_trainer, trainable
from plyground.models.devices import Device
from plyground.models.folder import Model
from plyground.records.statistics import early_pass_losses
from plyground.records.stream import GameStream
from plyground.system.console import progress
from plyground.system.workers import Workers


def clipped_objective(ratios: Tensor, advantages: Tensor, clip: float) -> Tensor:
    """min(r A, clip(r) A): a move's probability r times its old one gains nothing once r has left 1 +- clip."""
    return torch.minimum(ratios * advantages, ratios.clamp(1 - clip, 1 + clip) * advantages).mean()


class PpoModule(LightningModule):
    def __init__(self, job: Sparring, settings: PpoSettings, workers: Workers, lessons: Iterator[Batch]) -> None:
        """`lessons` are batches of other people's games, which are cloned between PPO's own if the settings say so."""
        super().__init__()
        self.job, self.settings, self.workers, self.lessons = job, settings, workers, lessons
        self.network, self.rng = trainable(job.learner, job.device), np.random.default_rng(job.seed)
        self.past = deque([job.learner], maxlen=settings.past_opponents)
        self.optimiser: torch.optim.Optimizer
        self.curve: list[dict[str, float]] = []
        self.moves = 0
        self.advance: Callable[[int], None] = lambda _: None

    def model(self) -> Model:
        return export(self.network, self.job.game, self.job.learner)

    def train_dataloader(self) -> DataLoader[Any]:
        job, settings, learner, update = self.job, self.settings, self.model(), len(self.curve)
        if update and update % settings.freeze_every == 0:
            self.past.append(learner)
        frozen = self.past[self.rng.integers(len(self.past))]
        numbers = range(update * settings.games, (update + 1) * settings.games)
        games = spar(Sparring(job.game, learner, frozen, job.frozen_share, job.seed, job.device), numbers, self.workers)
        self.experience = experience_from(
            job.game, learner.info.encoding, games, settings.discount, settings.gae_lambda
        )
        self.curve.append(_describe(job.game, games))
        count = len(self.experience.moves)
        batches: list[Any] = [
            torch.from_numpy(rows)
            for _ in range(settings.epochs)
            for rows in np.array_split(self.rng.permutation(count), max(1, count // settings.batch_size))
        ]
        for lesson in islice(self.lessons, round(settings.cloning_share * len(batches))):
            batches.insert(self.rng.integers(len(batches)), lesson)
        return DataLoader(batches, batch_size=None)  # type: ignore[arg-type]

    def on_before_batch_transfer(self, batch: Tensor | Batch, dataloader_idx: int) -> Experience | Batch:
        return self.experience.take(batch) if isinstance(batch, Tensor) else batch

    def on_train_epoch_start(self) -> None:
        self.network.eval()  # batch norm keeps its statistics, or the policy would differ from the one that played
        peak = self.settings.learning_rate
        for group in self.optimiser.param_groups:
            group["lr"] = cosine(peak, FINAL_SHARE * peak, self.moves / self.settings.moves)

    def training_step(self, batch: Experience | Batch, batch_idx: int) -> Tensor:
        if isinstance(batch, Batch):
            return self.settings.cloning_weight * supervised_losses(self.network, batch, self.settings).total
        settings = self.settings
        logits, values, _, owners = self.network.outputs(batch.planes.float())
        log_policy = logits.float().masked_fill(~batch.legal, ILLEGAL).log_softmax(-1)
        ratios = (log_policy.gather(1, batch.moves[:, None]).flatten() - batch.log_probabilities).exp()
        entropy = -(log_policy.exp() * log_policy).sum(-1).mean()
        value_loss = squared_error(values, batch.returns)
        loss = settings.value_loss_weight * value_loss - settings.entropy_weight * entropy
        if owners is not None:
            loss = loss + settings.ownership_loss_weight * ownership_loss(owners, batch.owners)
        clipped = ((ratios - 1).abs() > settings.clip).float().mean()
        figures = {"entropy": entropy, "value_loss": value_loss, "clipped_share": clipped}
        self.log_dict(figures, on_step=False, on_epoch=True, batch_size=len(values))
        return loss - clipped_objective(ratios, batch.advantages, settings.clip)

    def on_train_epoch_end(self) -> None:
        self.advance(min(len(self.experience.moves), self.settings.moves - self.moves))
        self.moves += len(self.experience.moves)
        self.curve[-1] |= {"step": self.moves, **logged_figures(self.trainer)}
        self.trainer.should_stop = self.moves >= self.settings.moves

    def configure_optimizers(self) -> torch.optim.Optimizer:
        self.optimiser = new_optimiser(self.network, self.settings, self.settings.learning_rate)
        return self.optimiser


def reinforce(
    game: Game,
    parent: Model,
    settings: PpoSettings,
    seed: int,
    workers: Workers,
    device: Device = "cpu",
    stream: GameStream | None = None,
    label: str | None = None,
) -> tuple[Learnt, float]:
    """Improve any model, a random one too. Also return the new learner moves a second, all the work included."""
    started = time.perf_counter()
    job = Sparring(game, parent, parent, settings.past_opponent_share, seed, device)
    spar(job, [0], Workers(1))  # compile once, here
    lessons = endless_batches(stream, settings.batch_size, np.random.default_rng(seed)) if stream else iter(())
    module = PpoModule(job, settings, workers, lessons)
    options: dict[str, Any] = {
        "max_epochs": -1,
        "reload_dataloaders_every_n_epochs": 1,
        "callbacks": [ShowProgress(None, 0)],
    }
    with new_trainer(settings, device, **options) as trainer, progress(label, settings.moves) as module.advance:
        trainer.fit(module)
    return Learnt(module.model(), module.curve), module.moves / (time.perf_counter() - started)


def _describe(game: Game, trajectories: list[Trajectory]) -> dict[str, float]:
    records = [trajectory.record for trajectory in trajectories]
    return {
        "game_length": fmean(len(record.moves) for record in records),
        "starter_wins": fmean(record.result == 1 for record in records),
        **early_pass_losses(game, records),
    }

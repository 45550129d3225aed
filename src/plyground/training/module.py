"""AlphaZero's loss as a LightningModule."""

from functools import partial
from typing import Any

import torch
from pytorch_lightning import LightningModule
from pytorch_lightning.utilities.types import OptimizerLRSchedulerConfig
from torch import Tensor

from plyground.networks.network import Network
from plyground.training.data import Batch
from plyground.training.losses import supervised_losses
from plyground.training.schedule import share_of_peak
from plyground.training.settings import OptimiserSettings

VALIDATION_SETS = ("validation", "seen")
LOG_EVERY = 8  # training steps; logging all of them would take a tenth of a small network's time


class AlphaZeroModule(LightningModule):
    def __init__(self, network: Network, settings: OptimiserSettings, learning_rate: float, steps: int) -> None:
        super().__init__()
        self.network, self.settings, self.learning_rate, self.steps = network, settings, learning_rate, steps

    def loss(self, batch: Batch, log_as: str | None) -> Tensor:
        total, policy_loss, value_loss, logits = supervised_losses(self.network, batch, self.settings)
        if log_as:
            entropy = torch.special.entr(logits.detach().softmax(-1)).sum(-1).mean()
            figures = {"policy_loss": policy_loss, "value_loss": value_loss, "entropy": entropy}
            for name, figure in figures.items():
                self.log(
                    f"{log_as}_{name}",
                    figure,
                    on_step=False,
                    on_epoch=True,
                    batch_size=len(logits),
                    add_dataloader_idx=False,
                )
        return total

    def training_step(self, batch: Batch, batch_idx: int) -> Tensor:
        return self.loss(batch, "train" if batch_idx % LOG_EVERY == 0 else None)

    def validation_step(self, batch: Batch, batch_idx: int, dataloader_idx: int = 0) -> None:
        self.loss(batch, VALIDATION_SETS[dataloader_idx])

    def configure_optimizers(self) -> OptimizerLRSchedulerConfig:
        matrices = [parameter for parameter in self.parameters() if parameter.ndim > 1]
        biases_and_scales = [parameter for parameter in self.parameters() if parameter.ndim <= 1]
        groups: list[dict[str, Any]] = [{"params": matrices}, {"params": biases_and_scales, "weight_decay": 0.0}]
        optimizer = torch.optim.AdamW(
            groups,
            lr=self.learning_rate,
            weight_decay=self.settings.weight_decay,
            fused=self.device.type != "mps" and self.settings.precision == "32-true",  # or Lightning cannot clip
        )
        scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, partial(share_of_peak, steps=self.steps))
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": scheduler, "interval": "step"}}

"""AlphaZero's loss as a LightningModule."""

from functools import partial

import torch
from pytorch_lightning import LightningModule
from pytorch_lightning.utilities.types import OptimizerLRSchedulerConfig
from torch import Tensor

from plyground.networks.network import Network
from plyground.training.data import Batch
from plyground.training.losses import supervised_losses
from plyground.training.schedule import share_of_peak
from plyground.training.settings import OptimiserSettings
from plyground.training.trainer import new_optimiser

VALIDATION_SETS = ("validation", "seen")
LOG_EVERY = 8  # training steps; logging all of them would take a tenth of a small network's time


class AlphaZeroModule(LightningModule):
    def __init__(self, network: Network, settings: OptimiserSettings, learning_rate: float, steps: int) -> None:
        super().__init__()
        self.network, self.settings, self.learning_rate, self.steps = network, settings, learning_rate, steps

    def loss(self, batch: Batch, log_as: str | None) -> Tensor:
        total, policy_loss, value_loss, logits = supervised_losses(self.network, batch, self.settings)
        if log_as:
            figures = {"loss": total, "value_loss": value_loss}
            if policy_loss is not None:
                entropy = torch.special.entr(logits.detach().softmax(-1)).sum(-1).mean()
                top_1 = (logits.argmax(-1) == batch.policies.argmax(-1)).float().mean()
                figures |= {"policy_loss": policy_loss, "entropy": entropy, "top_1": top_1}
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
        optimizer = new_optimiser(self.network, self.settings, self.learning_rate)
        scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, partial(share_of_peak, steps=self.steps))
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": scheduler, "interval": "step"}}

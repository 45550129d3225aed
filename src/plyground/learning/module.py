"""AlphaZero's loss as a LightningModule."""

from functools import partial

import torch
from pytorch_lightning import LightningModule
from pytorch_lightning.utilities.types import OptimizerLRSchedulerConfig
from torch import Tensor

from plyground.learning.data import Batch
from plyground.learning.losses import supervised_losses
from plyground.learning.schedule import share_of_peak
from plyground.learning.settings import OptimiserSettings
from plyground.learning.trainer import new_optimiser
from plyground.networks.network import Network

VALIDATION_SETS = ("validation", "seen")
LOG_EVERY = 8  # training steps; logging all of them would take a tenth of a small network's time


class AlphaZeroModule(LightningModule):
    def __init__(self, network: Network, settings: OptimiserSettings, learning_rate: float, steps: int) -> None:
        super().__init__()
        self.network, self.settings, self.learning_rate, self.steps = network, settings, learning_rate, steps

    def loss(self, batch: Batch, log_as: str | None) -> Tensor:
        total, policy_loss, value_loss, logits = supervised_losses(self.network, batch, self.settings)
        if log_as:
            self._log_means(log_as, {"loss": total, "value_loss": value_loss}, len(logits))
            if policy_loss is not None:
                entropy = torch.special.entr(logits.detach().softmax(-1)).sum(-1).mean()
                self._log_means(log_as, {"entropy": entropy}, len(logits))
                has_move = batch.policies.any(dim=1)
                moves = max(1, int(has_move.sum()))
                hits = (logits.argmax(-1) == batch.policies.argmax(-1)) & has_move
                self._log_means(log_as, {"policy_loss": policy_loss, "top_1": hits.sum() / moves}, moves)
        return total

    def _log_means(self, prefix: str, figures: dict[str, Tensor], positions: int) -> None:
        """Log figures that are means over so many positions, which is their weight in the epoch's mean."""
        named = {f"{prefix}_{name}": figure for name, figure in figures.items()}
        self.log_dict(named, on_step=False, on_epoch=True, batch_size=positions, add_dataloader_idx=False)

    def training_step(self, batch: Batch, batch_idx: int) -> Tensor:
        return self.loss(batch, "train" if batch_idx % LOG_EVERY == 0 else None)

    def validation_step(self, batch: Batch, batch_idx: int, dataloader_idx: int = 0) -> None:
        self.loss(batch, VALIDATION_SETS[dataloader_idx])

    def configure_optimizers(self) -> OptimizerLRSchedulerConfig:
        optimizer = new_optimiser(self.network, self.settings, self.learning_rate)
        scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, partial(share_of_peak, steps=self.steps))
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": scheduler, "interval": "step"}}

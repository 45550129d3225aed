"""Train with a LightningModule of your own: SGD with momentum, as in the AlphaZero paper."""

import torch
from pytorch_lightning import LightningModule
from torch.nn import functional

import plyground


class WithSgd(LightningModule):
    def __init__(self, network):
        super().__init__()
        self.network = network

    def training_step(self, batch, batch_idx):
        logits, values = self.network(batch.planes)
        self.log("mean_value", values.mean(), on_step=False, on_epoch=True, batch_size=len(values))
        return functional.cross_entropy(logits, batch.policies) + functional.mse_loss(values, batch.values)

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.05, momentum=0.9, weight_decay=1e-4)


if __name__ == "__main__":
    run = plyground.learn("connect4", preset="quick", settings={"train.module": WithSgd}, measure=False)
    print(run.metrics[["generation", "train/mean_value", "train/validation_policy_loss", "evaluate/elo"]])

"""Measure something of your own in training with a Lightning callback. What it logs also goes to MLflow."""

from pytorch_lightning import Callback
from pytorch_lightning.utilities import grad_norm

import plyground


class GradientNorm(Callback):
    def on_before_optimizer_step(self, trainer, module, optimizer):
        norm = grad_norm(module, norm_type=2)["grad_2.0_norm_total"]
        module.log("gradient_norm", norm, on_step=False, on_epoch=True, batch_size=1)


if __name__ == "__main__":
    run = plyground.learn("connect4", preset="quick", settings={"train.callbacks": [GradientNorm()]}, measure=False)
    print(run.metrics[["generation", "train/gradient_norm"]])

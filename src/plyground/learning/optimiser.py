"""The optimisers, AdamW and Muon, and the schedule of their learning rate.

The rate falls along a cosine within each generation, and its peak falls along another cosine over the run.
"""

from collections.abc import Callable
from math import cos, pi, sqrt
from typing import Any

import torch
from torch import Tensor

from plyground.learning.settings import OptimiserSettings, TrainSettings
from plyground.networks.network import Network

WARM_UP_SHARE = 0.05  # of the steps
FINAL_SHARE = 0.05  # of the peak learning rate
MOMENTUM = 0.9
NEWTON_SCHULZ_STEPS = 5
NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.7750, 2.0315)
ADAM_UPDATE_RMS = 0.2
"""The usual root mean square of Adam's updates. Muon matches it, so that both share a learning rate and a decay."""


def cosine(start: float, end: float, progress: float) -> float:
    """Go from `start` to `end` along half a cosine as `progress` goes from 0 to 1, and then stay at `end`."""
    return end + (start - end) * (1 + cos(pi * min(progress, 1.0))) / 2


def peak_learning_rate(settings: TrainSettings, generation: int) -> float:
    """A generation's highest learning rate. It ignores the run's length, so adding a generation retrains nothing."""
    progress = (generation - 1) / max(1, settings.schedule_generations - 1)
    return cosine(settings.learning_rate, settings.final_learning_rate, progress)


def share_of_peak(step: int, steps: int) -> float:
    """A step's learning rate over the peak: a short warm-up for the fresh optimiser, then a fall to let it settle."""
    return min(1.0, (step + 1) / (WARM_UP_SHARE * steps)) * cosine(1.0, FINAL_SHARE, step / steps)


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
    device = next(network.parameters()).device
    fused = device.type != "mps" and settings.precision == "32-true"  # or Lightning cannot clip
    optimiser = Muon if settings.optimiser == "muon" else torch.optim.AdamW
    return optimiser(groups, lr=learning_rate, weight_decay=settings.weight_decay, fused=fused)


class Muon(torch.optim.AdamW):
    """Keller Jordan's Muon for the first group of parameters, and AdamW for the others.

    A layer's update is its momentum, orthogonalised. A few strong directions make up most of a gradient, and evening
    them out lets the weak ones be learnt as fast. torch's own Muon does not take convolutions.
    """

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        group = self.param_groups[0]
        with torch.no_grad():
            for weights in group["params"]:
                if weights.grad is None:
                    continue
                if not self.state[weights]:  # AdamW expects a `step` in every state that it loads from a checkpoint
                    self.state[weights] = {"momentum": torch.zeros_like(weights), "step": torch.zeros(())}
                momentum = self.state[weights]["momentum"].lerp_(weights.grad, 1 - MOMENTUM)
                nesterov = weights.grad.lerp(momentum, MOMENTUM).flatten(1)
                weights.mul_(1 - group["lr"] * group["weight_decay"])
                step_size = group["lr"] * ADAM_UPDATE_RMS * sqrt(max(nesterov.shape))
                weights.sub_(orthogonalised(nesterov).view(weights.shape), alpha=step_size)
                weights.grad = None  # so that AdamW skips it
        super().step()
        return loss


def orthogonalised(matrix: Tensor) -> Tensor:
    """A matrix with the same singular vectors and with singular values near 1, by a Newton-Schulz iteration."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = NEWTON_SCHULZ_COEFFICIENTS
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = matrix @ matrix.T
        matrix = linear * matrix + (cubic * gram + quintic * gram @ gram) @ matrix
    return matrix

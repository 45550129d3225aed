"""Muon, Keller Jordan's optimiser: a layer's step is its momentum, with every direction in it made equally long.

A few strong directions make up most of a gradient. Evening them out lets the weak ones be learnt as fast.
"""

from collections.abc import Callable
from math import sqrt
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.9
ITERATIONS, (LINEAR, CUBIC, QUINTIC) = 5, (3.4445, -4.7750, 2.0315)
ADAMS_STEP = 0.2
"""The usual root mean square of Adam's steps. Matching it lets both share a learning rate and a weight decay."""


def orthogonalised(matrix: Tensor) -> Tensor:
    """The same singular vectors, with singular values near 1, by a Newton-Schulz iteration."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(ITERATIONS):
        gram = matrix @ matrix.T
        matrix = LINEAR * matrix + (CUBIC * gram + QUINTIC * gram @ gram) @ matrix
    return matrix


class Muon(torch.optim.AdamW):
    """The first group of parameters takes Muon's steps, and the others AdamW's. torch's own takes no convolutions."""

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss, group = closure() if closure else None, self.param_groups[0]
        with torch.no_grad():
            for weights in (weights for weights in group["params"] if weights.grad is not None):
                if not self.state[weights]:  # AdamW expects a `step` in every state that it loads from a checkpoint
                    self.state[weights] = {"momentum": torch.zeros_like(weights), "step": torch.zeros(())}
                momentum = self.state[weights]["momentum"]
                ahead = weights.grad.lerp(momentum.lerp_(weights.grad, 1 - MOMENTUM), MOMENTUM).flatten(1)  # Nesterov's
                weights.mul_(1 - group["lr"] * group["weight_decay"])
                size = group["lr"] * ADAMS_STEP * sqrt(max(ahead.shape))
                weights.sub_(orthogonalised(ahead).view(weights.shape), alpha=size)
                weights.grad = None  # so AdamW passes it over
        super().step()
        return loss

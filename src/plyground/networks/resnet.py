"""A residual convolutional trunk, as in AlphaZero."""

from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn import functional


class Convolution(nn.Sequential):
    """A convolution, and then batch norm."""

    def __init__(self, inputs: int, outputs: int, size: int = 3) -> None:
        super().__init__(nn.Conv2d(inputs, outputs, size, padding=size // 2, bias=False), nn.BatchNorm2d(outputs))

    def forward(self, features: Tensor) -> Tensor:
        """With fixed statistics the norm folds into the weights, which speeds PPO up. Export folds it by itself."""
        convolution, norm = cast(tuple[nn.Conv2d, Any], tuple(self))
        if self.training or torch.onnx.is_in_onnx_export():
            return cast(Tensor, norm(convolution(features)))
        scale = norm.weight * (norm.running_var + norm.eps).rsqrt()
        weight, bias = convolution.weight * scale.view(-1, 1, 1, 1), norm.bias - norm.running_mean * scale
        return functional.conv2d(features, weight, bias, padding=convolution.padding)


class ResidualBlock(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = Convolution(channels, channels)
        self.second = Convolution(channels, channels)

    def forward(self, features: Tensor) -> Tensor:
        change: Tensor = self.second(self.first(features).relu_())
        return (features + change).relu_()


def residual_trunk(planes: int, channels: int, blocks: int) -> nn.Module:
    """(batch, planes, height, width) to (batch, channels, height, width)."""
    return nn.Sequential(Convolution(planes, channels), nn.ReLU(), *(ResidualBlock(channels) for _ in range(blocks)))

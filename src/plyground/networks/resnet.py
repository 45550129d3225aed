"""A residual convolutional trunk, as in AlphaZero."""

from torch import Tensor, nn


def convolution(inputs: int, outputs: int, size: int = 3) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, size, padding=size // 2, bias=False), nn.BatchNorm2d(outputs))


class ResidualBlock(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = convolution(channels, channels)
        self.second = convolution(channels, channels)

    def forward(self, features: Tensor) -> Tensor:
        change: Tensor = self.second(self.first(features).relu_())
        return (features + change).relu_()


def residual_trunk(planes: int, channels: int, blocks: int) -> nn.Module:
    """(batch, planes, height, width) to (batch, channels, height, width)."""
    return nn.Sequential(convolution(planes, channels), nn.ReLU(), *(ResidualBlock(channels) for _ in range(blocks)))

"""The residual convolutional network of AlphaZero."""

from torch import Tensor, nn

from plyground.games.compiling import Ints
from plyground.networks.heads import Convolution, Heads, Shape, standard_heads
from plyground.networks.kinds import NetworkSettings


class ResidualBlock(nn.Module):
    """Two convolutions, whose output is added to their input."""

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


def build(settings: NetworkSettings, shape: Shape, actions: int, routes: Ints | None) -> tuple[nn.Module, Heads]:
    trunk = residual_trunk(shape[0], settings.channels, settings.blocks)
    return trunk, standard_heads(settings, shape, actions, routes)

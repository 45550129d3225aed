"""What turns a trunk's features into move logits and a value."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from plyground.networks.resnet import Convolution

DENSE_CHANNELS = 16
CELL_CHANNELS = 32
VALUE_UNITS = 64


class Heads(NamedTuple):
    """The other three read what the neck makes of the trunk."""

    neck: nn.Module
    policy: nn.Module
    value: nn.Module
    ownership: nn.Module | None = None


def dense_heads(channels: int, cells: int, actions: int) -> Heads:
    """Every output has its own weight for every cell. This fits any game, and grows with cells times moves."""
    features = DENSE_CHANNELS * cells
    neck = nn.Sequential(Convolution(channels, DENSE_CHANNELS, size=1), nn.ReLU(), nn.Flatten())
    value = nn.Sequential(nn.Linear(features, VALUE_UNITS), nn.ReLU(), nn.Linear(VALUE_UNITS, 1))
    return Heads(neck, nn.Linear(features, actions), value)


def cell_heads(channels: int, cells: int, actions: int) -> Heads:
    """For a game whose moves are cells. All cells share their weights, so what one learns the others know."""
    neck = nn.Sequential(Convolution(channels, CELL_CHANNELS, size=1), nn.ReLU())
    value = nn.Sequential(Pool(), nn.Linear(2 * CELL_CHANNELS, VALUE_UNITS), nn.ReLU(), nn.Linear(VALUE_UNITS, 1))
    ownership = nn.Sequential(nn.Conv2d(CELL_CHANNELS, 1, 1), nn.Tanh(), nn.Flatten())
    return Heads(neck, CellPolicy(extra_moves=actions - cells), value, ownership)


class Pool(nn.Module):
    """Each channel's mean and maximum over the board."""

    def forward(self, features: Tensor) -> Tensor:
        return torch.cat([features.mean((2, 3)), features.amax((2, 3))], dim=1)


class CellPolicy(nn.Module):
    """A logit from each cell, and then those of moves such as the pass, from the whole board."""

    def __init__(self, extra_moves: int) -> None:
        super().__init__()
        self.cells = nn.Conv2d(CELL_CHANNELS, 1, 1)
        self.extras = nn.Sequential(Pool(), nn.Linear(2 * CELL_CHANNELS, extra_moves)) if extra_moves else None

    def forward(self, features: Tensor) -> Tensor:
        logits: Tensor = self.cells(features).flatten(1)
        return logits if self.extras is None else torch.cat([logits, self.extras(features)], dim=1)

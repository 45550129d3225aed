"""What turns a trunk's features into move logits and a value."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from plyground.games.arrays import Ints
from plyground.networks.resnet import Convolution

DENSE_CHANNELS = 16
CELL_CHANNELS = 32
ROUTE_CHANNELS = 16
VALUE_UNITS = 64


class Heads(NamedTuple):
    """The other three read what the neck makes of the trunk."""

    neck: nn.Module
    policy: nn.Module
    value: nn.Module
    ownership: nn.Module | None = None


def dense_heads(channels: int, cells: int, actions: int, verdicts: int) -> Heads:
    """Every output has its own weight for every cell. This fits any game, and grows with cells times moves."""
    features = DENSE_CHANNELS * cells
    neck = nn.Sequential(Convolution(channels, DENSE_CHANNELS, size=1), nn.ReLU(), nn.Flatten())
    value = nn.Sequential(*_value_layers(features, verdicts))
    return Heads(neck, nn.Linear(features, actions), value)


def cell_heads(channels: int, cells: int, actions: int, verdicts: int) -> Heads:
    """For a game whose moves are cells. All cells share their weights, so what one learns the others know."""
    neck = nn.Sequential(Convolution(channels, CELL_CHANNELS, size=1), nn.ReLU())
    value = nn.Sequential(Pool(), *_value_layers(2 * CELL_CHANNELS, verdicts))
    ownership = nn.Sequential(nn.Conv2d(CELL_CHANNELS, 1, 1), nn.Tanh(), nn.Flatten())
    return Heads(neck, CellPolicy(extra_moves=actions - cells), value, ownership)


def route_heads(channels: int, cells: int, actions: int, verdicts: int, routes: Ints | None) -> Heads:
    """For a game whose moves go from cell to cell. A dense head would need a weight for each cell and each move."""
    neck = nn.Sequential(Convolution(channels, 2 * CELL_CHANNELS, size=1), nn.ReLU())
    value = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), *_value_layers(2 * CELL_CHANNELS, verdicts))
    return Heads(neck, RoutePolicy(cells, actions, routes), value)


def _value_layers(features: int, verdicts: int) -> list[nn.Module]:
    return [nn.Linear(features, VALUE_UNITS), nn.ReLU(), nn.Linear(VALUE_UNITS, verdicts)]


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


class RoutePolicy(nn.Module):
    """A move's logit is the dot product of what its origin offers and what its target wants, plus a bias of its own."""

    routes: Tensor

    def __init__(self, cells: int, actions: int, routes: Ints | None) -> None:
        super().__init__()
        self.origins, self.targets = (nn.Conv2d(2 * CELL_CHANNELS, ROUTE_CHANNELS, 1) for _ in range(2))
        self.bias = nn.Parameter(torch.zeros(actions))
        pairs = torch.zeros(actions) if routes is None else torch.from_numpy(cells * routes[:, 0] + routes[:, 1])
        self.register_buffer("routes", pairs.long())

    def forward(self, features: Tensor) -> Tensor:
        pairs: Tensor = self.origins(features).flatten(2).transpose(1, 2) @ self.targets(features).flatten(2)
        return pairs.flatten(1).index_select(1, self.routes) + self.bias


class NoPolicy(nn.Module):
    """Every move is as likely as any other."""

    def __init__(self, actions: int) -> None:
        super().__init__()
        self.actions = actions

    def forward(self, features: Tensor) -> Tensor:
        return features.new_zeros(1, 1).expand(features.shape[0], self.actions)


class PlaneWorth(nn.Module):
    """A learnt piece-square table, added to the value. A trunk alone is slow to learn to count material."""

    def __init__(self, shape: tuple[int, int, int]) -> None:
        super().__init__()
        self.by_plane, self.by_cell = nn.Parameter(torch.zeros(shape[0])), nn.Parameter(torch.zeros(shape))

    def forward(self, planes: Tensor) -> Tensor:
        with torch.autocast(planes.device.type, enabled=False):  # a pawn's worth would be lost in half precision
            return planes.flatten(1) @ (self.by_plane.view(-1, 1, 1) + 0.1 * self.by_cell).reshape(-1, 1)

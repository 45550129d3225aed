"""A whole network: a trunk, a policy head and a value head."""

from typing import NamedTuple, cast

import torch
from torch import Tensor, nn

from plyground.games.arrays import Ints
from plyground.networks.heads import Heads, NoPolicy, PlaneWorth, cell_heads, dense_heads, route_heads
from plyground.networks.nnue import NnueTrunk, nnue_heads
from plyground.networks.resnet import residual_trunk
from plyground.networks.settings import NetworkSettings
from plyground.networks.transformer import TransformerTrunk


class Outputs(NamedTuple):
    """All that training needs.

    outcomes: (batch, 3), the logits of a win, a draw and a loss, from a head that has them
    owners: (batch, cells), whose each cell will be in the end, if the heads can say
    """

    logits: Tensor
    values: Tensor
    outcomes: Tensor | None
    owners: Tensor | None


class Network(nn.Module):
    def __init__(
        self, settings: NetworkSettings, shape: tuple[int, int, int], actions: int, routes: Ints | None = None
    ) -> None:
        """The `routes` heads keep the game's routes among their weights, so only a new network needs them."""
        super().__init__()
        self.has_policy, self.has_outcomes = settings.has_policy, settings.value == "wdl"
        self.trunk = _trunk(settings, shape)
        self.neck, policy, self.value_head, self.ownership_head = _heads(settings, shape, actions, routes)
        self.policy_head = policy if settings.has_policy else NoPolicy(actions)
        self.plane_worth = PlaneWorth(shape) if settings.heads == "routes" and settings.kind != "nnue" else None

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        """Move logits (batch, actions), and the expected result for the side to move (batch,)."""
        return self.outputs(planes, ownership=False)[:2]

    def outputs(self, planes: Tensor, ownership: bool = True) -> Outputs:
        features = self.neck(self.trunk(planes))
        logits, verdict = self.policy_head(features), self.value_head(features).float()
        lead = self.plane_worth(planes) if self.plane_worth else None
        owners = self.ownership_head(features) if ownership and self.ownership_head else None
        if self.has_outcomes:
            outcomes = verdict if lead is None else verdict + lead * verdict.new_tensor([2, 0, -2])
            return Outputs(logits, outcomes.softmax(1) @ verdict.new_tensor([1, 0, -1]), outcomes, owners)
        return Outputs(logits, torch.tanh(verdict if lead is None else verdict + lead).flatten(), None, owners)

    def hidden_weights(self) -> list[nn.Parameter]:
        """The weights of the convolutions and linear layers that lead to further layers.

        That leaves out the heads' output layers, and tables of embeddings, such as an NNUE's first layer.
        """
        parts = (self.trunk, self.neck, self.value_head)
        layers = [layer for part in parts for layer in part.modules() if isinstance(layer, nn.Conv2d | nn.Linear)]
        return [cast(nn.Parameter, layer.weight) for layer in layers[:-1]]  # the last one gives the value


def _trunk(settings: NetworkSettings, shape: tuple[int, int, int]) -> nn.Module:
    if settings.kind == "nnue":
        return NnueTrunk(shape, settings.channels)
    if settings.kind == "resnet":
        return residual_trunk(shape[0], settings.channels, settings.blocks)
    return TransformerTrunk(shape, settings.channels, settings.blocks, settings.attention_heads)


def _heads(settings: NetworkSettings, shape: tuple[int, int, int], actions: int, routes: Ints | None) -> Heads:
    cells, verdicts = shape[1] * shape[2], 3 if settings.value == "wdl" else 1
    if settings.kind == "nnue":
        return nnue_heads(settings.channels, actions)
    if settings.heads == "routes":
        return route_heads(settings.channels, cells, actions, verdicts, routes)
    return (cell_heads if settings.heads == "cells" else dense_heads)(settings.channels, cells, actions, verdicts)

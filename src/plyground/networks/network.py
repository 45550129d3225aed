"""A whole network: a trunk, a policy head and a value head."""

from torch import Tensor, nn

from plyground.networks.heads import cell_heads, dense_heads
from plyground.networks.resnet import residual_trunk
from plyground.networks.settings import NetworkSettings
from plyground.networks.transformer import TransformerTrunk


class Network(nn.Module):
    def __init__(self, settings: NetworkSettings, shape: tuple[int, int, int], actions: int) -> None:
        super().__init__()
        planes, height, width = shape
        self.trunk: nn.Module
        if settings.kind == "resnet":
            self.trunk = residual_trunk(planes, settings.channels, settings.blocks)
        else:
            self.trunk = TransformerTrunk(shape, settings.channels, settings.blocks, settings.attention_heads)
        heads = (cell_heads if settings.heads == "cells" else dense_heads)(settings.channels, height * width, actions)
        self.neck, self.policy_head, self.value_head, self.ownership_head = heads

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        """Move logits (batch, actions), and the expected result for the side to move (batch,)."""
        return self._policy_and_value(self.neck(self.trunk(planes)))

    def with_ownership(self, planes: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        """For training: also whose each cell will be in the end (batch, cells), if the heads can say."""
        features = self.neck(self.trunk(planes))
        return *self._policy_and_value(features), self.ownership_head(features) if self.ownership_head else None

    def _policy_and_value(self, features: Tensor) -> tuple[Tensor, Tensor]:
        return self.policy_head(features), self.value_head(features).tanh().flatten()

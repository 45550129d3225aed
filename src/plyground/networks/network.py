"""A whole network: a trunk, a policy head and a value head."""

from torch import Tensor, nn

from plyground.networks.resnet import convolution, residual_trunk
from plyground.networks.settings import NetworkSettings
from plyground.networks.transformer import TransformerTrunk

HEAD_CHANNELS = 16
VALUE_UNITS = 64


class Network(nn.Module):
    def __init__(self, settings: NetworkSettings, shape: tuple[int, int, int], actions: int) -> None:
        super().__init__()
        planes, height, width = shape
        self.trunk: nn.Module
        if settings.kind == "resnet":
            self.trunk = residual_trunk(planes, settings.channels, settings.blocks)
        else:
            self.trunk = TransformerTrunk(shape, settings.channels, settings.blocks, settings.attention_heads)
        features = HEAD_CHANNELS * height * width
        self.neck = nn.Sequential(convolution(settings.channels, HEAD_CHANNELS, size=1), nn.ReLU(), nn.Flatten())
        self.policy_head = nn.Linear(features, actions)
        self.value_head = nn.Sequential(nn.Linear(features, VALUE_UNITS), nn.ReLU(), nn.Linear(VALUE_UNITS, 1))

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        """Move logits (batch, actions), and the expected result for the side to move (batch,)."""
        features = self.neck(self.trunk(planes))
        return self.policy_head(features), self.value_head(features).tanh().flatten()

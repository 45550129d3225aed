"""A small transformer, with one token for each cell of the board.

Attention is written out, because `nn.TransformerEncoderLayer` does not export to ONNX for inference.
"""

import torch
from torch import Tensor, nn

from plyground.games.compiling import Ints
from plyground.networks.heads import Heads, Shape, standard_heads
from plyground.networks.kinds import NetworkSettings


class AttentionBlock(nn.Module):
    """Self-attention and then a feed-forward layer, each added to the tokens (batch, cells, channels)."""

    def __init__(self, channels: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.head_size = channels // heads
        self.to_queries_keys_values = nn.Sequential(nn.LayerNorm(channels), nn.Linear(channels, 3 * channels))
        self.merge_heads = nn.Linear(channels, channels)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(channels),
            nn.Linear(channels, 2 * channels),
            nn.ReLU(),
            nn.Linear(2 * channels, channels),
        )

    def forward(self, tokens: Tensor) -> Tensor:
        projected = self.to_queries_keys_values(tokens).reshape(-1, tokens.shape[1], 3, self.heads, self.head_size)
        queries, keys, values = projected.permute(2, 0, 3, 1, 4).unbind()
        attention = (queries * self.head_size**-0.5 @ keys.transpose(-1, -2)).softmax(-1)
        tokens = tokens + self.merge_heads((attention @ values).transpose(1, 2).flatten(2))
        return torch.add(tokens, self.feed_forward(tokens))


class TransformerTrunk(nn.Module):
    """(batch, planes, height, width) to (batch, channels, height, width)."""

    def __init__(self, shape: Shape, channels: int, blocks: int, heads: int) -> None:
        super().__init__()
        planes, height, width = shape
        self.output_shape = (-1, channels, height, width)
        self.embed = nn.Conv2d(planes, channels, 3, padding=1)  # a token starts as its cell and the neighbours
        self.places = nn.Parameter(0.1 * torch.randn(height * width, channels))  # positional embeddings
        self.blocks = nn.Sequential(*(AttentionBlock(channels, heads) for _ in range(blocks)), nn.LayerNorm(channels))

    def forward(self, planes: Tensor) -> Tensor:
        tokens: Tensor = self.blocks(self.embed(planes).flatten(2).transpose(1, 2) + self.places)
        return tokens.transpose(1, 2).reshape(self.output_shape)


def build(settings: NetworkSettings, shape: Shape, actions: int, routes: Ints | None) -> tuple[nn.Module, Heads]:
    trunk = TransformerTrunk(shape, settings.channels, settings.blocks, settings.attention_heads)
    return trunk, standard_heads(settings, shape, actions, routes)

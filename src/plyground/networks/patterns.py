"""The pattern network: tables of learnt vectors, and two small layers. A search runs it through `search/patterns.py`.

Each pattern (see `games/patterns.py`) looks its number up in a table of its own, and the vectors are added up. That
happens once for each view, the board under one of its symmetries, so a table learns from every mirror image.
"""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from plyground.games.compiling import Ints
from plyground.networks.heads import Shape
from plyground.networks.kinds import NetworkSettings
from plyground.networks.network import Network, Outputs
from plyground.networks.tables import sum_vectors
from plyground.search.patterns import HIDDEN_UNITS, SET, UNIT


class PatternNetwork(Network):
    """Maps input planes to a policy and a value. `patterns` is the game's `pattern_matrix`.

    The table starts as zeros, so a pattern that training has never seen adds nothing.
    """

    memory_format = torch.contiguous_format
    patterns: Tensor
    terms: Tensor
    first_rows: Tensor
    last_numbers: Tensor

    def __init__(self, settings: NetworkSettings, shape: Shape, actions: int, patterns: Ints) -> None:
        nn.Module.__init__(self)
        self.has_policy = settings.has_policy
        self.has_outcomes = settings.value == "wdl"
        matrix = torch.tensor(patterns, dtype=torch.int32)
        sizes = matrix[0, :, -1]
        self.register_buffer("patterns", matrix)
        self.register_buffer("terms", matrix[:, :, :-1].flatten(0, 1).T.float(), persistent=False)
        self.register_buffer("first_rows", (sizes.cumsum(0) - sizes).float(), persistent=False)
        self.register_buffer("last_numbers", (sizes - 1).float(), persistent=False)
        features = len(matrix) * settings.channels
        self.table = nn.Parameter(torch.zeros(int(sizes.sum()), settings.channels))
        self.bias = nn.Parameter(torch.full((settings.channels,), 0.125))
        self.hidden = nn.Linear(features, HIDDEN_UNITS)
        self.output = nn.Linear(features + HIDDEN_UNITS, actions + 1)
        self.ownership_head = nn.Linear(features, shape[1] * shape[2]) if settings.heads == "cells" else None
        self.draw_head = nn.Linear(features, 1) if self.has_outcomes else None

    def outputs(self, planes: Tensor, ownership: bool = True) -> Outputs:
        sums = self.sum_of(self.rows_of(planes)) + self.bias
        features = sums.relu().reshape(-1, self.hidden.in_features)
        outputs = self.output(torch.cat([features, self.hidden(features).relu()], dim=1))
        logits = outputs[:, :-1] if self.has_policy else torch.zeros_like(outputs[:, :-1])
        owners = self.ownership_head(features).tanh() if ownership and self.ownership_head else None
        values = outputs[:, -1].float().tanh()
        outcomes = outcome_logits(values, self.draw_head(features).flatten()) if self.draw_head else None
        return Outputs(logits, values, outcomes, owners)

    def rows_of(self, planes: Tensor) -> Tensor:
        """Each pattern's row of the table, as (batch * views, patterns)."""
        with torch.autocast(planes.device.type, enabled=False):  # the numbers must be exact
            numbers = (planes.flatten(1) > SET).float() @ self.terms
        return (torch.minimum(numbers.reshape(-1, len(self.first_rows)), self.last_numbers) + self.first_rows).int()

    def sum_of(self, rows: Tensor) -> Tensor:
        """The sum of the table's rows, as (batch * views, width)."""
        if torch.onnx.is_in_onnx_export():
            return functional.embedding(rows, self.table).float().sum(dim=1)
        starts = torch.arange(0, rows.numel(), rows.shape[1], dtype=rows.dtype, device=rows.device)
        return sum_vectors(self.table, rows.flatten(), starts)

    def hidden_weights(self) -> list[nn.Parameter]:
        return [cast(nn.Parameter, self.hidden.weight)]

    def round_for_saving(self) -> None:
        """Round the table to the integers that the search uses, and keep it in half precision, which holds them all."""
        self.table.data = (torch.round(UNIT * self.table.data) / UNIT).half()
        self.bias.data = torch.round(UNIT * self.bias.data) / UNIT
        if not self.has_policy:
            self.output.weight.data[:-1] = 0
            self.output.bias.data[:-1] = 0


def outcome_logits(values: Tensor, draw_logits: Tensor) -> Tensor:
    """The logits (batch, 3) of a win, a draw and a loss, from the values (batch,) and a logit for a draw.

    The chance of a win less that of a loss is always the value, so a search needs nothing else.
    """
    draws = draw_logits.float().sigmoid() * (1 - values.abs())
    chances = torch.stack([(1 - draws + values) / 2, draws, (1 - draws - values) / 2], dim=1)
    return chances.clamp(min=1e-6).log()

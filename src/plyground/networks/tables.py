"""The first layer of a pattern network and of an NNUE: the sum of the table's rows that a position chooses.

It equals a linear layer whose inputs are nearly all zeros, but its cost follows the few inputs that are set.
A search makes the same sum with `search/vectors.py`.
"""

from typing import Any, cast

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from plyground.games.compiling import Floats, Ints, entry_point


def sum_vectors(table: Tensor, rows: Tensor, starts: Tensor) -> Tensor:
    """The sums (views, width) of rows of the table. Each view's `rows` run from its start to the next view's."""
    if table.is_cpu and table.dtype == torch.float32:
        return cast(Tensor, SumOfRows.apply(table, rows, starts))  # type: ignore[no-untyped-call]
    return functional.embedding_bag(rows, table.float(), starts, mode="sum")


def set_inputs(inputs: Tensor) -> tuple[Tensor, Tensor]:
    """The `rows` and `starts` for a table with a row for each input, from the inputs (views, inputs) on the CPU."""
    views, width = inputs.shape
    places = np.flatnonzero(inputs.bool().numpy())  # several times as fast as torch's `nonzero`
    return torch.from_numpy(places % width), torch.from_numpy(places.searchsorted(width * np.arange(views)))


class SumOfRows(torch.autograd.Function):
    """torch's `embedding_bag`, with a quicker gradient on a CPU: torch's own sorts all the row numbers first."""

    @staticmethod
    def forward(context: Any, table: Tensor, rows: Tensor, starts: Tensor) -> Tensor:
        context.save_for_backward(table, rows, starts)
        return functional.embedding_bag(rows, table.detach(), starts, mode="sum")

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        table, rows, starts = context.saved_tensors
        gradient = torch.zeros_like(table, memory_format=torch.contiguous_format)
        _add_to_rows(gradient.numpy(), rows.numpy(), starts.numpy(), gradients[0].float().contiguous().numpy())
        return gradient, None, None


@entry_point
def _add_to_rows(table: Floats, rows: Ints, starts: Ints, vectors: Floats) -> None:
    """Add each view's vector to all of that view's rows of the table."""
    for view in range(len(starts)):
        end = starts[view + 1] if view + 1 < len(starts) else len(rows)
        for row in rows[starts[view] : end]:
            for unit in range(table.shape[1]):
                table[row, unit] += vectors[view, unit]

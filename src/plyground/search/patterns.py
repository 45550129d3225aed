"""A pattern network in compiled code, so that a search evaluates each position on the spot, with no batch.

`networks/patterns.py` defines the network and trains it. Here it has the same four steps, each a sum of table rows:

1. The inputs that are set give each pattern its number.
2. In each view, the patterns' vectors are added up, in 16-bit integers. After a ReLU, the sums are the features.
3. The features give the hidden units, and a part of the outputs.
4. After a ReLU, the hidden units give the rest of the outputs: the move logits, and the value.
"""

from collections.abc import Mapping
from math import tanh
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground.games.compiling import Floats, Ints, entry_point, kernel, optimised_kernel
from plyground.search.evaluator import DIVERGED
from plyground.search.vectors import in_blocks, sum_rows
from plyground.system.errors import UserError

UNIT = 512  # what 1.0 is in the table's integers
HIDDEN_UNITS = 32
MAX_PATTERN_SIZE = 2**16
SET = 0.5  # an input is set if it is above this


class PatternWeights(NamedTuple):
    """A pattern network's weights, laid out for `sum_rows`."""

    inputs: NDArray[np.int32]  # those that some pattern reads
    terms: NDArray[np.uint16]  # (all inputs, views * patterns), what each input adds to each number
    zeros: NDArray[np.uint16]  # (views * patterns,)
    first_rows: NDArray[np.int32]  # (views * patterns,), of each pattern's part of the table
    last_rows: NDArray[np.int32]
    table: NDArray[np.int16]  # (rows, width)
    bias: NDArray[np.int16]  # (width,)
    from_features: Floats  # (views * width, hidden units + outputs)
    biases: Floats  # (hidden units + outputs,)
    from_hidden: Floats  # (hidden units, outputs)


class PatternMemory(NamedTuple):
    """What one search needs to run a pattern network. Like a `Cache` of one row, it has `logits` and `values`."""

    weights: PatternWeights
    chosen: NDArray[np.int32]  # the rows to add up next
    numbers: NDArray[np.uint16]  # (views * patterns,)
    sums: NDArray[np.int16]  # (views, width)
    features: Floats  # (views * width,)
    units: Floats  # the hidden units, then the logits, then the value before its tanh
    logits: Floats  # (1, actions), a part of `units`
    values: Floats  # (1,)
    runs: Ints  # (1,), the number of evaluations so far


@optimised_kernel  # as a plain kernel, it makes MCTS 7% slower
def run_network(memory: PatternMemory, planes: Floats) -> None:
    """Evaluate one position from its planes, into `memory.logits` and `memory.values`."""
    weights = memory.weights
    chosen = memory.chosen
    memory.runs[0] += 1

    count = np.uint64(0)
    for index in weights.inputs:
        chosen[count] = index
        count += np.uint64(planes.flat[index] > SET)  # there is no `if`, which the CPU would often mispredict
    sum_rows(memory.numbers, weights.zeros, weights.terms, chosen[:count], None)

    for pattern in range(len(weights.first_rows)):
        chosen[pattern] = min(weights.first_rows[pattern] + memory.numbers[pattern], weights.last_rows[pattern])
    views, width = memory.sums.shape
    patterns = len(weights.first_rows) // views
    for view in range(views):
        sum_rows(memory.sums[view], weights.bias, weights.table, chosen[view * patterns : (view + 1) * patterns], None)
        features = memory.features[view * width :]
        for unit in range(width):
            features[unit] = memory.sums[view, unit]

    active = _list_positive(memory.features, chosen)
    sum_rows(memory.units, weights.biases, weights.from_features, chosen[:active], memory.features)

    hidden = memory.units[:HIDDEN_UNITS]
    outputs = memory.units[HIDDEN_UNITS:]
    active = _list_positive(hidden, chosen)
    sum_rows(outputs, outputs, weights.from_hidden, chosen[:active], hidden)
    memory.values[0] = tanh(outputs[memory.logits.shape[1]])


@kernel
def _list_positive(units: Floats, indices: NDArray[np.int32]) -> np.uint64:
    """List the `indices` of the units above 0, and return how many. Leaving out the others is the ReLU."""
    count = np.uint64(0)
    for index in range(len(units)):
        indices[count] = index
        count += np.uint64(units[index] > 0)
    return count


class PatternEvaluator:
    """A pattern network from a model's tensors. A search that is given one runs it in compiled code."""

    def __init__(self, tensors: Mapping[str, NDArray[Any]], inputs: int, actions: int) -> None:
        _check_tensors(tensors, inputs, actions)
        self.actions = actions
        matrix = tensors["patterns"]
        self.views, patterns, _ = matrix.shape
        terms = matrix[:, :, :-1].reshape(self.views * patterns, inputs).T
        sizes = matrix[0, :, -1]
        ends = np.tile(sizes.cumsum(), self.views)
        table = in_blocks(np.round(UNIT * tensors["table"].astype(np.float32)), np.int16)
        width = len(tensors["bias"])
        to_outputs = tensors["output.weight"].T
        from_features = np.hstack([tensors["hidden.weight"].T, to_outputs[:-HIDDEN_UNITS]]) / UNIT
        by_view = np.pad(from_features.reshape(self.views, width, -1), ((0, 0), (0, table.shape[1] - width), (0, 0)))
        self.weights = PatternWeights(
            inputs=np.flatnonzero(terms.any(axis=1)).astype(np.int32),
            terms=in_blocks(terms, np.uint16),
            zeros=in_blocks(np.zeros(terms.shape[1]), np.uint16),
            first_rows=(ends - np.tile(sizes, self.views)).astype(np.int32),
            last_rows=(ends - 1).astype(np.int32),
            table=table,
            bias=in_blocks(np.round(UNIT * tensors["bias"]), np.int16),
            from_features=in_blocks(np.concatenate(by_view), np.float32),
            biases=in_blocks(np.append(tensors["hidden.bias"], tensors["output.bias"]), np.float32),
            from_hidden=in_blocks(to_outputs[-HIDDEN_UNITS:], np.float32),
        )

    def new_memory(self) -> PatternMemory:
        weights = self.weights
        sums = in_blocks(np.tile(weights.bias, (self.views, 1)), np.int16)
        units = in_blocks(weights.biases, np.float32)
        most_rows = max(*weights.terms.shape, sums.size, HIDDEN_UNITS)
        return PatternMemory(
            weights,
            chosen=np.zeros(most_rows, np.int32),
            numbers=weights.zeros.copy(),
            sums=sums,
            features=np.zeros(sums.size, np.float32),
            units=units,
            logits=units[HIDDEN_UNITS : HIDDEN_UNITS + self.actions].reshape(1, -1),
            values=np.zeros(1, np.float32),
            runs=np.zeros(1, np.int64),
        )

    def __call__(self, planes: Floats) -> tuple[Floats, Floats]:
        """Return logits (batch, actions) and values (batch,) for planes (batch, planes, height, width)."""
        logits = np.empty((len(planes), self.actions), np.float32)
        values = np.empty(len(planes), np.float32)
        inputs = np.ascontiguousarray(planes, np.float32).reshape(len(planes), len(self.weights.terms))
        _run_on_each(self.new_memory(), inputs, logits, values)
        return logits, values


@entry_point
def _run_on_each(memory: PatternMemory, inputs: Floats, logits: Floats, values: Floats) -> None:
    for row in range(len(inputs)):
        run_network(memory, inputs[row])
        for action in range(logits.shape[1]):
            logits[row, action] = memory.logits[0, action]
        values[row] = memory.values[0]


def _check_tensors(tensors: Mapping[str, NDArray[Any]], inputs: int, actions: int) -> None:
    """Raise a UserError unless the tensors are finite and fit together, because compiled code checks no index."""
    matrix = tensors.get("patterns", np.zeros(0))
    if matrix.ndim != 3 or matrix.size == 0 or matrix.dtype != np.int32 or matrix[0, :, -1].min() < 1:
        raise UserError("The model has no list of patterns, so it is not a pattern network.")
    width = np.size(tensors.get("bias", ()))
    features = len(matrix) * width
    shapes = {
        "patterns": (*matrix.shape[:2], inputs + 1),
        "table": (int(matrix[0, :, -1].sum()), width),
        "bias": (width,),
        "hidden.weight": (HIDDEN_UNITS, features),
        "hidden.bias": (HIDDEN_UNITS,),
        "output.weight": (actions + 1, features + HIDDEN_UNITS),
        "output.bias": (actions + 1,),
    }
    check_shapes(tensors, shapes, "a pattern network")


def check_shapes(tensors: Mapping[str, NDArray[Any]], shapes: Mapping[str, tuple[int, ...]], kind: str) -> None:
    """Raise a UserError unless the tensors are finite and have these shapes."""
    for name, shape in shapes.items():
        if name not in tensors or tensors[name].shape != shape:
            raise UserError(f"The model's tensor '{name}' should have the shape {shape} to be {kind} for this game.")
    if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise UserError(f"The model's weights hold NaN or infinity. {DIVERGED}")

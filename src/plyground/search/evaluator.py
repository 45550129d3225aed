"""What a search asks of a network, and the check that an answer is fit for compiled code."""

from typing import Protocol

import numpy as np

from plyground.games.compiling import Floats
from plyground.system.errors import UserError

LARGEST_VALUE = 1.001  # a little over 1, for rounding
DIVERGED = "Its training has diverged: train it again with a lower learning_rate."


class Evaluator(Protocol):
    """A network, as a search sees it."""

    def __call__(self, planes: Floats) -> tuple[Floats, Floats]:
        """Map (batch, planes, height, width) to logits (batch, actions) and the mover's values (batch,) in [-1, 1]."""


def evaluate_checked(evaluator: Evaluator, planes: Floats, actions: int) -> tuple[Floats, Floats]:
    """Return the evaluator's logits and values in float32, or raise a UserError that says what is wrong with them.

    Compiled code checks no index, so a NaN or a wrong shape would crash the process.
    """
    logits, values = evaluator(planes)
    logits = np.ascontiguousarray(logits, np.float32)
    values = np.ascontiguousarray(values, np.float32)
    count = len(planes)
    if logits.shape != (count, actions):
        raise UserError(f"The model's logits have the shape {logits.shape}, but this game needs {(count, actions)}.")
    if values.shape not in ((count,), (count, 1)):
        raise UserError(f"The model's values have the shape {values.shape}, but there must be one for each position.")
    largest = float(np.abs(values).max())
    if not (np.isfinite(logits).all() and np.isfinite(largest)):
        raise UserError(f"The model returned NaN or infinity. {DIVERGED}")
    if largest > LARGEST_VALUE:
        raise UserError(f"The model returned a value of size {largest:g}, but values must be from -1 to 1.")
    return logits, values.reshape(count)

"""The back end for pattern networks, which run in compiled code inside the search."""

from math import prod
from typing import Self

import safetensors.numpy

from plyground.models.devices import Device, Precision
from plyground.models.folder import Model
from plyground.search.patterns import PatternEvaluator


class CompiledEvaluator(PatternEvaluator):
    @classmethod
    def load(cls, model: Model, device: Device, precision: Precision) -> Self | None:
        """It serves every device and precision, because it takes less time than sending a position to a GPU."""
        if not model.info.network.is_compiled:
            return None
        return cls(safetensors.numpy.load(model.weights), prod(model.info.input_shape), model.info.actions)

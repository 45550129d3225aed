"""The back end for a user's own evaluator: a function of a batch of planes, which takes the place of a model."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

import numpy as np

from plyground.games.compiling import Floats
from plyground.games.game import Game
from plyground.models.devices import Device, Precision
from plyground.models.folder import Model, ModelInfo
from plyground.networks.kinds import OWN, NetworkSettings
from plyground.search.evaluator import LARGEST_VALUE
from plyground.system.errors import UserError
from plyground.system.own_code import OwnCode

LOWEST_LOGIT = -1e4  # it stands for minus infinity, which a search cannot take


@dataclass(frozen=True, eq=False)
class FunctionModel(Model):
    """A function with the description of a model, so that every player and self-play can use it."""

    function: OwnCode = field(kw_only=True)

    def save(self, folder: Path) -> None:
        raise UserError(f"The evaluator {self.function.name} is a function, and cannot be saved as a model.")


def function_model(game: Game, function: OwnCode, encoding: str | None = None) -> FunctionModel:
    """Return the function as a model of the game, having checked its answer for the starting position."""
    encoding = encoding or game.default_encoding
    info = ModelInfo(
        game=game.name,
        encoding=encoding,
        input_shape=game.encoding(encoding).shape,
        actions=game.actions,
        network=NetworkSettings(kind=OWN),
        parameters=0,
        checksums={},
    )
    function.check_call(f"The evaluator {function.name} must be a function of a batch of planes", None)
    # In place of weights it has a new id, because a function may have changed since its answers were last cached.
    model = FunctionModel(info, weights=uuid4().bytes, onnx=b"", function=function)
    FunctionEvaluator(model)(np.stack([game.position().planes(encoding)] * 2))
    return model


class FunctionEvaluator:
    """Calls the function with a NumPy array, and checks the two arrays or tensors that it returns."""

    def __init__(self, model: FunctionModel) -> None:
        self.function = model.function
        self.actions = model.info.actions

    @classmethod
    def load(cls, model: Model, device: Device, precision: Precision) -> Self | None:
        return cls(model) if isinstance(model, FunctionModel) else None

    def __call__(self, planes: Floats) -> tuple[Floats, Floats]:
        answer = self.function(planes.astype(np.float32))  # a copy, which the function may change or keep
        count = len(planes)
        start = f"For a batch of {count} positions, the evaluator {self.function.name} returned"
        try:
            logits, values = map(_as_array, answer if isinstance(answer, tuple | list) else ())
        except (TypeError, ValueError):
            raise UserError(f"{start} a {type(answer).__name__}. It must return two arrays: logits, values.") from None
        if logits.shape != (count, self.actions):
            wanted = (count, self.actions)
            raise UserError(f"{start} logits of shape {logits.shape}. They must be (batch, moves), here {wanted}.")
        if values.shape not in ((count,), (count, 1)):
            raise UserError(f"{start} values of shape {values.shape}. They must be (batch,) or (batch, 1).")
        logits = np.maximum(logits, LOWEST_LOGIT)
        if not np.isfinite(logits).all():
            raise UserError(f"{start} a logit that is NaN or infinity.")
        if not np.abs(values).max() <= LARGEST_VALUE:
            raise UserError(f"{start} a value of size {np.abs(values).max():g}. Values must be from -1 to 1.")
        return logits, values.reshape(count)


def _as_array(numbers: Any) -> Floats:
    return np.asarray(numbers.detach().float().cpu() if hasattr(numbers, "detach") else numbers, np.float32)

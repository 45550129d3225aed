"""Running a model: in ONNX Runtime on a CPU, in torch on a GPU."""

from functools import lru_cache
from typing import Literal

import numpy as np
import onnxruntime

from plyground.games.arrays import Floats
from plyground.games.conformance import planes_of
from plyground.games.contract import Game
from plyground.models.devices import Device
from plyground.models.model import Model
from plyground.search.evaluator import Evaluator
from plyground.search.guided import GuidedSearch

Precision = Literal["auto", "int8", "float16", "float32"]
PROBE_GAMES, PROBE_PLIES = 8, 12
MOST_VALUE_ERROR, MOST_POLICY_ERROR = 0.04, 0.1
"""How far `auto` may stray from float32 on average: in the value, and in the share of the policy that moves."""


class OnnxEvaluator:
    def __init__(self, model: Model, int8: bool = False) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # the cores are shared out by process
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_mem_pattern = False  # it would plan memory anew for every batch size
        self.int8, graph = int8, model.int8 if int8 else model.onnx
        self.session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def __call__(self, planes: Floats) -> tuple[Floats, Floats]:
        """In float32 a lone row is doubled. Alone it takes another routine, whose rounding differs from a batch's."""
        count = len(planes)
        logits, values = self.session.run(None, {"planes": planes if count > 1 or self.int8 else planes.repeat(2, 0)})
        return logits[:count], values[:count]


def rounding_errors(game: Game, model: Model, evaluator: Evaluator) -> tuple[float, float]:
    """Against float32, in the positions of a few random games. See MOST_VALUE_ERROR."""
    rng, positions = np.random.default_rng(0), []
    for _ in range(PROBE_GAMES):
        position = game.position()
        while not position.finished and len(position.moves) < PROBE_PLIES:
            positions.append(position)
            position = position.after(rng.choice(position.legal_moves))
    planes = np.stack([planes_of(position, model.info.encoding) for position in positions])
    (logits, values), (rough, rough_values) = OnnxEvaluator(model)(planes), evaluator(planes)
    moved = [
        np.abs(_softmax(logits[row, position.legal_moves]) - _softmax(rough[row, position.legal_moves])).sum() / 2
        for row, position in enumerate(positions)
    ]
    return float(np.abs(values - rough_values).mean()), float(np.mean(moved))


def _softmax(logits: Floats) -> Floats:
    weights: Floats = np.exp(logits - logits.max())
    weights /= weights.sum()
    return weights


@lru_cache(maxsize=8)
def quickest_precision(game: Game, model: Model, device: Device) -> Precision:
    """Half precision on a GPU and, if the model has it, int8 on a CPU, so long as it agrees with float32 there."""
    if device == "cpu" and model.int8 is None:
        return "float32"
    quick: Precision = "int8" if device == "cpu" else "float16"
    value_error, policy_error = rounding_errors(game, model, new_evaluator(game, model, device, quick))
    return quick if value_error <= MOST_VALUE_ERROR and policy_error <= MOST_POLICY_ERROR else "float32"


def new_evaluator(game: Game, model: Model, device: Device, precision: Precision = "float32") -> Evaluator:
    precision = quickest_precision(game, model, device) if precision == "auto" else precision
    if device == "cpu" and precision != "float16":
        return OnnxEvaluator(model, precision == "int8")
    from plyground.models.torch_evaluator import TorchEvaluator

    return TorchEvaluator(model, device, half=precision == "float16")


@lru_cache(maxsize=6)
def search_for(
    game: Game, model: Model, device: Device, cache_megabytes: int, precision: Precision = "float32"
) -> GuidedSearch:
    """This process's search for a model. It is kept, so the evaluation cache lasts from task to task."""
    return GuidedSearch(game, model.info.encoding, new_evaluator(game, model, device, precision), cache_megabytes)

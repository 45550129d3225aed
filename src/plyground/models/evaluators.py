"""Running a model: in ONNX Runtime on a CPU, in torch on a GPU."""

from functools import lru_cache
from typing import Literal

import numpy as np
import onnxruntime

from plyground.games.arrays import Floats
from plyground.games.check import planes_of
from plyground.games.game import Game
from plyground.games.position import Position
from plyground.models.devices import Device
from plyground.models.folder import Model
from plyground.search.evaluator import Evaluator, evaluate_checked
from plyground.search.guided import GuidedSearch
from plyground.system.console import say

Precision = Literal["auto", "int8", "float16", "float32"]
PROBE_GAMES = 16
PROBE_PLIES = 18  # of each game, spread evenly from its first ply to its last
PHASES = 3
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
    """The evaluator's mean error against float32: in the value, and in the share of the policy that moves.

    Each is measured in the opening, middle and end of some random games, and the worst of the three is returned.
    """
    positions = _probe_positions(game)
    planes = np.stack([planes_of(position, model.info.encoding) for position in positions])
    logits, values = evaluate_checked(OnnxEvaluator(model), planes, game.actions)
    rough, rough_values = evaluator(planes)
    moved = [
        np.abs(_softmax(logits[row, position.legal_moves]) - _softmax(rough[row, position.legal_moves])).sum() / 2
        for row, position in enumerate(positions)
    ]
    errors = np.array([np.abs(values - rough_values.ravel()), moved]).reshape(2, PROBE_GAMES, PHASES, -1)
    value_error, policy_error = errors.mean(axis=(1, 3)).max(axis=1).tolist()
    return value_error, policy_error


@lru_cache(maxsize=8)
def _probe_positions(game: Game) -> list[Position]:
    rng = np.random.default_rng(0)
    probes = []
    for _ in range(PROBE_GAMES):
        positions = [game.position()]
        while not (following := positions[-1].after(rng.choice(positions[-1].legal_moves))).finished:
            positions.append(following)
        probes += [positions[ply] for ply in np.linspace(0, len(positions) - 1, PROBE_PLIES, dtype=int)]
    return probes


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


@lru_cache(maxsize=8)
def new_evaluator(game: Game, model: Model, device: Device, precision: Precision = "float32") -> Evaluator:
    """An evaluator remembers no position, so one serves every search of the model in this process."""
    if precision == "int8" and device != "cpu":
        say(f"Warning: int8 runs only on a CPU, so on '{device}' the network runs in float32. 'auto' tries float16.")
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

"""Running a model: in ONNX Runtime on a CPU, in torch on a GPU."""

from functools import lru_cache

import onnxruntime

from plyground.games.arrays import Floats
from plyground.games.contract import Game
from plyground.models.devices import Device
from plyground.models.model import Model
from plyground.search.evaluator import Evaluator
from plyground.search.guided import GuidedSearch


class OnnxEvaluator:
    def __init__(self, model: Model) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # the cores are shared out by process
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_mem_pattern = False  # it would plan memory anew for every batch size
        self.session = onnxruntime.InferenceSession(model.onnx, options, providers=["CPUExecutionProvider"])

    def __call__(self, planes: Floats) -> tuple[Floats, Floats]:
        count = len(planes)
        if count == 1:  # a lone row takes another matrix routine, whose rounding would make results depend on batching
            planes = planes.repeat(2, axis=0)
        logits, values = self.session.run(None, {"planes": planes})
        return logits[:count], values[:count]


def new_evaluator(model: Model, device: Device) -> Evaluator:
    if device == "cpu":
        return OnnxEvaluator(model)
    from plyground.models.torch_evaluator import TorchEvaluator

    return TorchEvaluator(model, device)


@lru_cache(maxsize=2)
def search_for(game: Game, model: Model, device: Device, cache_megabytes: int) -> GuidedSearch:
    """This process's search for a model. It is kept, so the evaluation cache lasts from task to task."""
    return GuidedSearch(game, model.info.encoding, new_evaluator(model, device), cache_megabytes)

"""Quantising a model's convolutions to 8-bit integers, which a CPU runs two to three times as fast."""

import logging
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import onnx
from onnxruntime import quantization

from plyground.games.compiling import Floats
from plyground.models.folder import INT8, Model
from plyground.system.files import digest

CALIBRATION_BATCH = 64


def with_int8(model: Model, planes: Floats) -> Model:
    """Return the model with an int8 form added. Each layer's range is taken from the typical positions in `planes`.

    The trunk and the neck are quantised, and the heads are not. Weights use only 7 bits, since x86 without VNNI
    would overflow on 8. A user's own network has no known trunk, so it is returned as it is.
    """
    if model.info.network.is_own:
        return model
    graph = onnx.load_from_string(model.onnx)
    _unshare_weights(graph.graph)
    nodes = [node.name for node in graph.graph.node if node.name.startswith(("/trunk", "/neck"))]
    starts = range(0, len(planes), CALIBRATION_BATCH)
    batches = ({"planes": planes[start : start + CALIBRATION_BATCH]} for start in starts)
    logging.disable(logging.WARNING)  # its advice to preprocess does not apply to a graph this plain
    try:
        with TemporaryDirectory() as folder:
            path = Path(folder) / INT8
            onnx.save(graph, path)
            quantization.quantize_static(
                path,
                path,
                SimpleNamespace(get_next=lambda: next(batches, None)),
                quant_format=quantization.QuantFormat.QOperator,
                op_types_to_quantize=["Conv", "Add", "Relu"],
                nodes_to_quantize=nodes,
                per_channel=True,
                reduce_range=True,
                activation_type=quantization.QuantType.QUInt8,
            )
            content = path.read_bytes()
    finally:
        logging.disable(logging.NOTSET)
    info = model.info.model_copy(update={"checksums": model.info.checksums | {INT8: digest(content)}})
    return replace(model, info=info, int8=content)


def _unshare_weights(graph: onnx.GraphProto) -> None:
    """Give each layer its own tensors, as the quantiser needs. Export stores equal ones, such as zero biases, once."""
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    for node in [node for node in graph.node if node.op_type == "Identity" and node.input[0] in tensors]:
        graph.initializer.append(tensors[node.input[0]])
        graph.initializer[-1].name = node.output[0]
        graph.node.remove(node)

"""Turning a torch network into a `Model`: its weights, its ONNX file and its description."""

import copy
import io
import warnings

import safetensors.torch
import torch

from plyground.games.game import Game
from plyground.models.folder import ONNX, WEIGHTS, Model, ModelInfo
from plyground.networks.kinds import NetworkSettings
from plyground.networks.network import Network
from plyground.system.errors import UserError
from plyground.system.files import digest

DIVERGED = "Training diverged: its loss or its weights are no longer numbers. Lower its learning_rate."


def random_model(game: Game, settings: NetworkSettings, seed: int) -> Model:
    """A new model with random weights. The same seed gives the same weights."""
    torch.manual_seed(seed)
    encoding = settings.encoding or game.default_encoding
    network = Network(settings, game.encoding(encoding).shape, game.actions, game.move_routes)
    return _as_model(network, game, settings, encoding, parent=None)


def export(network: Network, game: Game, parent: Model) -> Model:
    """The model of a network trained from `parent`. It keeps the parent's encoding, whatever the game's default is."""
    if not all(tensor.isfinite().all() for tensor in network.state_dict().values()):
        raise UserError(DIVERGED)
    return _as_model(network, game, parent.info.network, parent.info.encoding, parent.digest)


def _as_model(network: Network, game: Game, settings: NetworkSettings, encoding: str, parent: str | None) -> Model:
    shape = game.encoding(encoding).shape
    network = copy.deepcopy(network).cpu().to(memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]
    weights = safetensors.torch.save({name: tensor.contiguous() for name, tensor in network.state_dict().items()})
    onnx = _to_onnx(network, shape)
    info = ModelInfo(
        game=game.name,
        encoding=encoding,
        input_shape=shape,
        actions=game.actions,
        network=settings,
        parameters=sum(parameter.numel() for parameter in network.parameters()),
        parent=parent,
        checksums={WEIGHTS: digest(weights), ONNX: digest(onnx)},
    )
    return Model(info, weights, onnx)


def _to_onnx(network: Network, shape: tuple[int, int, int]) -> bytes:
    """The ONNX file, by the tracing exporter. torch's newer one takes 5 s and writes absolute source paths into it."""
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        warnings.filterwarnings("ignore", "torch.*(new_tensor|are registered as constants)")
        torch.onnx.export(
            network,
            (torch.zeros(2, *shape),),
            file,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=18,
            input_names=["planes"],
            output_names=["logits", "value"],
            dynamic_axes={name: {0: "batch"} for name in ("planes", "logits", "value")},
        )
    return file.getvalue()

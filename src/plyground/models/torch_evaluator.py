"""A model as a torch module, for training and for GPUs."""

import safetensors.torch
import torch

from plyground.games.arrays import Floats
from plyground.models.folder import Model
from plyground.networks.network import Network


def device_count(device: str) -> int:
    if device == "cuda":
        return torch.cuda.device_count() if torch.cuda.is_available() else 0
    return int(torch.backends.mps.is_available())


def why_no_cuda() -> str | None:
    """On a machine with an NVIDIA driver, the reason why torch cannot use CUDA, or None if it can."""
    if device_count("cuda"):
        return None
    if torch.version.cuda is None:
        return f"torch {torch.__version__} was built without CUDA; install a CUDA build to use the GPU"
    return f"torch, built for CUDA {torch.version.cuda}, sees no GPU; check the driver and CUDA_VISIBLE_DEVICES"


def network_of(model: Model) -> Network:
    network = Network(model.info.network, model.info.input_shape, model.info.actions)
    network.load_state_dict(safetensors.torch.load(model.weights))
    return network


class TorchEvaluator:
    def __init__(self, model: Model, device: str, half: bool = False) -> None:
        self.device, self.half = device, half
        self.network = network_of(model).to(device).eval()

    def __call__(self, planes: Floats) -> tuple[Floats, Floats]:
        with torch.inference_mode(), torch.autocast(self.device, torch.float16, self.half):
            logits, values = self.network(torch.from_numpy(planes).to(self.device))
        return logits.float().cpu().numpy(), values.float().cpu().numpy()

"""A model as a torch module, for training and for GPUs."""

import safetensors.torch
import torch

from plyground.games.arrays import Floats
from plyground.models.model import Model
from plyground.networks.network import Network


def device_count(device: str) -> int:
    if device == "cuda":
        return torch.cuda.device_count() if torch.cuda.is_available() else 0
    return int(torch.backends.mps.is_available())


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

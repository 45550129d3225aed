"""Choosing where networks run."""

import shutil
from functools import cache
from typing import Literal

from plyground.errors import UserError

Device = Literal["auto", "cpu", "cuda", "mps"]


@cache
def resolve_device(device: Device, count: int = 1) -> Device:
    """`auto` is CUDA where it works, else the CPU. Without an NVIDIA driver, torch is not even imported."""
    if device == "cpu" or (device == "auto" and shutil.which("nvidia-smi") is None):
        return "cpu"
    from plyground.models.torch_evaluator import device_count

    if device == "auto":
        return resolve_device("cuda" if device_count("cuda") else "cpu", count)
    if device_count(device) == 0:
        raise UserError(f"The device '{device}' is not available to this build of torch. Use 'cpu' or 'auto'.")
    if device_count(device) < count:
        raise UserError(f"'train.devices' is {count}, but torch sees {device_count(device)} of '{device}'. Lower it.")
    return device

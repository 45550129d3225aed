"""Choosing where networks run."""

import shutil
from functools import cache
from typing import Literal

from plyground.errors import UserError

Device = Literal["auto", "cpu", "cuda", "mps"]


@cache
def resolve_device(device: Device) -> Device:
    """`auto` is CUDA where it works, else the CPU. Without an NVIDIA driver, torch is not even imported."""
    if device == "cpu" or (device == "auto" and shutil.which("nvidia-smi") is None):
        return "cpu"
    from plyground.models.torch_evaluator import is_available

    if device == "auto":
        return "cuda" if is_available("cuda") else "cpu"
    if not is_available(device):
        raise UserError(f"The device '{device}' is not available to this build of torch. Use 'cpu' or 'auto'.")
    return device

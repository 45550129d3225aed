"""Where a network runs, and in which precision. Torch is imported only if a GPU may be used."""

import platform
import shutil
from functools import cache
from typing import Literal

from plyground.system.console import say
from plyground.system.errors import UserError

Device = Literal["auto", "cpu", "cuda", "mps"]
Precision = Literal["auto", "int8", "float16", "float32"]


@cache
def resolve_device(device: Device, count: int = 1) -> Device:
    """Return the device to use, checking that there are `count` of it. `auto` is CUDA if it works, else the CPU."""
    if device == "auto":
        device = "cpu" if why_on_cpu() else "cuda"
    if device == "cpu":
        return "cpu"
    from plyground.models.torch import device_count

    if device_count(device) == 0:
        raise UserError(f"The device '{device}' is not available to this build of torch. Use 'cpu' or 'auto'.")
    if device_count(device) < count:
        raise UserError(f"'train.devices' is {count}, but torch sees {device_count(device)} of '{device}'. Lower it.")
    return device


def explain_device(device: Device) -> None:
    """Say why `auto` falls back on the CPU, if it does. Call it once, when long work starts."""
    if device == "auto" and (reason := why_on_cpu()):
        say(f"The device 'auto' is the CPU here, because {reason}.")


def why_on_cpu() -> str | None:
    """Return why CUDA cannot be used, or None if it can."""
    if platform.system() == "Darwin":
        return "a Mac's GPU is used only if 'device' is 'mps'"
    if shutil.which("nvidia-smi") is None:
        return "no NVIDIA driver was found (nvidia-smi is not on the PATH)"
    from plyground.models.torch import why_no_cuda

    return why_no_cuda()

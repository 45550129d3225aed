"""A user's own network: any torch module from a batch of planes to move logits and a value."""

from typing import Any, cast

import torch
from torch import Tensor, nn

from plyground.games.compiling import Ints
from plyground.networks.heads import Shape
from plyground.networks.kinds import OWN, NetworkSettings
from plyground.networks.network import Network, Outputs
from plyground.system.errors import UserError
from plyground.system.own_code import load, own_traceback

PROBE_BATCHES = (2, 5)


class OwnNetwork(Network):
    """The user's `module`, built as `NAME(shape, moves, **options)`, with the methods that training needs.

    Building it checks the shapes that it returns. That also gives lazy layers their weights.
    """

    memory_format = torch.contiguous_format  # with channels last, `view` would fail on a convolution's output

    def __init__(self, settings: NetworkSettings, shape: Shape, actions: int, routes: Ints | None = None) -> None:
        nn.Module.__init__(self)
        self.has_policy = settings.has_policy
        self.has_outcomes = False
        self.actions = actions
        self.module = _build_module(settings, shape, actions)
        self.module.eval()
        for batch in PROBE_BATCHES:
            with torch.no_grad(), own_traceback():
                _check_answer(settings.kind, self.module(torch.zeros(batch, *shape)), batch, actions)
        self.module.train()
        if not any(weights.requires_grad for weights in self.parameters()):
            raise UserError(f"The network {settings.kind} has no weights to train.")

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        """Move logits (batch, actions), and values (batch,) that are cut off at -1 and 1, as a search needs them."""
        logits, values, *_ = self.outputs(planes)
        return logits, values.clamp(-1, 1)

    def outputs(self, planes: Tensor, ownership: bool = True) -> Outputs:
        with own_traceback():
            logits, values = self.module(planes)
        return Outputs(logits if self.has_policy else torch.zeros_like(logits), values.float().reshape(-1), None, None)

    def hidden_weights(self) -> list[nn.Parameter]:
        """The weights of the convolutions and linear layers, except those as wide as the logits or the value."""
        layers = [layer for layer in self.modules() if isinstance(layer, nn.Conv2d | nn.Linear)]
        hidden = [cast(nn.Parameter, layer.weight) for layer in layers if len(layer.weight) not in (1, self.actions)]
        return [weights for weights in dict.fromkeys(hidden) if isinstance(weights, nn.Parameter)]


def _build_module(settings: NetworkSettings, shape: Shape, actions: int) -> nn.Module:
    if settings.kind == OWN:
        raise UserError(
            "To train a network of your own, set 'network.kind' to its FILE.py:NAME. A model folder does not name code."
        )
    build = load(settings.kind)
    if isinstance(build.target, nn.Module):
        raise UserError(f"The network {settings.kind} must be given as a class, because each run builds a new one.")
    arguments = ", ".join(["shape", "moves", *(f"{key}={value!r}" for key, value in settings.options.items())])
    rule = f"The network {settings.kind} cannot be built as {build.name}({arguments})"
    build.check_call(rule, shape, actions, **settings.options)
    module = build(shape, actions, **settings.options)
    if not isinstance(module, nn.Module):
        raise UserError(f"The network {settings.kind} must be a torch.nn.Module, but is a {type(module).__name__}.")
    return module


def _check_answer(name: str, answer: Any, batch: int, actions: int) -> None:
    if not (isinstance(answer, tuple | list) and len(answer) == 2 and all(isinstance(one, Tensor) for one in answer)):
        raise UserError(f"The network {name} must return two tensors, (logits, value), not a {type(answer).__name__}.")
    logits, values = (tuple(one.shape) for one in answer)
    start = f"For a batch of {batch} positions, the network {name} returned"
    if logits != (batch, actions):
        raise UserError(f"{start} logits of shape {logits}. They must be (batch, moves), here {(batch, actions)}.")
    if values not in ((batch,), (batch, 1)):
        raise UserError(f"{start} a value of shape {values}. It must be (batch,) or (batch, 1).")

"""A user's own LightningModule in place of ours, and the check of all their code before a long run starts."""

import inspect
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.utilities import move_data_to_device
from pytorch_lightning.utilities.model_helpers import is_overridden

from plyground.games.game import Game
from plyground.learning.batches import Batch
from plyground.learning.losses import LOG_EVERY, VALIDATION_SETS, AlphaZeroModule, batch_figures, supervised_losses
from plyground.learning.settings import OptimiserSettings, TargetSettings
from plyground.learning.trainer import own_callbacks, trainable
from plyground.models.folder import Model
from plyground.networks.network import Network
from plyground.system.errors import UserError
from plyground.system.own_code import load, own_traceback

TRIAL_BATCH = 4


def new_module(network: Network, settings: TargetSettings, learning_rate: float, steps: int) -> LightningModule:
    """Return the module that `settings.module` names, or else ours.

    The user's is built as `NAME(network)`, with whichever of our module's other arguments it asks for by name.
    """
    if not settings.module:
        return AlphaZeroModule(network, settings, learning_rate, steps)
    build = load(settings.module)
    start = f"The module {settings.module} must"
    if isinstance(build.target, LightningModule):
        raise UserError(f"{start} be given as a class, because each training builds a new one around its network.")
    offered = {"settings": settings, "learning_rate": learning_rate, "steps": steps}
    asked = inspect.signature(build.target).parameters if callable(build.target) else {}
    options = {name: value for name, value in offered.items() if name in asked}
    build.check_call(f"{start} take the network", network, **options)
    module = build(network, **options)
    if not isinstance(module, LightningModule):
        raise UserError(f"{start} be a pytorch_lightning.LightningModule, but is a {type(module).__name__}.")
    for method in ("training_step", "configure_optimizers"):
        if not is_overridden(method, module):
            raise UserError(f"{start} define {method}.")
    if getattr(module, "network", None) is not network:
        raise UserError(f"{start} keep the network that it is given as self.network. That is what is saved.")
    if settings.loss and not isinstance(module, AlphaZeroModule):
        raise UserError(f"The module {settings.module} has its own loss, so it cannot be used with {settings.loss}.")
    return module


class UsualFigures(Callback):
    """Logs the figures that our module would have, so that reports and comparisons work with a user's module too.

    `validation` has the batches of each of `VALIDATION_SETS`. A figure that the module logs itself is left alone.
    """

    def __init__(self, settings: TargetSettings, validation: Sequence[Iterable[Batch]]) -> None:
        self.settings = settings
        self.validation = validation
        self.sums: Counter[str] = Counter()
        self.positions: Counter[str] = Counter()
        self.logged: set[str] = set()

    def on_train_batch_start(self, trainer: Trainer, module: Any, batch: Batch, batch_idx: int) -> None:
        if batch_idx % LOG_EVERY == 0:
            self._measure("train", module, [batch])

    def on_train_epoch_end(self, trainer: Trainer, module: Any) -> None:
        for prefix, batches in zip(VALIDATION_SETS, self.validation, strict=False):
            self._measure(prefix, module, batches)
        self.logged |= self.sums.keys() - trainer.callback_metrics.keys()
        module.log_dict({name: self.sums[name] / self.positions[name] for name in sorted(self.logged)})
        self.sums.clear()
        self.positions.clear()

    @torch.no_grad()
    def _measure(self, prefix: str, module: Any, batches: Iterable[Batch]) -> None:
        modes = {layer: layer.training for layer in module.network.modules()}
        module.network.eval()  # so that measuring changes no statistics of batch norm
        for batch in (move_data_to_device(batch, module.device) for batch in batches):
            for figures, positions in batch_figures(supervised_losses(module.network, batch, self.settings), batch):
                self.sums.update({f"{prefix}_{name}": float(mean) * positions for name, mean in figures.items()})
                self.positions.update({f"{prefix}_{name}": positions for name in figures})
        for layer, is_training in modes.items():
            layer.training = is_training


def check_own_code(game: Game, model: Model, settings: OptimiserSettings) -> None:
    """Build the user's network, module and callbacks, and take the gradient of one batch's loss, to find mistakes."""
    network = trainable(model)
    own_callbacks(settings)
    if isinstance(settings, TargetSettings):
        new_module(network, settings, settings.learning_rate, steps=1)
        if settings.loss:
            load(settings.loss).check_call(f"The loss {settings.loss} must take (logits, values, batch)", *[None] * 3)
    planes = torch.from_numpy(np.stack([game.position().planes(model.info.encoding)] * TRIAL_BATCH)).float()
    policies = torch.full((TRIAL_BATCH, game.actions), 1 / game.actions)
    owners = torch.full_like(planes[:, 0].flatten(1), torch.nan)
    with own_traceback():
        loss = supervised_losses(network, Batch(planes, policies, torch.zeros(TRIAL_BATCH), owners), settings).total
    try:
        torch.autograd.backward(loss)
    except RuntimeError as error:
        raise UserError(f"The gradient cannot be taken through your network or loss: {error}") from None

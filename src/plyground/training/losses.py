"""The losses of supervised learning, whether the targets come from a search or from someone's games."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from plyground.networks.network import Network
from plyground.training.data import Batch
from plyground.training.settings import OptimiserSettings

MARGIN_WEIGHT = 2.0


class Losses(NamedTuple):
    total: Tensor
    policy: Tensor
    value: Tensor
    logits: Tensor


def supervised_losses(network: Network, batch: Batch, settings: OptimiserSettings) -> Losses:
    """The cross-entropy from the target to the policy, plus the squared errors of the value and the ownership."""
    logits, values, owners = network.with_ownership(batch.planes)
    policy_loss = functional.cross_entropy(logits, batch.policies)
    value_loss = squared_error(values, batch.values)
    total = policy_loss + settings.value_loss_weight * value_loss
    if owners is not None:
        total = total + settings.ownership_loss_weight * ownership_loss(owners, batch.owners)
    return Losses(total, policy_loss, value_loss, logits)


def ownership_loss(owners: Tensor, targets: Tensor) -> Tensor:
    """A game has one result, but an owner for every cell. Their mean, the margin of victory, counts as well."""
    return squared_error(owners, targets) + MARGIN_WEIGHT * squared_error(owners.mean(1), targets.mean(1))


def squared_error(predictions: Tensor, targets: Tensor) -> Tensor:
    """The mean over the targets that are known."""
    known = ~targets.isnan()
    return torch.sum(known * (predictions - targets.nan_to_num()) ** 2) / known.sum().clamp(min=1)

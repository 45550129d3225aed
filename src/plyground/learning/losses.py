"""The losses of supervised learning, whether the targets come from a search or from someone's games."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from plyground.learning.data import Batch
from plyground.learning.settings import OptimiserSettings
from plyground.networks.network import Network

MARGIN_WEIGHT = 2.0
ILLEGAL = -1e4  # a logit that fits half precision, and whose probability is 0


class Losses(NamedTuple):
    """`value` is the squared error, whichever loss the value head learns by."""

    total: Tensor
    policy: Tensor | None
    value: Tensor
    logits: Tensor


def supervised_losses(network: Network, batch: Batch, settings: OptimiserSettings) -> Losses:
    """The cross-entropy from the target to the policy, plus the errors of the value and the ownership."""
    logits, values, outcomes, owners = network.outputs(batch.planes)
    value_error, policy_loss = squared_error(values, batch.values), None
    total = settings.value_loss_weight * (value_error if outcomes is None else outcome_loss(outcomes, batch.values))
    if network.has_policy:
        logits = logits if batch.legal is None else logits.float().masked_fill(~batch.legal, ILLEGAL)
        policy_loss = move_loss(logits, batch.policies)
        total = policy_loss + total
    if owners is not None:
        total = total + settings.ownership_loss_weight * ownership_loss(owners, batch.owners)
    return Losses(total, policy_loss, value_error, logits)


def move_loss(logits: Tensor, policies: Tensor) -> Tensor:
    """The mean cross-entropy over the positions that teach a move. The others have a policy of zeros."""
    return functional.cross_entropy(logits, policies, reduction="sum") / policies.any(dim=1).sum().clamp(min=1)


def outcome_loss(outcomes: Tensor, values: Tensor) -> Tensor:
    """The cross-entropy of win, draw and loss. A value of 0.3 stands for three wins and seven draws in ten."""
    known, values = ~values.isnan(), values.nan_to_num()
    targets = torch.stack([values.relu(), 1 - values.abs(), (-values).relu()], dim=1)
    return torch.sum(known * functional.cross_entropy(outcomes, targets, reduction="none")) / known.sum().clamp(min=1)


def ownership_loss(owners: Tensor, targets: Tensor) -> Tensor:
    """A game has one result, but an owner for every cell. Their mean, the margin of victory, counts as well."""
    return squared_error(owners, targets) + MARGIN_WEIGHT * squared_error(owners.mean(1), targets.mean(1))


def squared_error(predictions: Tensor, targets: Tensor) -> Tensor:
    """The mean over the targets that are known."""
    known = ~targets.isnan()
    return torch.sum(known * (predictions - targets.nan_to_num()) ** 2) / known.sum().clamp(min=1)

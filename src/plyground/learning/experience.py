"""From sparring games to what PPO learns from: the learner's moves, and how much better each did than expected."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from plyground.games.game import Game
from plyground.learning.sparring import Trajectory
from plyground.records.plies import plies_of
from plyground.records.record import GameRecord
from plyground.records.replay import replay


class Experience(NamedTuple):
    """A row for each move, in the orientation in which the network saw it.

    legal: (moves, actions)
    log_probabilities: of the move, when it was drawn
    returns: the value's target
    """

    planes: torch.Tensor
    legal: torch.Tensor
    moves: torch.Tensor
    log_probabilities: torch.Tensor
    advantages: torch.Tensor
    returns: torch.Tensor
    owners: torch.Tensor

    def take(self, rows: torch.Tensor) -> "Experience":
        return Experience(*(column[rows] for column in self))


def generalised_advantages(record: GameRecord, discount: float, gae_lambda: float) -> list[float]:
    """A = delta + discount * lambda * the next A, where delta = reward + discount * the next value - this value.

    "Next" is the same side's next move, since the opponent is part of the world. The only reward is the result.
    """
    assert record.result is not None
    advantages, backed_up = [], [record.result, -record.result]
    for ply in reversed(range(len(record.moves))):
        if (value := record.values[ply]) is not None:
            advantages.append(backed_up[ply % 2] - value)
            backed_up[ply % 2] = discount * (value + gae_lambda * advantages[-1])
    return advantages[::-1]


def experience_from(
    game: Game, encoding: str, trajectories: Sequence[Trajectory], discount: float, gae_lambda: float
) -> Experience:
    records = [trajectory.record for trajectory in trajectories]
    rows = np.flatnonzero([weight for record in records for weight in record.weights])
    replayed = replay(game, encoding, plies_of(game, records))
    planes, symmetries, owners = replayed.planes[rows], replayed.symmetries[rows], replayed.owners[rows]
    turned_moves = game.symmetries_for(encoding).moves
    legal = np.zeros((len(rows), game.actions), np.bool_)
    for row, options in enumerate(options for trajectory in trajectories for options in trajectory.legal_moves):
        legal[row, turned_moves[symmetries[row], options]] = True
    moves = np.array([move for record in records for move in record.moves])[rows]
    values = np.array([value for record in records for value in record.values if value is not None])
    advantages = np.array([one for record in records for one in generalised_advantages(record, discount, gae_lambda)])
    shape = game.encoding(encoding).shape
    return Experience(
        planes=torch.from_numpy(planes.reshape(-1, *shape)),
        legal=torch.from_numpy(legal),
        moves=torch.from_numpy(turned_moves[symmetries, moves]),
        log_probabilities=torch.tensor([one for trajectory in trajectories for one in trajectory.probabilities]).log(),
        advantages=torch.from_numpy((advantages - advantages.mean()) / (advantages.std() + 1e-8)).float(),
        returns=torch.from_numpy(values + advantages).float(),
        owners=torch.from_numpy(owners).float()
        if owners.size
        else torch.full((len(rows), shape[1] * shape[2]), np.nan),
    )

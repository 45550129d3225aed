"""Guide the search with an evaluator of your own. In a command it is `mcts:evaluator=own_evaluator.py:centre`."""

import numpy as np

import plyground

COLUMN_VALUES = np.array([0, 1, 2, 3, 2, 1, 0])


def centre(planes):
    """Favour the central columns. Plane 0 has the stones of the side to move, and plane 1 the other side's."""
    lead = ((planes[:, 0] - planes[:, 1]) * COLUMN_VALUES).sum(axis=(1, 2))
    logits = np.tile(COLUMN_VALUES / 2, (len(planes), 1))
    return logits, np.tanh(lead / 20)


if __name__ == "__main__":
    player = plyground.player("connect4", "mcts:sims=100", evaluator=centre)
    print(plyground.match("connect4", player, "rollout:sims=100", games=40))

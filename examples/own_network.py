"""Learn Connect Four with a network of your own. In params.yaml it would be `kind: own_network.py:Tiny`."""

from torch import nn

import plyground


class Tiny(nn.Module):
    def __init__(self, shape, moves, width=32):
        super().__init__()
        planes, rows, columns = shape
        self.body = nn.Sequential(
            nn.Conv2d(planes, width, 3, padding=1),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(width * rows * columns, 64),
            nn.ReLU(),
        )
        self.policy = nn.Linear(64, moves)
        self.value = nn.Linear(64, 1)

    def forward(self, planes):
        features = self.body(planes)
        return self.policy(features), self.value(features).tanh()


if __name__ == "__main__":
    settings = {"network.kind": Tiny, "network.options.width": 16}
    run = plyground.learn("connect4", preset="quick", settings=settings, measure=False)
    print(plyground.match("connect4", f"mcts:model={run.best},sims=32", "rollout:sims=100", games=40))

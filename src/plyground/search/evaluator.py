"""What a search asks of a network."""

from typing import Protocol

from plyground.games.arrays import Floats


class Evaluator(Protocol):
    def __call__(self, planes: Floats) -> tuple[Floats, Floats]:
        """(batch, planes, height, width) to move logits (batch, actions) and values (batch,) in [-1, 1]."""
        ...

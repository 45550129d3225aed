"""Training examples as a torch `Dataset`, for a training loop of a user's own."""

import numpy as np
import torch
from torch.utils.data import Dataset

from plyground.games.game import Game
from plyground.learning.batches import to_batch
from plyground.records.examples import Examples

Example = tuple[torch.Tensor, torch.Tensor, torch.Tensor]


class ExampleDataset(Dataset[Example]):
    """Each item is (planes, policy, value), of the shapes (planes, height, width), (moves,) and ()."""

    def __init__(self, game: Game, encoding: str, examples: Examples, augment: bool) -> None:
        self.examples = examples
        self.shape = game.encoding(encoding).shape
        self.symmetries = game.symmetries_for(encoding)
        self.copies = len(self.symmetries.cells) if augment else 1

    def __len__(self) -> int:
        return len(self.examples) * self.copies

    def __getitem__(self, index: int) -> Example:
        return self.__getitems__([index])[0]

    def __getitems__(self, indices: list[int]) -> list[Example]:
        """Return many items at once. A `DataLoader` calls this for each batch."""
        rows, symmetries = np.divmod(indices, self.copies)
        batch = to_batch(self.examples.take(rows), self.symmetries, symmetries, self.shape)
        return list(zip(batch.planes, batch.policies, batch.values, strict=True))

"""The replay window as a LightningDataModule."""

from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from pytorch_lightning import LightningDataModule
from torch.utils.data import DataLoader, Dataset

from plyground.games.arrays import Ints
from plyground.games.game import Game
from plyground.games.symmetries import Symmetries
from plyground.learning.settings import TrainSettings
from plyground.records.examples import Examples, examples_from
from plyground.records.quiet import Quiet
from plyground.records.shards import read_columns, shards_in
from plyground.system.errors import UserError


class Batch(NamedTuple):
    """planes: (batch, planes, height, width); policies: (batch, actions); values: (batch,); owners: (batch, cells)

    An unknown target is NaN. `legal` is (batch, actions), if the policy is to be judged among the legal moves alone.
    """

    planes: torch.Tensor
    policies: torch.Tensor
    values: torch.Tensor
    owners: torch.Tensor
    legal: torch.Tensor | None = None


def turned(examples: Examples, symmetries: Symmetries, choices: Ints, shape: tuple[int, int, int]) -> Batch:
    """The examples as tensors, each under its chosen symmetry: planes and targets turn together."""

    def turn(rows: NDArray[Any], table: Ints, kind: type = np.float32) -> torch.Tensor:
        result: NDArray[Any] = rows.astype(kind)
        if len(table) > 1:
            np.put_along_axis(result, np.expand_dims(table[choices], tuple(range(1, rows.ndim - 1))), rows, axis=-1)
        return torch.from_numpy(result)

    cells, moves = symmetries
    owners = examples.owners if examples.owners.size else np.full((len(examples), cells.shape[1]), np.nan)
    legal = np.unpackbits(examples.legal, axis=1, count=moves.shape[1], bitorder="little")
    return Batch(
        turn(examples.planes, cells).reshape(-1, *shape),
        turn(examples.policies.toarray(), moves),
        torch.from_numpy(examples.values),
        turn(owners, cells),
        turn(legal, moves, np.bool_) if examples.legal.size else None,
    )


def unpacked(positions: Quiet) -> Batch:
    """A batch with values alone."""
    bits = np.unpackbits(np.ascontiguousarray(positions["sets"]).view(np.uint8), bitorder="little")
    planes, nothing = torch.from_numpy(bits).float().reshape(len(positions), -1, 8, 8), torch.empty(len(positions), 0)
    return Batch(planes, nothing, torch.from_numpy(positions["value"].copy()), nothing)


def draw_by_weight(examples: Examples, count: int, rng: np.random.Generator) -> Ints:
    """Rows in proportion to their weights. Evenly spaced draws repeat a row only as often as its weight asks."""
    cumulative = examples.weights.cumsum(dtype=np.float64)
    return rng.permutation(cumulative.searchsorted((np.arange(count) + rng.random()) / count * cumulative[-1]))


def evenly_spread(count: int, share: float) -> NDArray[np.bool_]:
    """A mask that picks this share of `count` items, rounded up, at even steps from the first item on."""
    picked_so_far = np.floor(np.arange(count) * share + 1e-9)
    return np.diff(picked_so_far, prepend=-1) > 0


class Batches(Dataset[Batch]):
    """Ready-made batches: indexing arrays once a batch is far cheaper than collating single rows."""

    def __init__(self, data: "ReplayWindow", examples: Examples, rows: Ints, choices: Ints) -> None:
        self.data, self.examples, self.rows, self.choices = data, examples, rows, choices
        self.size = data.settings.batch_size // data.settings.devices

    def __len__(self) -> int:
        return ceil(len(self.rows) / self.size)

    def __getitem__(self, index: int) -> Batch:
        part = slice(index * self.size, (index + 1) * self.size)
        return turned(self.examples.take(self.rows[part]), self.data.symmetries, self.choices[part], self.data.shape)


class ReplayWindow(LightningDataModule):
    """The games of the latest generations, oldest first.

    A share of each shard's games is held out, whole and for good: positions of one game share a result, so a split
    by position would let a value head pass by memorising games. Validation compares the newest held-out games
    with as many of the newest training games.
    """

    def __init__(self, game: Game, encoding: str, folders: Sequence[Path], settings: TrainSettings, seed: int) -> None:
        super().__init__()
        self.settings, self.seed = settings, seed
        self.symmetries, self.shape = game.symmetries_for(encoding), game.encoding(encoding).shape
        share = settings.search_value_share
        training, held_out, seen = [], [], []
        self.new_positions = 0
        for folder in folders:
            for shard in shards_in(folder):
                games = read_columns(shard, game)
                is_held_out = evenly_spread(len(games), settings.validation_share)
                is_next = np.append(False, is_held_out[:-1])
                try:
                    training.append(examples_from(game, encoding, games.filter(~is_held_out), share))
                    if folder == folders[-1]:
                        held_out.append(examples_from(game, encoding, games.filter(is_held_out), share))
                        seen.append(examples_from(game, encoding, games.filter(is_next), share))
                        self.new_positions += len(training[-1])
                except UserError as error:
                    raise UserError(f"{shard}: {error}") from None
        if self.new_positions == 0:
            raise UserError(f"{folders[-1]} has too few games to train on.")
        self.held_out, self.seen = Examples.join(held_out), Examples.join(seen)
        window = Examples.join(training)
        training.clear()  # or merging would hold the window three times over
        self.training = window.merged() if settings.merge_repeats else window
        self.steps = ceil(self.new_positions * settings.samples_per_position / settings.batch_size)

    def train_dataloader(self) -> DataLoader[Batch]:
        """Every device draws the same samples, and keeps its own share of each batch."""
        rng = np.random.default_rng(self.seed)
        rows = draw_by_weight(self.training, self.steps * self.settings.batch_size, rng)
        choices = rng.integers(len(self.symmetries.cells) if self.settings.augment else 1, size=len(rows))
        share = slice(self.trainer.global_rank if self.trainer else 0, None, self.settings.devices)
        return DataLoader(Batches(self, self.training, rows[share], choices[share]), batch_size=None)

    def val_dataloader(self) -> list[DataLoader[Batch]]:
        return [
            DataLoader(Batches(self, games, np.arange(len(games)), np.zeros(len(games), np.int64)), batch_size=None)
            for games in (self.held_out, self.seen)
        ]

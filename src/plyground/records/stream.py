"""Shards too large for memory, as a stream of shuffled pools of examples."""

from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import dataclass
from math import ceil, prod
from pathlib import Path
from typing import TypeVar

import numpy as np

from plyground.games.arrays import Floats
from plyground.games.game import Game
from plyground.records.examples import Examples, examples_from
from plyground.records.quiet import Quiet, quiet_positions
from plyground.records.record import GameRecord
from plyground.records.shards import read_columns, read_shard, shards_in
from plyground.system.errors import UserError
from plyground.system.files import MEGABYTE, digest

PIECES_PER_SHARD = 32
"""Or more, where a game's examples are large."""
PIECES_PER_POOL = 16
PIECE_BYTES = 16 * MEGABYTE
QUIET_BYTES = 1024 * MEGABYTE
"""Quiet positions stay in memory up to this size, since an NNUE learns faster than games replay."""
PLIES_HASHED = 24
MOST_HELD_OUT = 1000  # games of each source

Pool = TypeVar("Pool", bound=Sized)
Piece = tuple[Path, int, int]
"""Every nth game of a shard: (shard, first, n)."""


@dataclass(frozen=True)
class GameStream:
    game: Game
    encoding: str
    folders: Sequence[Path]
    validation_share: float
    search_share: float = 0.0
    imitate: bool = False
    """Whether the target is the move that a person played, even where an engine has named a better one."""
    legal_only: bool = False

    def is_held_out(self, start: str, moves: list[int]) -> bool:
        """By a hash of the first moves. A game then keeps its side under any filter, and so does a copy cut short."""
        board = start.split(" ")[0] if "/" in start else ""
        return int(digest(board + str(moves[:PLIES_HASHED])), 16) / 2**64 < self.validation_share

    def held_out(self) -> dict[str, list[GameRecord]]:
        """By source."""
        games: dict[str, list[GameRecord]] = {}
        for shard in self._shards():
            columns = read_columns(shard, self.game, ["start", "moves"]).to_pydict().values()
            rows = [row for row, game in enumerate(zip(*columns, strict=True)) if self.is_held_out(*game)]
            for record in read_shard(shard, self.game, rows) if rows else []:
                if len(games.setdefault(record.source, [])) < MOST_HELD_OUT:
                    games[record.source].append(record)
        if not games:
            raise UserError(f"{self._name} has too few games to hold any out. Add games, or raise validation_share.")
        return games

    def positions(self) -> int:
        """How many plies have a weight."""
        return sum(int(np.count_nonzero(weights)) for weights in map(self._weights, self._shards()))

    def pools(self, rng: np.random.Generator) -> Iterator[Examples]:
        """The training games, over and over. A pool mixes pieces of many shards, since a shard has one source."""
        bytes_each = 2 * prod(self.game.encoding(self.encoding).shape)
        plies = max(len(self._weights(shard)) for shard in self._shards())
        pieces = self._pieces(max(PIECES_PER_SHARD, ceil(plies * bytes_each / PIECE_BYTES)))
        yield from self._over_and_over(pieces, PIECES_PER_POOL, rng, lambda chosen: self.examples(self._games(chosen)))

    def quiet_pools(self, rng: np.random.Generator) -> Iterator[Quiet]:
        kept: dict[Piece, Quiet] = {}

        def piece_of(piece: Piece) -> Quiet:
            positions = kept[piece] if piece in kept else self.quiet(self._games([piece]))
            if sum(held.nbytes for held in kept.values()) < QUIET_BYTES:
                kept[piece] = positions
            return positions

        pieces = self._pieces(PIECES_PER_SHARD // 4)
        yield from self._over_and_over(
            pieces, PIECES_PER_POOL, rng, lambda some: np.concatenate([*map(piece_of, some)])
        )

    def examples(self, records: list[GameRecord]) -> Examples:
        records = [record.as_played() for record in records] if self.imitate else records
        return examples_from(self.game, self.encoding, records, self.search_share, self.legal_only)

    def quiet(self, records: list[GameRecord]) -> Quiet:
        return quiet_positions(self.game, self.encoding, records, self.search_share)

    @property
    def _name(self) -> str:
        return " with ".join(map(str, self.folders))

    def _shards(self) -> list[Path]:
        return [shard for folder in self.folders for shard in shards_in(folder)]

    def _weights(self, shard: Path) -> Floats:
        return np.asarray(read_columns(shard, self.game, ["weights"])["weights"].combine_chunks().values)

    def _pieces(self, count: int) -> list[Piece]:
        return [(shard, first, count) for shard in self._shards() for first in range(count)]

    def _games(self, pieces: Sequence[Piece]) -> list[GameRecord]:
        records = (one for shard, first, nth in pieces for one in read_shard(shard, self.game, slice(first, None, nth)))
        return [record for record in records if not self.is_held_out(record.start, record.moves)]

    def _over_and_over(
        self, pieces: list[Piece], size: int, rng: np.random.Generator, make: Callable[[list[Piece]], Pool]
    ) -> Iterator[Pool]:
        while True:
            positions = 0
            for chosen in np.array_split(rng.permutation(len(pieces)), max(1, len(pieces) // size)):
                if len(pool := make([pieces[index] for index in chosen])):
                    positions += len(pool)
                    yield pool
            if positions == 0:
                raise UserError(f"{self._name} has too few games to train on, or none with a result or a value.")

"""Shards too large for memory, as a stream of shuffled pools of examples."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from plyground.errors import UserError
from plyground.files import digest
from plyground.games.contract import Game
from plyground.records.examples import Examples, examples_from
from plyground.records.record import GameRecord
from plyground.records.shards import read_shard, shards_in

PIECES_PER_SHARD = 32
PIECES_PER_POOL = 16
PLIES_HASHED = 24
MOST_HELD_OUT = 1000  # games of each source


@dataclass(frozen=True)
class GameStream:
    game: Game
    encoding: str
    folder: Path
    validation_share: float

    def is_held_out(self, record: GameRecord) -> bool:
        """By a hash of the first moves. A game then keeps its side under any filter, and so does a copy cut short."""
        return int(digest(str(record.moves[:PLIES_HASHED])), 16) / 2**64 < self.validation_share

    def held_out(self) -> dict[str, list[GameRecord]]:
        """By source."""
        games: dict[str, list[GameRecord]] = {}
        for shard in shards_in(self.folder):
            for record in filter(self.is_held_out, read_shard(shard, self.game)):
                if len(games.setdefault(record.source, [])) < MOST_HELD_OUT:
                    games[record.source].append(record)
        if not games:
            raise UserError(f"{self.folder} has too few games to hold any out. Add games, or raise validation_share.")
        return games

    def pools(self, rng: np.random.Generator) -> Iterator[Examples]:
        """The training games, over and over. A pool mixes pieces of many shards, since a shard has one source."""
        pieces = [(shard, first) for shard in shards_in(self.folder) for first in range(PIECES_PER_SHARD)]
        while True:
            positions = 0
            for chosen in np.array_split(rng.permutation(len(pieces)), len(pieces) // PIECES_PER_POOL):
                records = [record for index in chosen for record in self._piece(*pieces[index])]
                if records and len(pool := self.examples(records)):
                    positions += len(pool)
                    yield pool
            if positions == 0:
                raise UserError(f"{self.folder} has too few games to train on.")

    def examples(self, records: list[GameRecord]) -> Examples:
        return examples_from(self.game, self.encoding, records, search_share=0.0)

    def _piece(self, shard: Path, first: int) -> list[GameRecord]:
        records = read_shard(shard, self.game, slice(first, None, PIECES_PER_SHARD))
        return [record for record in records if not self.is_held_out(record)]

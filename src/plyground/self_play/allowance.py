"""Self-play by compute rather than by games, so that settings can be compared at equal cost."""

from collections.abc import Sequence
from typing import NamedTuple

from plyground.records.record import GameRecord
from plyground.search.guided import Effort

FIRST_GAMES = 4  # the fewest that can be trained on


class Allowance(NamedTuple):
    compute: float
    """Network evaluations, plus the samples that training will draw for the new positions."""
    samples_per_position: float

    def next_games(self, records: Sequence[GameRecord], efforts: Sequence[Effort]) -> int:
        """How many more games to play before looking again: half of what seems to be left, so as not to overshoot.

        The first few may be short by chance, so their number at most triples.
        """
        if not records:
            return FIRST_GAMES
        positions = sum(sum(record.weights) for record in records)
        spent = sum(effort.evaluations for effort in efforts) + positions * self.samples_per_position
        affordable = round((self.compute - spent) * len(records) / spent)
        return max(0, min(affordable, affordable // 2 + 1, 2 * len(records)))

"""Sharing a clock's time out among the moves."""

from dataclasses import replace
from typing import NamedTuple

from plyground.players.alphabeta import AlphaBetaPlayer
from plyground.players.player import MctsPlayer, Player, RolloutPlayer

SAFE_SHARE = 0.8
SHORTEST_SECONDS = 0.005
LAG_SECONDS = 0.05


class Clock(NamedTuple):
    """`seconds` are for `moves` moves in overtime, or for the rest of the main time if that is 0."""

    seconds: float
    moves: int = 0
    overtime_per_move: float = 0.0

    def seconds_for_move(self, moves_to_come: int) -> float:
        share = self.seconds / self.moves if self.moves else self.seconds / moves_to_come + self.overtime_per_move
        return max(SHORTEST_SECONDS, SAFE_SHARE * share - LAG_SECONDS)


def hurried(player: Player, seconds: float) -> Player:
    """The same player, except that it stops after these seconds if its own limits have not stopped it by then."""
    if isinstance(player, MctsPlayer | RolloutPlayer):
        limits = {"sims": player.spec.budget().simulations}
    elif isinstance(player, AlphaBetaPlayer):
        limits = {"depth": player.spec.max_depth()}
    else:
        return player
    return replace(player, spec=player.spec.model_copy(update=limits)).timed(seconds)  # type: ignore[arg-type]

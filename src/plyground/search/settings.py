"""The settings of a network-guided search, shared by self-play and the `mcts` player."""

from pydantic import Field

from plyground.system.settings import Settings


class PuctSettings(Settings):
    c_puct: float = Field(1.5, gt=0, le=100)
    first_play_reduction: float | None = Field(0.1, ge=0, le=2)
    """An untried move is guessed to be worth this much less than its parent. None: it is worth 0, a draw."""
    proofs: bool = True
    top_k: int | None = Field(None, ge=1, le=100_000)
    """Search only this many of the highest priors at each node."""

"""Settings for the late generations of a long run, which improve the policy: more simulations, less value loss.

Few simulations and a large value loss weight give strong play with search soonest, but leave the policy alone weak.
"""

from pydantic import Field

from plyground.learning.settings import TrainSettings
from plyground.self_play.settings import SelfPlaySettings
from plyground.system.settings import Settings


class PolishSettings(Settings):
    from_generation: int | None = Field(25, ge=1)
    """The first generation that is polished. null is never."""
    simulations: int = Field(200, ge=1, le=100_000)
    """From then on, self-play has at least this many simulations."""
    value_loss_weight: float = Field(0.25, ge=0, le=100)
    """From then on, training gives the value loss this weight."""

    def covers(self, generation: int) -> bool:
        return self.from_generation is not None and generation >= self.from_generation


def selfplay_at(generation: int, usual: SelfPlaySettings, polish: PolishSettings) -> SelfPlaySettings:
    deeper = {"simulations": max(usual.simulations, polish.simulations)}
    return usual.model_copy(update=deeper) if polish.covers(generation) else usual


def training_at(generation: int, usual: TrainSettings, polish: PolishSettings) -> TrainSettings:
    lighter = {"value_loss_weight": polish.value_loss_weight}
    return usual.model_copy(update=lighter) if polish.covers(generation) else usual

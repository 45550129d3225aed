"""The `selfplay` section of the parameters, which `params.yaml` explains."""

from typing import Literal

from pydantic import Field

from plyground.models.evaluators import Precision
from plyground.search.settings import PuctSettings


class SelfPlaySettings(PuctSettings):
    games: int = Field(1300, ge=4, le=1_000_000)
    simulations: int = Field(32, ge=1, le=100_000)
    search: Literal["puct", "gumbel"] = "puct"
    quick_share: float = Field(0.0, ge=0, le=0.95)
    quick_simulations: int = Field(8, ge=1, le=100_000)
    reuse_tree: bool = True
    precision: Precision = "auto"
    c_puct: float = Field(0.796, gt=0, le=100)
    noise_weight: float = Field(0.25, ge=0, le=1)
    noise_alpha: float = Field(1.0, ge=0.001, le=1000)
    temperature: float = Field(0.527, ge=0, le=100)
    temperature_plies: int = Field(6, ge=0)
    late_temperature: float = Field(0.3, ge=0, le=100)
    temperature_decay: float = Field(0.97, gt=0, le=1)
    random_opening_share: float = Field(0.8, ge=0, le=1)
    random_opening_plies: int = Field(12, ge=1, le=1000)

    def temperature_at(self, searched_plies: int, generation: int) -> float:
        """Warm for the first moves of a game and cool after them; both cool further with each generation."""
        base = self.temperature if searched_plies < self.temperature_plies else self.late_temperature
        return base * self.temperature_decay ** (generation - 1)

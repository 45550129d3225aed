"""The settings of each way of learning, which the pipelines' `params.yaml` explain."""

from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from plyground.system.settings import Settings


class OptimiserSettings(Settings):
    """What every way of learning shares."""

    optimiser: Literal["adamw", "muon"] = "adamw"
    batch_size: int = Field(256, ge=2, le=65_536)
    learning_rate: float = Field(4e-3, gt=0, le=1)
    weight_decay: float = Field(0.05, ge=0, le=1)
    value_loss_weight: float = Field(1.0, ge=0, le=100)
    ownership_loss_weight: float = Field(1.0, ge=0, le=100)
    gradient_clip: float = Field(1.0, gt=0)
    precision: Literal["32-true", "bf16-mixed", "16-mixed"] = "32-true"

    @field_validator("precision", mode="before")
    @classmethod
    def _short_names(cls, precision: Any) -> Any:
        return {"32": "32-true", "bf16": "bf16-mixed", "16": "16-mixed"}.get(str(precision), precision)


class TrainSettings(OptimiserSettings):
    optimiser: Literal["adamw", "muon"] = "muon"
    learning_rate: float = Field(0.02, gt=0, le=1)
    value_loss_weight: float = Field(2.0, ge=0, le=100)
    window: int = Field(2, ge=1, le=1000)
    window_growth: float = Field(0.25, ge=0, le=1)
    max_window: int = Field(10, ge=1, le=1000)
    samples_per_position: float = Field(4.0, gt=0, le=1000)
    merge_repeats: bool = True
    augment: bool = True
    search_value_share: float = Field(0.12, ge=0, le=1)
    validation_share: float = Field(0.04, ge=0.001, le=0.5)
    final_learning_rate: float = Field(3e-3, gt=0, le=1)
    schedule_generations: int = Field(12, ge=1, le=1000)
    devices: int = Field(1, ge=1, le=64)

    @model_validator(mode="after")
    def _devices_share_a_batch(self) -> Self:
        if self.batch_size % self.devices:
            raise ValueError("batch_size must be a multiple of devices")
        return self

    def window_at(self, generation: int) -> int:
        """How many of the latest generations' games this generation is trained on."""
        return min(generation, self.max_window, self.window + int(self.window_growth * generation))


class CloneSettings(OptimiserSettings):
    samples: int = Field(150_000, ge=1, le=10**12)
    batch_size: int = Field(128, ge=2, le=65_536)
    value_loss_weight: float = Field(0.5, ge=0, le=100)


class SupervisedSettings(CloneSettings):
    epochs: float = Field(4, gt=0, le=100_000)
    target: Literal["engine", "played"] = "engine"
    engine_value_share: float = Field(0.8, ge=0, le=1)
    validation_share: float = Field(0.04, ge=0.001, le=0.5)


class PpoSettings(OptimiserSettings):
    moves: int = Field(20_000, ge=1, le=10**12)
    games: int = Field(48, ge=2, le=10_000)
    epochs: int = Field(4, ge=1, le=100)
    clip: float = Field(0.2, gt=0, le=1)
    discount: float = Field(1.0, gt=0, le=1)
    gae_lambda: float = Field(0.9, ge=0, le=1)
    entropy_weight: float = Field(0.01, ge=0, le=10)
    past_opponent_share: float = Field(0.25, ge=0, le=1)
    freeze_every: int = Field(5, ge=1)
    past_opponents: int = Field(8, ge=1, le=1000)
    cloning_share: float = Field(0.0, ge=0, le=10)
    cloning_weight: float = Field(0.3, ge=0, le=100)
    learning_rate: float = Field(2.5e-4, gt=0, le=1)
    weight_decay: float = Field(0.0, ge=0, le=1)

"""The settings of each way of learning. Nothing here imports torch."""

from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from plyground.system.own_code import Code
from plyground.system.settings import Settings, is_empty


class OptimiserSettings(Settings):
    """What every way of learning shares."""

    optimiser: Literal["adamw", "muon"] = "adamw"
    """muon or adamw; adamw needs about a fifth of muon's learning rates"""
    batch_size: int = Field(256, ge=2, le=65_536)
    """Positions in each training step"""
    learning_rate: float = Field(4e-3, gt=0, le=1)
    """The peak learning rate, from which it falls along a cosine"""
    weight_decay: float = Field(0.05, ge=0, le=1)
    """Decoupled weight decay, as in AdamW; biases and scales have none"""
    value_loss_weight: float = Field(1.0, ge=0, le=100)
    """The weight of the value loss; the policy loss has weight 1"""
    ownership_loss_weight: float = Field(1.0, ge=0, le=100)
    """The weight of learning each cell's final owner; for cell heads, if the game has one"""
    gradient_clip: float = Field(1.0, gt=0)
    """The largest norm of the gradient"""
    precision: Literal["32-true", "bf16-mixed", "16-mixed"] = "32-true"
    """32-true, bf16-mixed or 16-mixed; models are saved and played in 32 bits"""
    callbacks: tuple[Code, ...] = Field((), exclude_if=is_empty)
    """Your own Lightning callbacks, each as FILE.py:NAME"""

    @field_validator("callbacks", mode="before")
    @classmethod
    def _one_is_a_list(cls, callbacks: Any) -> Any:
        return callbacks if isinstance(callbacks, list | tuple) else [] if callbacks is None else [callbacks]

    @field_validator("precision", mode="before")
    @classmethod
    def _short_names(cls, precision: Any) -> Any:
        return {"32": "32-true", "bf16": "bf16-mixed", "16": "16-mixed"}.get(str(precision), precision)


class TargetSettings(OptimiserSettings):
    """What the ways of learning from a target policy and value share. PPO has no such targets."""

    loss: Code | None = Field(None, exclude_if=is_empty)
    """FILE.py:NAME of your own loss, a function of (logits, values, batch)"""
    module: Code | None = Field(None, exclude_if=is_empty)
    """FILE.py:NAME of your own LightningModule, which then decides the loss and the optimiser"""


class TrainSettings(TargetSettings):
    optimiser: Literal["adamw", "muon"] = "muon"
    learning_rate: float = Field(0.02, gt=0, le=1)
    """The peak learning rate of generation 1; within a generation it falls along a cosine"""
    value_loss_weight: float = Field(2.0, ge=0, le=100)
    window: int = Field(2, ge=1, le=1000)
    """Train on the games of this many of the latest generations, before any growth"""
    window_growth: float = Field(0.25, ge=0, le=1)
    """The window grows by this many generations for each generation so far"""
    max_window: int = Field(10, ge=1, le=1000)
    """The most generations that the window grows to"""
    samples_per_position: float = Field(4.0, gt=0, le=1000)
    """Samples trained for each new position"""
    merge_repeats: bool = True
    """Average the targets of a position that occurs more than once"""
    augment: bool = True
    """Show each sample under a random symmetry of the board"""
    search_value_share: float = Field(0.12, ge=0, le=1)
    """0: the value target is the outcome; more blends in each later search's value"""
    validation_share: float = Field(0.04, ge=0.001, le=0.5)
    """The share of whole games that are held out and never trained on"""
    final_learning_rate: float = Field(3e-3, gt=0, le=1)
    """Over the generations, the peak learning rate falls along a cosine to this"""
    schedule_generations: int = Field(12, ge=1, le=1000)
    """The generation by which the peak reaches final_learning_rate, and stays there"""
    devices: int = Field(1, ge=1, le=64)
    """More than 1 shares each batch among so many GPUs or CPU processes, by DDP"""

    @model_validator(mode="after")
    def _devices_share_a_batch(self) -> Self:
        if self.batch_size % self.devices:
            raise ValueError("batch_size must be a multiple of devices")
        return self

    def window_at(self, generation: int) -> int:
        """How many of the latest generations' games this generation is trained on."""
        return min(generation, self.max_window, self.window + int(self.window_growth * generation))


class CloneSettings(TargetSettings):
    samples: int = Field(150_000, ge=1, le=10**12)
    """Training stops after this many samples"""
    batch_size: int = Field(128, ge=2, le=65_536)
    value_loss_weight: float = Field(0.5, ge=0, le=100)


class SupervisedSettings(CloneSettings):
    epochs: float = Field(4, gt=0, le=100_000)
    """Training also stops after this many samples for each position"""
    target: Literal["engine", "played"] = "engine"
    """The moves to learn: engine, or played (even where the engine disagrees)"""
    engine_value_share: float = Field(0.8, ge=0, le=1)
    """The engine's share of a value target; the rest comes from how the game went on"""
    validation_share: float = Field(0.04, ge=0.001, le=0.5)
    """The share of whole games that are held out and never trained on"""


class PpoSettings(OptimiserSettings):
    moves: int = Field(20_000, ge=1, le=10**12)
    """Training stops after this many new moves of the learner's"""
    games: int = Field(48, ge=2, le=10_000)
    """Games played for each update"""
    epochs: int = Field(4, ge=1, le=100)
    """Passes over an update's moves"""
    clip: float = Field(0.2, gt=0, le=1)
    """How far a move's probability may gainfully change in one update, as a share of it"""
    discount: float = Field(1.0, gt=0, le=1)
    """Gamma; below 1, the value is no longer a chance of winning"""
    gae_lambda: float = Field(0.9, ge=0, le=1)
    """GAE's lambda: 1 judges a move by the result, 0 by the next position's value"""
    entropy_weight: float = Field(0.01, ge=0, le=10)
    """The weight of the bonus for a policy that keeps exploring"""
    past_opponent_share: float = Field(0.25, ge=0, le=1)
    """The share of games against a frozen copy; in the others the learner plays both sides"""
    freeze_every: int = Field(5, ge=1)
    """Updates between new frozen opponents"""
    past_opponents: int = Field(8, ge=1, le=1000)
    """How many of the latest frozen opponents are kept"""
    cloning_share: float = Field(0.0, ge=0, le=10)
    """Batches of cloning for each batch of PPO"""
    cloning_weight: float = Field(0.3, ge=0, le=100)
    """The weight of the loss of the cloning batches"""
    learning_rate: float = Field(2.5e-4, gt=0, le=1)
    weight_decay: float = Field(0.0, ge=0, le=1)

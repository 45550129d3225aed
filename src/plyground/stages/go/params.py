"""Everything in the Go pipeline's `params.yaml`, checked. That file explains each key."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from plyground.importers.filters import Filters
from plyground.play.selfplay_settings import SelfPlaySettings
from plyground.play.specs import MAX_SECONDS
from plyground.settings import Settings
from plyground.stages.params import ChooseSettings, PipelineParams, Simulations
from plyground.stages.sweep_settings import Games
from plyground.training.settings import CloneSettings, PpoSettings, TrainSettings

Level = Annotated[int, Field(ge=1, le=10)]


class DataSettings(Filters):
    files: list[str]
    games: int = Field(ge=20, le=1_000_000)
    level: Level
    validation_share: float = Field(ge=0.001, le=0.5)

    @field_validator("files", mode="before")
    @classmethod
    def _one_or_many(cls, files: Any) -> Any:
        return [files] if isinstance(files, str) else files or []


class GnuGoSettings(Settings):
    command: str = Field(min_length=1)
    timeout: float = Field(gt=0, le=MAX_SECONDS)


class DistilSettings(Settings):
    rounds: int = Field(ge=1, le=999)


class Exam(Settings):
    protocol: Literal["reference", "strict"]
    simulations: Simulations
    levels: list[Level] = Field(min_length=1, max_length=10)
    games: Games

    @field_validator("levels")
    @classmethod
    def _once_each(cls, levels: list[int]) -> list[int]:
        return sorted(set(levels))


class LadderSettings(Settings):
    methods: Exam
    checkpoints: Exam
    alone: Exam
    search: Exam
    levels: Exam
    top: Exam


class GoChooseSettings(ChooseSettings):
    round_robin_games: Games


class GoParams(PipelineParams):
    pipeline: Literal["go"]
    game: Literal["go9"] = "go9"
    gnugo: GnuGoSettings
    data: DataSettings
    clone: CloneSettings
    ppo: PpoSettings
    interleaved: PpoSettings
    scratch: PpoSettings
    distil: DistilSettings
    selfplay: SelfPlaySettings
    train: TrainSettings
    choose: GoChooseSettings
    ladder: LadderSettings

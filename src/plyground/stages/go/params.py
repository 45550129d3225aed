"""Everything in the Go pipeline's `params.yaml`, checked. That file explains each key."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from plyground.formats.filters import Filters
from plyground.learning.settings import CloneSettings, PpoSettings, TrainSettings
from plyground.self_play.settings import SelfPlaySettings
from plyground.stages.params import ChooseSettings, EngineSettings, SearchParams, Simulations, UsersFiles
from plyground.stages.sweep_settings import Games
from plyground.system.settings import Settings

Level = Annotated[int, Field(ge=1, le=10)]


class DataSettings(Filters):
    files: UsersFiles
    games: int = Field(ge=20, le=1_000_000)
    level: Level
    validation_share: float = Field(ge=0.001, le=0.5)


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


class GoParams(SearchParams):
    pipeline: Literal["go"]
    game: Literal["go9"] = "go9"
    gnugo: EngineSettings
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

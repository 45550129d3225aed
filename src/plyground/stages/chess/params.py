"""Everything in the chess pipeline's `params.yaml`, checked. That file explains each key."""

from typing import Literal

from pydantic import Field, field_validator

from plyground.arena.gauntlet import EloSettings
from plyground.formats.books import BookSettings
from plyground.formats.filters import ChessFilters
from plyground.games.game import Game
from plyground.learning.settings import SupervisedSettings
from plyground.models.folder import Model
from plyground.players.kinds import player_with
from plyground.players.player import Player
from plyground.players.specs import MAX_DEPTH, ModelSpec, PlayerText, UciSpec, parse_spec
from plyground.self_play.labelling import EngineGames
from plyground.stages.params import EngineSettings, PipelineParams, TitleSettings, UsersFiles
from plyground.system.settings import Settings


class DataSettings(ChessFilters):
    files: UsersFiles


class GenerateSettings(EngineGames):
    depth: int = Field(ge=1, le=MAX_DEPTH)


class LabelSettings(Settings):
    games: int = Field(ge=0)
    depth: int = Field(ge=1, le=MAX_DEPTH)


class ChessEloSettings(EloSettings):
    player: PlayerText
    via: list[PlayerText]

    @field_validator("player")
    @classmethod
    def _plays_the_model(cls, text: str) -> str:
        spec = parse_spec(text)
        if not isinstance(spec, ModelSpec) or {"model", "book"} & spec.model_fields_set:
            raise ValueError("it should be alphabeta, mcts or policy, with no model and no book")
        return text


class ChessParams(PipelineParams):
    pipeline: Literal["chess"]
    game: Literal["chess"] = "chess"
    stockfish: EngineSettings
    data: DataSettings
    generate: GenerateSettings
    label: LabelSettings
    parent: str | None
    train: SupervisedSettings
    book: BookSettings
    elo: ChessEloSettings
    choose: TitleSettings

    def engine(self, depth: int | None = None) -> UciSpec:
        return UciSpec(depth=depth, **self.stockfish.model_dump())

    def player_of(self, game: Game, model: Model) -> Player:
        return player_with(game, self.elo.player, model, self.device).timed(self.elo.seconds)

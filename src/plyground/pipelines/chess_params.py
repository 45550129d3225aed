"""The parameters of the chess pipeline."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from plyground.arena.gauntlet import EloSettings
from plyground.formats.books import BookSettings
from plyground.formats.filters import ChessFilters
from plyground.games.game import Game
from plyground.games.registry import load_game
from plyground.learning.settings import SupervisedSettings
from plyground.models.devices import resolve_device
from plyground.models.folder import Model, load_model
from plyground.networks.kinds import NetworkSettings
from plyground.pipelines.params import (
    EngineSettings,
    PipelineParams,
    TitleSettings,
    UsersFiles,
    absolute,
    check_files,
    check_training,
)
from plyground.pipelines.store import locate_model
from plyground.players.kinds import PlayerText, make_player, parse_spec, player_with, with_keys
from plyground.players.player import MAX_DEPTH, Player
from plyground.players.policy import PolicySpec
from plyground.players.specs import ModelSpec
from plyground.players.uci import UciSpec
from plyground.self_play.labelling import EngineGames
from plyground.system.errors import UserError
from plyground.system.settings import Settings

BOOK_FILE = "book.json"


class DataSettings(ChessFilters):
    files: UsersFiles = Field([])
    """PGN, tables of labels, folders or archives."""


class GenerateSettings(EngineGames):
    depth: int = Field(5, ge=1, le=MAX_DEPTH)
    """The depth of the engine's search for each move."""


class LabelSettings(Settings):
    games: int = Field(18_000, ge=0)
    """At most, spread evenly. Only these are trained on; with 0, all are, unlabelled."""
    depth: int = Field(5, ge=1, le=MAX_DEPTH)
    """The depth of the engine's search for each position."""


class ChessEloSettings(EloSettings):
    player: PlayerText = "alphabeta"
    """How the model plays."""
    via: list[PlayerText] = Field([])
    """For a model below the engine's range: a chain of players that leads up to it."""

    @field_validator("player")
    @classmethod
    def _plays_the_model(cls, text: str) -> str:
        spec = parse_spec(text)
        if not isinstance(spec, ModelSpec) or {"model", "book", "evaluator"} & spec.model_fields_set:
            raise ValueError("it should be alphabeta, mcts or policy, with no model, book or evaluator")
        return text


class ChessParams(PipelineParams):
    pipeline: Literal["chess"] = "chess"
    game: Literal["chess"] = "chess"
    stockfish: EngineSettings = EngineSettings(command="stockfish", timeout=60)
    """Any UCI engine. On a cluster, each node needs it."""
    data: DataSettings = DataSettings()
    """Your own games to learn from."""
    generate: GenerateSettings = GenerateSettings(games=8000)
    """The engine plays itself. Its games, of about 67 labels each, are mixed with yours."""
    label: LabelSettings = LabelSettings()
    """The engine names the best move and the value in your games' positions."""
    parent: str | None = None
    """A model to fine-tune, whose network then takes the place of the next section."""
    network: NetworkSettings = NetworkSettings(kind="nnue", blocks=3, channels=64, heads="routes", encoding="views")
    """The encoding is views for an nnue; else pieces, context or history."""
    train: SupervisedSettings = SupervisedSettings(
        samples=100_000_000,
        epochs=20,
        validation_share=0.02,
        batch_size=2048,
        learning_rate=0.003,
        weight_decay=0.3,
        value_loss_weight=10,
    )
    """Supervised training on all those games."""
    book: BookSettings = BookSettings(min_games=2)
    """The opening book."""
    elo: ChessEloSettings = ChessEloSettings(games=40, seconds=0.05)
    """The rating on the engine's UCI_Elo scale, with no book. 0 games measure nothing."""
    choose: TitleSettings = TitleSettings(champion_games=40)

    def engine(self, depth: int | None = None) -> UciSpec:
        return UciSpec(depth=depth, **self.stockfish.model_dump())

    def parent_model(self) -> Model | None:
        game = load_game(self.game)
        return load_model(locate_model(game, self.parent, self), game).with_code(self.network) if self.parent else None

    def kinds_named(self) -> list[Any]:
        parent = self.parent_model()
        return [*super().kinds_named(), parent.info.network.kind if parent else None]

    def check(self) -> None:
        game = load_game(self.game)
        parent = self.parent_model()
        network = parent.info.network if parent else self.network
        check_training(game, self.network, self.train, parent=parent)
        resolve_device(self.device)
        check_files(self.data.files)
        if not self.data.files and self.generate.games == 0:
            raise UserError(
                "There is nothing to learn from. Name your games in 'data.files', or raise 'generate.games'."
            )
        if isinstance(parse_spec(self.elo.player), PolicySpec) and not network.has_policy:
            raise UserError("'elo.player' is policy, but the network has none. Use alphabeta.")
        for text in self.elo.via:
            make_player(game, text).check()

    def player_of(self, game: Game, model: Model) -> Player:
        return player_with(game, self.elo.player, model, self.device).timed(self.elo.seconds)

    def player_text(self, model: Path) -> str:
        return with_keys(self.elo.player, {"model": model.as_posix(), "book": model.with_name(BOOK_FILE).as_posix()})

    def with_absolute_paths(self) -> dict[str, Any]:
        paths: dict[str, Any] = {"data.files": list(map(absolute, self.data.files))}
        if self.parent and Path(self.parent).expanduser().exists():
            paths["parent"] = absolute(self.parent)
        return paths

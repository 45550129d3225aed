"""Everything in `params.yaml`, checked. That file explains each key."""

from abc import abstractmethod
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from plyground.games.game import Game
from plyground.learning.settings import TrainSettings
from plyground.models.devices import Device, resolve_device
from plyground.models.folder import Model
from plyground.networks.settings import NetworkSettings
from plyground.players.kinds import network_player
from plyground.players.player import Player
from plyground.players.specs import MAX_SECONDS, PlayerText, PlaySettings, parse_spec
from plyground.search.tree import MAX_SIMULATIONS
from plyground.self_play.settings import SelfPlaySettings
from plyground.stages.polish import PolishSettings
from plyground.stages.sweep_settings import Games, SweepSettings
from plyground.system.settings import Settings
from plyground.system.workers import ClusterAddress, Workers
from plyground.tracking.settings import TrackingSettings

MAX_GENERATIONS = 999
MACHINE_KEYS = ("workers", "cluster", "device", "cache_megabytes", "tracking")
"""These say where a run happens rather than what it is. Presets leave them alone, and so does MLflow's run."""

Simulations = Annotated[int, Field(ge=1, le=MAX_SIMULATIONS)]
UsersFiles = Annotated[list[str], BeforeValidator(lambda files: [files] if isinstance(files, str) else files or [])]


def generation_name(number: int) -> str:
    return f"g{number:02}"


def generation_chain(count: int) -> dict[str, str]:
    return {generation_name(number): generation_name(number - 1) for number in range(1, count + 1)}


class EvaluateSettings(PlaySettings):
    opponents: list[PlayerText] = Field(["rollout:sims=100", "rollout:sims=1000", "rollout:sims=10000"], min_length=1)
    games: Games = 100
    baseline_games: Games = 400
    extra_rungs: int = Field(2, ge=0, le=10)
    openings: str | None = Field(None, min_length=1)

    @field_validator("opponents")
    @classmethod
    def _are_distinct_players(cls, opponents: list[str]) -> list[str]:
        if len(set(map(parse_spec, opponents))) < len(opponents):
            raise ValueError("an opponent is listed twice")
        return opponents


class SolveSettings(Settings):
    positions: int = Field(1000, ge=1, le=100_000)
    plies_from_end: int = Field(14, ge=2, le=100)


class TitleSettings(Settings):
    champion_games: Games = 400


class ChooseSettings(TitleSettings):
    games: Games = 200


class EngineSettings(Settings):
    command: str = Field(min_length=1)
    timeout: float = Field(gt=0, le=MAX_SECONDS)


class CrossoverSettings(Settings):
    rollouts: list[Simulations] = Field([100, 1000, 10000], min_length=1)
    games: Games = 200
    max_simulations: Simulations = 512
    seconds: list[Annotated[float, Field(gt=0, le=MAX_SECONDS)]] = Field([])


class PipelineParams(Settings):
    """What every pipeline has."""

    game: str
    seed: int = Field(1, ge=0)
    network: NetworkSettings
    choose: TitleSettings
    workers: int = Field(0, ge=0, le=1024)
    cluster: ClusterAddress | None = None
    device: Device = "auto"
    cache_megabytes: int = Field(64, ge=0, le=16_384)
    tracking: TrackingSettings = TrackingSettings()

    @abstractmethod
    def player_of(self, game: Game, model: Model) -> Player:
        """How a model plays for the title."""

    def pool(self, gpu: bool = False) -> Workers:
        return Workers(self.workers, self.cluster, gpu)

    def match_pool(self) -> Workers:
        """The workers for games in which a network plays, and so needs the device."""
        return self.pool(gpu=resolve_device(self.device) != "cpu")

    def of_the_run(self) -> dict[str, Any]:
        """The values that decide a run's results."""
        return {key: value for key, value in self.flat().items() if key.split(".")[0] not in ("sweep", *MACHINE_KEYS)}

    def flat(self) -> dict[str, Any]:
        """Every value under its dotted key."""
        values: dict[str, Any] = {}
        for key, value in self.model_dump().items():
            is_section = isinstance(getattr(self, key), Settings)
            values |= {f"{key}.{name}": inner for name, inner in value.items()} if is_section else {key: value}
        return values


class SearchParams(PipelineParams):
    """Of a pipeline whose models are measured under MCTS."""

    evaluate: PlaySettings

    def player_of(self, game: Game, model: Model) -> Player:
        return network_player(game, model, self.evaluate, self.device)


class Params(SearchParams):
    game: str = "connect4"
    generations: dict[str, str] = generation_chain(7)
    network: NetworkSettings = NetworkSettings()
    selfplay: SelfPlaySettings = SelfPlaySettings()
    train: TrainSettings = TrainSettings()
    polish: PolishSettings = PolishSettings()
    evaluate: EvaluateSettings = EvaluateSettings()
    solve: SolveSettings = SolveSettings()
    choose: ChooseSettings = ChooseSettings()
    crossover: CrossoverSettings = CrossoverSettings()
    sweep: SweepSettings = SweepSettings()

    @field_validator("generations", mode="before")
    @classmethod
    def _is_a_chain(cls, chain: Any) -> Any:
        is_map = isinstance(chain, dict) and 1 <= len(chain) <= MAX_GENERATIONS
        if not is_map or list(chain.items()) != list(generation_chain(len(chain)).items()):
            raise ValueError(f"it must be a map 'g01: g00', 'g02: g01' and so on, of 1 to {MAX_GENERATIONS} lines")
        return chain

    @property
    def last_generation(self) -> int:
        return len(self.generations)

    def of_the_run(self) -> dict[str, Any]:
        return super().of_the_run() | {"generations": self.last_generation}

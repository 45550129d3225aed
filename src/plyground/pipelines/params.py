"""The parameters that all pipelines have, and those of the main one. Each field's docstring is its comment in YAML."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from plyground.formats.openings import read_openings
from plyground.games.check import check_game
from plyground.games.game import Game
from plyground.games.position import Position
from plyground.games.registry import BUILT_IN, load_game
from plyground.learning.alphazero import generation_name
from plyground.learning.polish import PolishSettings
from plyground.learning.settings import OptimiserSettings, TrainSettings
from plyground.models.devices import Device, resolve_device
from plyground.models.folder import Model
from plyground.networks.kinds import NetworkSettings, check_network
from plyground.pipelines.sweep_settings import Games, SweepSettings
from plyground.players.kinds import PlayerText, make_player, parse_spec
from plyground.players.mcts import PlaySettings, network_player
from plyground.players.player import MAX_SECONDS, Player
from plyground.search.tree import MAX_SIMULATIONS
from plyground.self_play.settings import SelfPlaySettings
from plyground.system.errors import UserError
from plyground.system.own_code import code_named_in
from plyground.system.settings import Settings
from plyground.system.workers import ClusterAddress, Workers
from plyground.tracking.settings import TrackingSettings

MAX_GENERATIONS = 999
MACHINE_KEYS = ("workers", "cluster", "device", "cache_megabytes", "tracking")
"""These say where a run happens rather than what it is. Presets leave them alone, and so does MLflow's run."""

Simulations = Annotated[int, Field(ge=1, le=MAX_SIMULATIONS)]
UsersFiles = Annotated[list[str], BeforeValidator(lambda files: [files] if isinstance(files, str) else files or [])]


def generation_chain(count: int) -> dict[str, str]:
    """Each generation's name, with its parent's."""
    return {generation_name(number): generation_name(number - 1) for number in range(1, count + 1)}


def check_files(names: Sequence[str]) -> None:
    for name in names:
        if not Path(name).expanduser().exists():
            raise UserError(f"'data.files' names {name}, but there is no such file or folder.")


def check_training(
    game: Game, network: NetworkSettings, *sections: OptimiserSettings, parent: Model | None = None
) -> None:
    """Check that the network, or else the parent's, fits the game, and try any code of the user's that trains it."""
    check_network(game, parent.info.network if parent else network)
    is_own = (parent.info.network if parent else network).is_own
    if is_own or code_named_in(sections):
        from plyground.learning.export import random_model  # these import torch, which takes seconds
        from plyground.learning.own_module import check_own_code

        model = parent.with_code(network) if parent else random_model(game, network, seed=0)
        for settings in sections:
            check_own_code(game, model, settings)


def absolute(name: str) -> str:
    return Path(name).expanduser().resolve().as_posix()


class EvaluateSettings(PlaySettings):
    opponents: list[PlayerText] = Field(["rollout:sims=100", "rollout:sims=1000", "rollout:sims=10000"], min_length=1)
    """Weakest first. The first one is rated 0 Elo."""
    games: Games = 100
    """Games against each opponent."""
    baseline_games: Games = 400
    """Games between neighbouring opponents, played once to fix the Elo scale."""
    extra_rungs: int = Field(2, ge=0, le=10)
    """The most opponents to add for a model that scores over 90% against the last."""
    openings: str | None = Field(None, min_length=1)
    """A file of move lists, EPD or PGN. With null, each opening is four random plies."""

    @field_validator("opponents")
    @classmethod
    def _are_distinct_players(cls, opponents: list[str]) -> list[str]:
        if len(set(map(parse_spec, opponents))) < len(opponents):
            raise ValueError("an opponent is listed twice")
        return opponents

    def users_openings(self, game: Game) -> list[Position]:
        """The openings in the user's file. With none, a match draws random ones."""
        return read_openings(Path(self.openings).expanduser(), game) if self.openings else []


class SolveSettings(Settings):
    positions: int = Field(1000, ge=1, le=100_000)
    """Endgames in which the choice of move changes the result."""
    plies_from_end: int = Field(14, ge=2, le=100)
    """At most. Each further ply takes about twice as long to solve."""


class TitleSettings(Settings):
    champion_games: Games = 400
    """The best model takes MLflow's `champion` alias only by clearly winning these."""


class ChooseSettings(TitleSettings):
    games: Games = 200
    """Games of the play-off. A challenger has to win it clearly."""


class EngineSettings(Settings):
    command: str = Field(min_length=1)
    """The program. It is looked for on the PATH and in /usr/games."""
    timeout: float = Field(gt=0, le=MAX_SECONDS)
    """Seconds for a move, after which the engine is started again."""


class CrossoverSettings(Settings):
    rollouts: list[Simulations] = Field([100, 1000, 10000], min_length=1)
    """The simulations of each plain MCTS opponent."""
    games: Games = 200
    """Games at each of 1, 2, 4, ... simulations of the network's search."""
    max_simulations: Simulations = 512
    """The doubling stops here, if the network is not clearly ahead before."""
    seconds: list[Annotated[float, Field(gt=0, le=MAX_SECONDS)]] = Field([])
    """Also play a match at each of these equal thinking times a move."""


class PipelineParams(Settings):
    """What every pipeline has."""

    game: str
    seed: int = Field(1, ge=0)
    """The same seed gives the same run, on one kind of CPU with the same workers."""
    network: NetworkSettings
    """The shape of a new network."""
    choose: TitleSettings
    """Choosing the best model."""
    workers: int = Field(0, ge=0, le=1024)
    """Processes for games and trials, and threads for training. 0 is one a core."""
    cluster: ClusterAddress | None = None
    """A running Ray cluster's HOST:PORT, whose cores are used instead."""
    device: Device = "auto"
    """auto (CUDA if there is one), cpu, cuda or mps."""
    cache_megabytes: int = Field(64, ge=0, le=16_384)
    """The size of each self-play worker's evaluation cache. 0 turns it off."""
    tracking: TrackingSettings = TrackingSettings()
    """Where MLflow records the run."""

    @abstractmethod
    def check(self) -> None:
        """Raise a UserError for whatever is wrong that the types and ranges cannot tell."""

    @abstractmethod
    def player_of(self, game: Game, model: Model) -> Player:
        """A model as it plays for the `champion` alias."""

    @abstractmethod
    def with_absolute_paths(self) -> dict[str, Any]:
        """The dotted keys that name files, with values that hold in any folder."""

    def player_text(self, model: Path) -> str:
        """The text of a player that uses the finished model in this folder."""
        return f"mcts:model={model.as_posix()}"

    def pool(self, gpu: bool = False) -> Workers:
        return Workers(self.workers, self.cluster, gpu)

    def match_pool(self) -> Workers:
        """The workers for games in which a network plays, and so needs the device."""
        return self.pool(gpu=resolve_device(self.device) != "cpu")

    @classmethod
    def result_sections(cls) -> list[str]:
        """The top-level keys that decide a run's results, apart from which game it is and how long."""
        others = ("pipeline", "game", "generations", "sweep", *MACHINE_KEYS)
        return [key for key in cls.model_fields if key not in others]

    def of_the_run(self) -> dict[str, Any]:
        """The values that decide a run's results, by dotted key."""
        return {key: value for key, value in self.flat().items() if key.split(".")[0] not in ("sweep", *MACHINE_KEYS)}

    def kinds_named(self) -> list[Any]:
        """The values that may name a kind of network or player, for telling which kinds' code a run uses."""
        return [
            value
            for key, value in self.of_the_run().items()
            if key.endswith((".kind", ".opponents", ".player", ".via"))
        ]

    def flat(self) -> dict[str, Any]:
        """Every value under its dotted key."""
        values: dict[str, Any] = {}
        for key, value in self.model_dump().items():
            if isinstance(getattr(self, key), Settings):
                values |= {f"{key}.{name}": inner for name, inner in value.items()}
            else:
                values[key] = value
        options = values.pop("network.options", {})
        return values | {f"network.options.{name}": option for name, option in options.items()}


class SearchParams(PipelineParams):
    """The parameters of a pipeline whose models are measured under MCTS."""

    evaluate: PlaySettings
    """How a model plays whenever it is measured."""

    def player_of(self, game: Game, model: Model) -> Player:
        return network_player(game, model, self.evaluate, self.device)


class Params(SearchParams):
    """The parameters of the main pipeline."""

    game: str = "connect4"
    """connect4, othello6, othello8, gomoku9, hex7, go9, chess, or NAME for your own games/NAME.py."""
    generations: dict[str, str] = generation_chain(7)
    """Each generation and its parent; g00 is the random network. Add a line to go on."""
    network: NetworkSettings = NetworkSettings()
    selfplay: SelfPlaySettings = SelfPlaySettings()
    """How each generation's games are played."""
    train: TrainSettings = TrainSettings()
    """How each generation learns from the latest games."""
    polish: PolishSettings = PolishSettings()
    """The late generations of a long run work on the network's own choice of move."""
    evaluate: EvaluateSettings = EvaluateSettings()
    solve: SolveSettings = SolveSettings()
    """Solved positions for the error rate. Connect Four brings its own 1,500."""
    choose: ChooseSettings = ChooseSettings()
    """The last generation is `best`, unless an earlier one beats it in a play-off."""
    crossover: CrossoverSettings = CrossoverSettings()
    """How many simulations the best model needs to match plain MCTS."""
    sweep: SweepSettings = SweepSettings()
    """For `plyground sweep`. No stage of this pipeline reads it."""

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

    def check(self) -> None:
        game = load_game(self.game)
        resolve_device(self.device, self.train.devices)
        if game.name not in BUILT_IN:
            check_game(game)
        check_training(game, self.network, self.train)
        for opponent in self.evaluate.opponents:
            make_player(game, opponent).check()
        self.evaluate.users_openings(game)

    def with_absolute_paths(self) -> dict[str, Any]:
        """A user's game is copied into the project, where it goes by its bare name."""
        openings = self.evaluate.openings
        return {"game": load_game(self.game).name, "evaluate.openings": absolute(openings) if openings else None}

    def of_the_run(self) -> dict[str, Any]:
        return super().of_the_run() | {"generations": self.last_generation}

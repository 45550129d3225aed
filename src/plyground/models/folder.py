"""A model folder: `model.json`, the weights as plain tensors, and the same network as one ONNX file."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from pydantic import model_validator

from plyground.games.game import Game
from plyground.networks.kinds import NetworkSettings
from plyground.system.errors import UserError, excerpt, suggest
from plyground.system.files import atomic, digest, read_json
from plyground.system.own_code import CodeName
from plyground.system.settings import Settings

FORMAT_VERSION = 1
INFO = "model.json"
WEIGHTS = "weights.safetensors"
ONNX = "model.onnx"
INT8 = "model.int8.onnx"
SHIPPED = Path(__file__).with_name("shipped")


class ModelInfo(Settings):
    """The contents of `model.json`. It holds no time, path or run id, so equal training gives equal bytes."""

    format_version: int = FORMAT_VERSION
    game: str
    encoding: str
    input_shape: tuple[int, int, int]
    actions: int
    network: NetworkSettings
    parameters: int
    parent: str | None = None
    """The digest of the model that training started from."""
    checksums: dict[str, str]

    @model_validator(mode="after")
    def _names_no_code(self) -> Self:
        if isinstance(self.network.kind, CodeName):
            raise ValueError("'network.kind' names code, which a model folder may not do")
        return self


@dataclass(frozen=True, eq=False)
class Model:
    """A model in memory. It is sent to workers whole, so they need no shared disk."""

    info: ModelInfo
    weights: bytes = field(repr=False)
    onnx: bytes = field(repr=False)
    int8: bytes | None = field(default=None, repr=False)
    own_network: NetworkSettings | None = field(default=None, repr=False)
    """For a user's own network, the settings that name its code. Only training needs them, and they are never saved."""

    @cached_property
    def digest(self) -> str:
        return digest(self.weights, self.onnx)

    def __eq__(self, other: object) -> bool:
        """Compare digests, since a player looks its search up by its model before every move."""
        if not isinstance(other, Model):
            return NotImplemented
        return (self.digest, self.info, self.int8) == (other.digest, other.info, other.int8)

    def __hash__(self) -> int:
        return hash(self.digest)

    def with_code(self, network: NetworkSettings) -> Self:
        """Return the model ready to be trained. If its network is a user's own, `network` must name that code."""
        if not self.info.network.is_own:
            return self
        return replace(self, own_network=network if network.is_own else self.info.network)

    def save(self, folder: Path) -> None:
        """Write the folder, either completely or not at all."""
        with atomic(folder) as partial:
            partial.mkdir()
            (partial / INFO).write_bytes(self.info.model_dump_json(indent=2).encode() + b"\n")
            (partial / WEIGHTS).write_bytes(self.weights)
            (partial / ONNX).write_bytes(self.onnx)
            if self.int8:
                (partial / INT8).write_bytes(self.int8)


def results_beside(folder: Path) -> Path:
    """Return the path of a model's measured results. It is outside the folder, so that the folder's hash stays."""
    return folder.with_name(f"{folder.name}.results.json")


def shipped_models(game: Game) -> dict[str, Path]:
    """Return the folder of each model that comes with Plyground for this game, by its name."""
    return {path.parent.name: path.parent for path in SHIPPED.glob(f"{game.name}/*/{INFO}")}


def default_name(game: Game, kind: str = "mcts") -> str:
    """Return the name of the shipped model that is strongest for this kind of player."""
    choices = SHIPPED / game.name / "defaults.json"
    return str(read_json(choices)[kind]) if choices.exists() else "default"


def find_model(game: Game, name: str) -> Path:
    """Return the folder that `name` means: `default`, a shipped model's name, or a path."""
    shipped = shipped_models(game)
    if name.lower() == "default":
        name = default_name(game)
    if name.lower() in shipped:
        return shipped[name.lower()]
    if Path(name).expanduser().exists():
        return Path(name).expanduser()
    if name.lower() == "default":
        raise UserError(f"No model ships for {game.name}. Train one, then say model=models/{game.name}/best.")
    trained = [path.parent.as_posix() for path in sorted(Path("models").glob(f"{game.name}/*/{INFO}"))]
    raise UserError(f"There is no model {excerpt(name, 200)}. {suggest(name, [*shipped, *trained])}")


def load_model(folder: Path, game: Game) -> Model:
    """Read a model, checking that it is undamaged and that it fits the game. Nothing is unpickled."""
    if not (folder / INFO).is_file():
        raise UserError(f"{folder} is not a model folder: it has no {INFO}.")
    description = read_json(folder / INFO)
    if isinstance(description, dict) and description.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
        raise UserError(f"{folder} has model format {description['format_version']}. Upgrade Plyground to read it.")
    info = ModelInfo.parse(description, str(folder / INFO))
    if info.game != game.name:
        raise UserError(f"{folder} is a model for {info.game}, not {game.name}.")
    if (info.input_shape, info.actions) != (game.encoding(info.encoding).shape, game.actions):
        raise UserError(f"{folder} does not fit {game.name}: the game's planes or moves have changed since.")
    int8 = _read_checked(folder / INT8, info) if INT8 in info.checksums else None
    return Model(info, _read_checked(folder / WEIGHTS, info), _read_checked(folder / ONNX, info), int8)


def _read_checked(path: Path, info: ModelInfo) -> bytes:
    content = path.read_bytes() if path.is_file() else b""
    if digest(content) != info.checksums.get(path.name):
        raise UserError(f"{path} is missing, cut short or damaged. Restore it, or delete the model and run again.")
    return content

"""Players as text: `KIND` or `KIND:key=value,key=value`."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, Field, model_validator

from plyground.models.devices import Device
from plyground.models.evaluators import Precision
from plyground.search.budget import Budget, Overseer
from plyground.search.settings import PuctSettings
from plyground.search.tree import MAX_SIMULATIONS
from plyground.system.errors import UserError, excerpt, suggest
from plyground.system.settings import Settings

BETWEEN_KEYS = re.compile(r",(?=\s*(?:\w+\s*|option\.[^,=]*)=)", re.IGNORECASE)  # a path may hold commas too
MAX_DEPTH = 200
MAX_SECONDS = 3600
PLAYING_C_PUCT = 0.77  # from the published play study


class RandomSpec(Settings):
    pass


class TreeSpec(Settings):
    """With both `sims` and `seconds`, the search stops at whichever comes first."""

    default_sims: ClassVar[int]
    sims: int | None = Field(None, ge=1, le=MAX_SIMULATIONS)
    seconds: float | None = Field(None, gt=0, le=MAX_SECONDS)
    temperature: float = Field(0.0, ge=0, le=100)

    def budget(self, overseer: Overseer | None = None) -> Budget:
        return Budget(self.sims or (MAX_SIMULATIONS if self.seconds else self.default_sims), self.seconds, overseer)


class RolloutSpec(TreeSpec):
    default_sims = 1000
    c: float = Field(1.2, ge=0, le=100)
    """The UCT constant, for results from -1 to 1. The default plays best in `benchmarks/baseline.py constants`."""


class BookSpec(Settings):
    book: str | None = Field(None, min_length=1)


class MinimaxSpec(BookSpec):
    depth: int | None = Field(None, ge=1, le=MAX_DEPTH)
    seconds: float | None = Field(None, gt=0, le=MAX_SECONDS)
    selective: bool | None = None
    """Whether it prunes and reduces unlikely moves. By default it does in a game with captures and checks."""
    hash: int = Field(32, ge=1, le=16_384)
    """Megabytes for the transposition table of a timed search."""

    def max_depth(self) -> int:
        return self.depth or (MAX_DEPTH if self.seconds else 4)


class ModelSpec(BookSpec):
    model: str = Field("default", min_length=1)
    device: Device = "cpu"
    precision: Precision = "auto"


class AlphaBetaSpec(MinimaxSpec, ModelSpec):
    selective: bool | None = True
    policy: bool = True
    """Whether the network's policy orders and reduces the moves."""


class PolicySpec(ModelSpec):
    temperature: float = Field(0.0, ge=0, le=100)


class MctsSpec(TreeSpec, ModelSpec, PuctSettings):
    default_sims = 100
    c_puct: float = Field(PLAYING_C_PUCT, gt=0, le=100)


class EngineSpec(Settings):
    """What every outside engine takes."""

    command: str
    clock: float | None = Field(None, ge=0.1, le=24 * MAX_SECONDS)
    """Seconds for the whole game. An engine that uses more loses on time."""
    increment: float = Field(0.0, ge=0, le=MAX_SECONDS)
    """Seconds that are added to the clock after each move."""
    timeout: float = Field(60, gt=0, le=MAX_SECONDS)
    """Seconds beyond its own time for an answer, after which the engine counts as hung."""
    option: tuple[tuple[str, str], ...] = ()
    """The engine's own options, as (name, value). In a player's text each is `option.NAME=VALUE`."""

    @model_validator(mode="after")
    def _can_be_sent(self) -> Self:
        if self.increment and self.clock is None:
            raise ValueError("an increment needs a clock, such as clock=10,increment=0.1")
        if not all(name and (name + value).isprintable() for name, value in self.option):
            raise ValueError("an option needs a name, and must be one line of text")
        return self


class GtpSpec(EngineSpec):
    command: str = Field("gnugo", min_length=1)
    level: int = Field(10, ge=1, le=10)
    strict: bool = True
    """GNU Go captures dead stones before it passes, and never resigns."""


class UciSpec(EngineSpec):
    """With several limits, the engine stops at whichever comes first."""

    command: str = Field("stockfish", min_length=1)
    elo: int | None = Field(None, ge=0, le=10_000)
    """The engine's own UCI_Elo, in the range that it advertises. Without it, the engine is at full strength."""
    seconds: float | None = Field(None, ge=0.001, le=MAX_SECONDS)
    depth: int | None = Field(None, ge=1, le=MAX_DEPTH)
    nodes: int | None = Field(None, ge=1, le=10**12)

    def go(self, seconds_left: float | None = None) -> str:
        """The command that starts a search. The engine is told that its opponent has as much time as it has."""
        limits = {"movetime": self.seconds and round(1000 * self.seconds), "depth": self.depth, "nodes": self.nodes}
        if seconds_left is not None:
            limits |= dict.fromkeys(("wtime", "btime"), max(1, round(1000 * seconds_left)))
            limits |= dict.fromkeys(("winc", "binc"), round(1000 * self.increment))
        return "go " + (" ".join(f"{name} {limit}" for name, limit in limits.items() if limit) or "movetime 100")


class PlaySettings(PuctSettings):
    """How a model plays when it is measured: the search keys of `evaluate` in `params.yaml`."""

    c_puct: float = Field(PLAYING_C_PUCT, gt=0, le=100)
    simulations: int = Field(32, ge=1, le=MAX_SIMULATIONS)
    temperature: float = Field(0.0, ge=0, le=100)
    proofs: bool = False

    def spec(self) -> MctsSpec:
        shared = self.model_dump(include={"temperature", *PuctSettings.model_fields})
        return MctsSpec(sims=self.simulations, **shared)


KINDS: dict[str, type[Settings]] = {
    "random": RandomSpec,
    "rollout": RolloutSpec,
    "minimax": MinimaxSpec,
    "policy": PolicySpec,
    "mcts": MctsSpec,
    "alphabeta": AlphaBetaSpec,
    "gtp": GtpSpec,
    "uci": UciSpec,
}


def parse_spec(text: str) -> Settings:
    origin = f"Player {excerpt(text, 200)}"
    kind, _, options = (part.strip() for part in text.partition(":"))
    if kind.lower() not in KINDS:
        raise UserError(f"{origin}: unknown kind {excerpt(kind)}. {suggest(kind, KINDS)}")
    values: dict[str, Any] = {}
    keys: set[str] = set()
    for option in BETWEEN_KEYS.split(options.rstrip(",")) if options else []:
        written, equals, value = (part.strip() for part in option.partition("="))
        key = written.lower()
        if not equals or key in keys:
            problem = f"'{key}' is given twice" if equals else f"{excerpt(option)} should be key=value"
            raise UserError(f"{origin}: {problem}.")
        keys.add(key)
        if key.startswith("option.") or key == "option":
            values.setdefault("option", []).append((written.partition(".")[2].strip(), value))
        else:
            values[key] = _meant(key, value)
    return KINDS[kind.lower()].parse(values, origin)


def with_keys(text: str, values: Mapping[str, object]) -> str:
    """A player's text with these keys set, whether or not it had them."""
    kind, _, options = text.partition(":")
    written = filter(None, BETWEEN_KEYS.split(options.strip().rstrip(",")))
    kept = [option for option in written if option.partition("=")[0].strip().lower() not in values]
    return f"{kind}:" + ",".join([*kept, *(f"{key}={value}" for key, value in values.items())])


def _meant(key: str, value: str) -> str | None:
    if key in ("model", "command"):
        return value
    if key == "book":
        return None if value.lower() in ("none", "off") else value
    return None if value.lower() == "none" else value.lower()


def _names_a_player(text: str) -> str:
    try:
        parse_spec(text)
    except UserError as error:
        raise ValueError(str(error)) from None
    return text


PlayerText = Annotated[str, AfterValidator(_names_a_player)]

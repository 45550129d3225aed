"""Players as text: `KIND` or `KIND:key=value,key=value`."""

import re
from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field

from plyground.errors import UserError, excerpt, suggest
from plyground.models.devices import Device
from plyground.models.evaluators import Precision
from plyground.search.budget import Budget, Overseer
from plyground.search.settings import PuctSettings
from plyground.search.tree import MAX_SIMULATIONS
from plyground.settings import Settings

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


class GtpSpec(Settings):
    command: str = Field("gnugo", min_length=1)
    level: int = Field(10, ge=1, le=10)
    strict: bool = True
    """GNU Go captures dead stones before it passes, and never resigns."""
    timeout: float = Field(60, gt=0, le=MAX_SECONDS)
    """Seconds for an answer, after which the engine counts as hung."""


class UciSpec(Settings):
    """With several limits, the engine stops at whichever comes first."""

    command: str = Field("stockfish", min_length=1)
    elo: int | None = Field(None, ge=0, le=10_000)
    """The engine's own UCI_Elo, in the range that it advertises. Without it, the engine is at full strength."""
    seconds: float | None = Field(None, ge=0.001, le=MAX_SECONDS)
    depth: int | None = Field(None, ge=1, le=MAX_DEPTH)
    nodes: int | None = Field(None, ge=1, le=10**12)
    timeout: float = Field(60, gt=0, le=MAX_SECONDS)
    """Seconds beyond `seconds` for an answer, after which the engine counts as hung."""

    def go(self) -> str:
        limits = {"movetime": self.seconds and round(1000 * self.seconds), "depth": self.depth, "nodes": self.nodes}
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
    values: dict[str, str | None] = {}
    for option in re.split(r",(?=\s*\w+\s*=)", options.rstrip(",")) if options else []:  # a path may hold commas
        key, equals, value = (part.strip() for part in option.partition("="))
        key = key.lower()
        if not equals or key in values:
            problem = f"'{key}' is given twice" if equals else f"{excerpt(option)} should be key=value"
            raise UserError(f"{origin}: {problem}.")
        values[key] = _meant(key, value)
    return KINDS[kind.lower()].parse(values, origin)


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

"""`Trials`, which each kind of study implements, and the records that pass between it and the loop that runs it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from plyground.models.folder import Model
from plyground.studies.space import Setting
from plyground.system.workers import Workers

CHECKPOINTS = 4
"""A trial is measured after each quarter of its compute at most. The last checkpoint is its end."""


def model_folder(models: Path, number: int) -> Path:
    """Where the model that a trial trained is kept."""
    return models / f"t{number:02}"


class Plan(NamedTuple):
    """The trials of one Optuna study."""

    name: str
    fixed: list[tuple[Setting, int]]
    """The settings and seeds of the first trials. Optuna proposes the rest, and may prune those."""
    total: int
    games: int
    """The games in each measurement of a trial."""
    watched: bool = True
    """Whether trials are measured on the way, as well as at the end."""
    noun: str = "Trial"
    sampler: str = "tpe"
    """What proposes the settings, as `sweep.sampler` names it."""


class RunningTrial(NamedTuple):
    """A trial that this process is working on."""

    number: int
    setting: Setting
    seed: int
    carried: Any = None
    """What it needs to go on from its last checkpoint."""


@dataclass(frozen=True)
class Outcome:
    """A trial's score against the opponent at a checkpoint, and its cost so far."""

    checkpoint: int = CHECKPOINTS
    score: float = 0.0
    cost: float = 0.0
    samples: list[float] = field(default_factory=list)
    """The independent scores behind `score`: one for each pair of games, or one for a whole training run."""
    figures: dict[str, float] = field(default_factory=dict)
    model: Model | None = None
    carried: Any = None
    failure: str | None = None


@dataclass(frozen=True)
class Result:
    """A finished trial, as the storage holds it. A pruned one has its figures so far."""

    number: int
    state: str
    """complete, pruned or failed"""
    setting: Setting
    seed: int
    curve: dict[int, float]
    """The score at each checkpoint."""
    score: float
    cost: float
    samples: list[float]
    figures: dict[str, float]
    failure: str | None


class Trials(ABC):
    """How one kind of study tries a setting."""

    cost_is_an_objective: ClassVar[bool] = False

    @property
    @abstractmethod
    def cost_name(self) -> str:
        """The unit of an outcome's cost. Its first word names the objective in Optuna."""

    @abstractmethod
    def advance(self, attempts: Sequence[RunningTrial], plan: Plan, workers: Workers) -> list[Outcome]:
        """Take each trial to its next checkpoint."""

    @abstractmethod
    def identity(self) -> dict[str, Any]:
        """All that decides a trial's result, apart from its setting and seed."""

    @abstractmethod
    def parameters(self, result: Result) -> dict[str, Any]:
        """The parameters to log in a trial's MLflow run."""

    def player(self, setting: Setting) -> str | None:
        """The player that has this setting, as commands take it, if one does."""
        return None

    def selection_scores(self, results: Sequence[Result]) -> list[float]:
        """A number for each trial. The highest become the finalists."""
        return [result.score for result in results]

    def at_equal_cost(self, setting: Setting, current: Setting) -> Setting:
        """A finalist's setting, changed so that it costs what the current one does."""
        return setting

    def changes(self, best: Sequence[Result], current: Sequence[Result]) -> Setting:
        """What to change in `params.yaml` to adopt a setting, given its replays and any of the current one."""
        return best[0].setting

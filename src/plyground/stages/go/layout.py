"""The Go pipeline's models, and where its files are. Its `dvc.yaml` names the same paths."""

from pathlib import Path
from typing import NamedTuple

from plyground.stages.layout import Layout


class Checkpoint(NamedTuple):
    stage: str
    """The one that makes it."""
    parent: str | None
    description: str


SNAPSHOT_SHARES = {"glimpse": 0.02, "early": 0.2}
CHECKPOINTS = {
    "random": Checkpoint("clone", None, "Random weights"),
    **{name: Checkpoint("clone", "random", f"{share:.0%} of the cloning") for name, share in SNAPSHOT_SHARES.items()},
    "scratch": Checkpoint("scratch", "random", "PPO from nothing"),
    "cloned": Checkpoint("clone", "random", "Behavioural cloning"),
    "ppo": Checkpoint("ppo", "cloned", "Then PPO"),
    "interleaved": Checkpoint("interleaved", "ppo", "Then PPO interleaved with cloning"),
    "distilled": Checkpoint("distil", "interleaved", "Then distillation of its own search"),
}
CONTENDERS = ("cloned", "ppo", "interleaved", "distilled")
METHODS = ("scratch", *CONTENDERS)
TRAINING_STAGES = ("clone", "ppo", "interleaved", "distil", "scratch")
CHAMPIONS_EXAMS = ("alone", "search", "levels", "top")
EXAMS = ("methods", "checkpoints", *CHAMPIONS_EXAMS)


class GoLayout(Layout):
    @property
    def games(self) -> Path:
        return self.data / "games"

    @property
    def tally(self) -> Path:
        return self.reports / "games.json"

    @property
    def duels(self) -> Path:
        return self.reports / "duels.json"

    @property
    def timeline(self) -> Path:
        return self.best_model.with_name("timeline.json")

    def checkpoint(self, name: str) -> Path:
        return self.best_model.with_name(name)

    def training(self, stage: str) -> Path:
        return self.reports / "training" / f"{stage}.json"

    def exam(self, name: str) -> Path:
        return self.reports / "ladder" / f"{name}.json"

"""Where a run's files are. `dvc.yaml` names the same paths."""

import os
from dataclasses import dataclass
from pathlib import Path

from plyground.stages.params import generation_name


def store_folder(root: Path) -> Path:
    """A DVC experiment may run in a temporary copy; DVC_ROOT then names the project whose store it shares."""
    return Path(os.environ.get("DVC_ROOT", root)) / "mlruns"


@dataclass(frozen=True)
class Layout:
    root: Path
    game: str

    @property
    def data(self) -> Path:
        return self.root / "data" / self.game

    @property
    def reports(self) -> Path:
        return self.root / "reports" / self.game

    @property
    def code(self) -> Path:
        return self.data / "code"

    @property
    def solved(self) -> Path:
        return self.data / "solved.csv"

    @property
    def baselines(self) -> Path:
        return self.reports / "baselines.json"

    @property
    def improvement(self) -> Path:
        return self.reports / "improvement.json"

    @property
    def crossover(self) -> Path:
        return self.reports / "crossover.json"

    @property
    def report(self) -> Path:
        return self.reports / "report.md"

    @property
    def plots(self) -> Path:
        return self.reports / "plots"

    @property
    def metrics(self) -> Path:
        return self.reports / "metrics.json"

    @property
    def best_model(self) -> Path:
        return self.root / "models" / self.game / "best"

    @property
    def receipts(self) -> Path:
        """They lie with the MLflow store, so that deleting the store makes DVC fill it again."""
        return self.root / "mlruns" / "receipts" / self.game

    def model(self, generation: int) -> Path:
        return self.best_model.with_name(generation_name(generation))

    def records(self, generation: int) -> Path:
        return self.data / generation_name(generation)

    def figures(self, generation: int, name: str) -> Path:
        """selfplay.json, train.json, evaluation.json or sample_games.txt"""
        return self.reports / "generations" / generation_name(generation) / name

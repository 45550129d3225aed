"""Where a run's files are: the paths that all pipelines share, and those of AlphaZero's generations."""

import os
from dataclasses import dataclass
from pathlib import Path
from string import Template

from plyground.learning.alphazero import generation_name

DATA = "data/${game}"
REPORTS = "reports/${game}"
CODE = f"{DATA}/code"
LISTING = CODE + "/${key}.txt"
SYSTEM_METRICS = DATA + "/system_metrics/${key}.jsonl"
MODEL = "models/${game}/${key}"
BEST_MODEL = "models/${game}/best"
BEST_RESULTS = f"{BEST_MODEL}.results.json"
REPORT = f"{REPORTS}/report.md"
PLOTS = f"{REPORTS}/plots"
METRICS = f"{REPORTS}/metrics.json"
RECEIPTS = "mlruns/receipts/${game}"
"""They say what MLflow has been sent. They lie with the store, so that deleting the store makes DVC fill it again."""
RUN_ID = "mlflow_run_id.txt"
"""In the folder of a run of `learn`, so that the folder can stand for its MLflow run."""

SOLVED = f"{DATA}/solved.csv"
RECORDS = DATA + "/${key}"
GENERATION = REPORTS + "/generations/${key}"


def fill_in(text: str, **values: str) -> str:
    """The text with these placeholders replaced. Others are left as they are."""
    return Template(text).safe_substitute(values)


def store_folder(root: Path) -> Path:
    """The folder of the MLflow and Optuna stores. A DVC experiment in a temporary copy shares the project's."""
    return Path(os.environ.get("DVC_ROOT", root)) / "mlruns"


@dataclass(frozen=True)
class Layout:
    root: Path
    game: str
    project: Path | None = None
    """The folder whose MLflow store records the run, if that is not `root`."""

    @property
    def store(self) -> Path:
        return store_folder(self.project or self.root)

    def path(self, declared: str, key: str = "", parent: str = "") -> Path:
        """A declared path in this project, with its placeholders filled in."""
        return self.root / fill_in(declared, game=self.game, key=key, parent=parent)

    @property
    def best_model(self) -> Path:
        return self.path(BEST_MODEL)

    @property
    def solved(self) -> Path:
        return self.path(SOLVED)

    def model(self, generation: int) -> Path:
        return self.path(MODEL, generation_name(generation))

    def records(self, generation: int) -> Path:
        return self.path(RECORDS, generation_name(generation))

    def figures(self, generation: int, name: str) -> Path:
        """One of a generation's files: selfplay.json, train.json, evaluation.json or sample_games.txt."""
        return self.path(GENERATION, generation_name(generation)) / name

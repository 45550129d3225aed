"""Where a chess run's files are. Its `dvc.yaml` names the same paths."""

from pathlib import Path

from plyground.stages.layout import Layout
from plyground.system.files import remove


class ChessLayout(Layout):
    @property
    def book(self) -> Path:
        return self.best_model.with_name("book.json")

    @property
    def rated_games(self) -> Path:
        return self.reports / "elo.pgn"

    def games(self, stage: str) -> Path:
        """The records of `games`, `generate` or `label`. The folder is empty if the stage had nothing to do."""
        return self.data / stage

    def emptied(self, stage: str) -> Path:
        """For a stage that has nothing to do."""
        remove(self.games(stage))
        self.games(stage).mkdir(parents=True)
        return self.games(stage)

    def with_games(self, *stages: str) -> list[Path]:
        return [self.games(stage) for stage in stages if any(self.games(stage).iterdir())]

    def found(self, stage: str) -> Path:
        """A stage's figures."""
        return self.reports / f"{stage}.json"

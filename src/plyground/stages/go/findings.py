"""All that a Go run measured, read back from its files."""

from dataclasses import dataclass
from typing import Any, Self

from plyground.stages.go.layout import CHAMPIONS_EXAMS, CHECKPOINTS, EXAMS, TRAINING_STAGES, GoLayout
from plyground.stages.report.health import early_pass_warning
from plyground.system.files import read_json

Row = dict[str, Any]


@dataclass(frozen=True)
class Findings:
    tally: Row
    training: dict[str, Row]
    duels: Row
    exams: dict[str, Row]

    @classmethod
    def read(cls, layout: GoLayout) -> Self:
        training = {stage: read_json(layout.training(stage)) for stage in TRAINING_STAGES}
        exams = {name: read_json(layout.exam(name)) for name in EXAMS}
        return cls(read_json(layout.tally), training, read_json(layout.duels), exams)

    @property
    def champion(self) -> str:
        return str(self.duels["champion"])

    def champions(self, exam: str) -> Row:
        return dict(self.exams[exam]["results"]["best"])

    def exam_of(self, checkpoint: str) -> Row:
        return self.exams["methods" if checkpoint in self.exams["methods"]["results"] else "checkpoints"]

    def against_gnugo(self, checkpoint: str) -> Row:
        return dict(self.exam_of(checkpoint)["results"][checkpoint])

    def duel(self, a: str, b: str | None) -> Row | None:
        return next((match for match in self.duels["round_robin"] if (match["a"], match["b"]) == (a, b)), None)

    def ancestry_seconds(self, checkpoint: str) -> float:
        """The time of every training stage that led to it."""
        stages, name = set(), checkpoint
        while parent := CHECKPOINTS[name].parent:
            stages.add(CHECKPOINTS[name].stage)
            name = parent
        return float(sum(self.training[stage]["seconds"] for stage in stages))

    def warnings(self) -> list[str]:
        """One for each training stage whose last games were often lost by an early pass."""
        cure = "Clone for longer first, or train this stage for longer."
        found = (
            early_pass_warning(figures["curve"][-1], f"the last games of '{stage}'", cure)
            for stage, figures in self.training.items()
        )
        return list(filter(None, found))

    def headlines(self) -> dict[str, float]:
        return {
            **{f"score_{exam}": self.champions(exam)["score"] for exam in CHAMPIONS_EXAMS},
            "top_1": self.training["clone"]["curve"][-1]["validation_top_1"],
            "ppo_moves_per_second": self.training["ppo"]["moves_per_second"],
            "training_minutes": self.ancestry_seconds(self.champion) / 60,
        }

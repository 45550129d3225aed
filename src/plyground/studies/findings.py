"""All that a finished study or grid found."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from optuna import Study
from optuna.importance import FanovaImportanceEvaluator, get_param_importances

from plyground.studies.confirmation import Arm
from plyground.studies.design import Design
from plyground.studies.space import Setting
from plyground.studies.trials import Result

FEWEST_TRIALS_FOR_IMPORTANCE = 3


@dataclass(frozen=True)
class StudyFindings:
    design: Design
    results: list[Result]
    arms: list[Arm]
    """The first is what the others are compared with: the current setting, or a grid's highest score."""
    study: Study

    @cached_property
    def importances(self) -> dict[str, float]:
        """Each key's share of the variation in score, by fANOVA; nothing if there is too little to go on."""
        scores = [result.score for result in self.complete[1:]]
        if self.design.kind == "grid" or len(scores) < FEWEST_TRIALS_FOR_IMPORTANCE or len(set(scores)) == 1:
            return {}
        evaluator, keys = FanovaImportanceEvaluator(n_trees=32, seed=0), list(self.design.space)
        found = get_param_importances(
            self.study, evaluator=evaluator, params=keys, target=lambda trial: trial.values[0]
        )
        return {key: float(share) for key, share in found.items()}

    @property
    def best(self) -> Arm:
        """One that is clearly ahead if there is any, and among equals the highest score."""
        return max(self.arms, key=lambda arm: (arm.is_clearly_ahead, arm.figures["score"]))

    @property
    def confirmed(self) -> bool:
        """Whether the best clearly beats the current setting or, in a grid, every other."""
        if self.design.kind == "grid":
            return len(self.arms) > 1 and all(arm.is_clearly_behind for arm in self.arms[1:])
        return self.best.is_clearly_ahead

    @property
    def changes(self) -> Setting:
        """What to change in `params.yaml` to adopt the best setting."""
        current = next((arm.results for arm in self.arms if arm.setting == self.design.current), [])
        return self.design.trials.changes(self.best.results, current)

    @property
    def complete(self) -> list[Result]:
        return [result for result in self.results if result.state == "complete"]

    @property
    def pareto_front(self) -> list[Result]:
        """The trials that no other beat at the same cost or less, cheapest first."""
        front: list[Result] = []
        for result in sorted(self.complete, key=lambda result: (result.cost, -result.score)):
            if not front or result.score > front[-1].score:
                front.append(result)
        return front

    def as_dict(self) -> dict[str, Any]:
        states = [result.state for result in self.results]
        return {
            "study": self.design.plan.name,
            "kind": self.design.kind,
            "best": self.best.setting,
            "confirmed": self.confirmed,
            "trials": {state: states.count(state) for state in ("complete", "pruned", "failed")},
            "settings": [{"setting": arm.setting, **arm.figures} for arm in self.arms],
            "pareto_front": [
                {"trial": result.number, "setting": result.setting, "score": result.score, "cost": result.cost}
                for result in self.pareto_front
            ],
        }

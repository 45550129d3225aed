"""Confirming a study's best settings on fresh seeds, and what the study found.

The best trial owes its place partly to luck. So trials only choose the finalists. These and the current setting are
replayed on fresh seeds at equal cost, and only the replays count as evidence.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import comb
from typing import Any

from optuna import Study
from optuna.importance import FanovaImportanceEvaluator, get_param_importances

from plyground.stats.intervals import Mean
from plyground.studies.design import Design
from plyground.studies.space import Setting, describe
from plyground.studies.trials import Plan, Result, Trials
from plyground.system.errors import UserError
from plyground.system.files import digest
from plyground.system.seeds import derive_seed

MIN_TRIALS_FOR_IMPORTANCE = 3


@dataclass(frozen=True)
class Candidate:
    """A setting that is compared with others, and all its replays."""

    results: list[Result]
    figures: dict[str, Any]
    """The score, and the gain over the first candidate, each with its 95% interval."""

    @property
    def setting(self) -> Setting:
        return self.results[0].setting

    @property
    def is_clearly_ahead(self) -> bool:
        return bool((self.figures.get("gain_low") or 0) > 0)

    @property
    def is_clearly_behind(self) -> bool:
        return bool((self.figures.get("gain_high") or 0) < 0)


def finalists(trials: Trials, results: Sequence[Result], count: int) -> list[Setting]:
    """The settings of the `count` best trials. They differ from each other and from trial 0, the current setting."""
    complete = [result for result in results if result.state == "complete"]
    current = results[0].setting
    chosen: list[Setting] = []
    for _, result in sorted(zip(trials.selection_scores(complete), complete, strict=True), key=lambda pair: -pair[0]):
        if (setting := trials.at_equal_cost(result.setting, current)) not in (current, *chosen):
            chosen.append(setting)
    return chosen[:count]


def replay_plan(study: str, settings: Sequence[Setting], seeds: int, games: int) -> Plan:
    """Each setting on so many fresh seeds. The same finalists get the same seeds, so a rerun cannot get luckier."""
    name = f"{study}-confirmation-{digest(repr(settings), str(games))[:6]}"
    fixed = [(setting, derive_seed(name, "replay", number) % 2**32) for number in range(seeds) for setting in settings]
    return Plan(name, fixed, len(fixed), games, watched=False, noun="Replay")


def compare_settings(
    results: Sequence[Result], settings: Sequence[Setting], games: int, ranked: bool = False
) -> list[Candidate]:
    """Each setting's score, and its gain over the first. The gains' intervals hold for all the comparisons at once.

    A setting that failed on any seed is left out, but still counts as a comparison. If `ranked`, the highest score
    comes first. The winner is known only afterwards, so every pair then counts as a comparison.
    """
    groups = [[result for result in results if result.setting == setting] for setting in settings]
    measured = [(group, _mean(group, games)) for group in groups if not any(result.failure for result in group)]
    if not measured or not (ranked or measured[0][0] is groups[0]):
        failure = next(result.failure for result in groups[0] if result.failure)
        raise UserError(f"There is nothing to compare with, because {describe(settings[0])} failed: {failure}")
    if ranked:
        measured.sort(key=lambda pair: -pair[1].value)
    comparisons = comb(len(settings), 2) if ranked else len(settings) - 1
    candidates: list[Candidate] = []
    for group, mean in measured:
        score = mean.as_dict("score")
        figures = {key: None if value is None else min(1.0, max(0.0, value)) for key, value in score.items()}
        if candidates:
            figures |= mean.minus(measured[0][1]).as_dict("gain", comparisons)
        candidates.append(Candidate(group, figures))
    return candidates


def _mean(results: Sequence[Result], games: int) -> Mean:
    """The mean score. A sample is a whole training run's match, or else a pair of games."""
    games_a_sample = games if len(results[0].samples) == 1 else 2
    samples = [sample for result in results for sample in result.samples]
    independent = sum(result.figures.get("independent_pairs", len(result.samples)) for result in results)
    mean = Mean.of_scores(samples, games_a_sample)
    return Mean(mean.value, mean.variance * len(samples) / independent, independent - 1)


@dataclass(frozen=True)
class StudyFindings:
    """All that a finished study or grid found."""

    design: Design
    results: list[Result]
    candidates: list[Candidate]
    """The first is what the others are compared with: the current setting, or a grid's highest score."""
    study: Study

    @cached_property
    def importances(self) -> dict[str, float]:
        """Each key's share of the variation in score, by fANOVA; nothing if there is too little to go on."""
        scores = [result.score for result in self.complete[1:]]
        if self.design.kind == "grid" or len(scores) < MIN_TRIALS_FOR_IMPORTANCE or len(set(scores)) == 1:
            return {}
        fanova = FanovaImportanceEvaluator(n_trees=32, seed=0)
        keys = list(self.design.space)
        found = get_param_importances(self.study, evaluator=fanova, params=keys, target=lambda trial: trial.values[0])
        return {key: float(share) for key, share in found.items()}

    @property
    def best(self) -> Candidate:
        """The highest score among the candidates that are clearly ahead, or among all if none is."""
        return max(self.candidates, key=lambda candidate: (candidate.is_clearly_ahead, candidate.figures["score"]))

    @property
    def confirmed(self) -> bool:
        """Whether the best clearly beats the current setting or, in a grid, every other."""
        if self.design.kind == "grid":
            return len(self.candidates) > 1 and all(candidate.is_clearly_behind for candidate in self.candidates[1:])
        return self.best.is_clearly_ahead

    @property
    def changes(self) -> Setting:
        """What to change in `params.yaml` to adopt the best setting."""
        current = (candidate.results for candidate in self.candidates if candidate.setting == self.design.current)
        return self.design.trials.changes(self.best.results, next(current, []))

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
            "settings": [{"setting": candidate.setting, **candidate.figures} for candidate in self.candidates],
            "pareto_front": [
                {"trial": result.number, "setting": result.setting, "score": result.score, "cost": result.cost}
                for result in self.pareto_front
            ],
        }

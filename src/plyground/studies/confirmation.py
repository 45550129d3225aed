"""From noisy trials to an answer that holds.

The best trial owes its place partly to luck. So trials only nominate finalists; these and the current setting
replay on fresh seeds at equal cost, and nothing but the replays counts as evidence.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb
from typing import Any

from plyground.stats.means import Mean
from plyground.studies.space import Setting, describe
from plyground.studies.trials import Plan, Result, Trials
from plyground.system.errors import UserError
from plyground.system.files import digest
from plyground.system.seeds import derive_seed


@dataclass(frozen=True)
class Arm:
    """A setting, with all its replays."""

    results: list[Result]
    figures: dict[str, Any]
    """The score, and the gain over the first arm, each with its interval."""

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
    """Distinct from each other, and from trial 0, the current setting."""
    complete, current = [result for result in results if result.state == "complete"], results[0].setting
    chosen: list[Setting] = []
    for _, result in sorted(zip(trials.merits(complete), complete, strict=True), key=lambda pair: -pair[0]):
        if (setting := trials.at_equal_cost(result.setting, current)) not in (current, *chosen):
            chosen.append(setting)
    return chosen[:count]


def replay_plan(study: str, settings: Sequence[Setting], seeds: int, games: int) -> Plan:
    """The same finalists get the same replays, so running a study again cannot roll the dice again."""
    name = f"{study}-confirmation-{digest(repr(settings), str(games))[:6]}"
    fixed = [(setting, derive_seed(name, "replay", number) % 2**32) for number in range(seeds) for setting in settings]
    return Plan(name, fixed, len(fixed), games, watched=False, noun="Replay")


def weigh(results: Sequence[Result], settings: Sequence[Setting], games: int, ranked: bool = False) -> list[Arm]:
    """Each setting against the first. One that failed on any seed is out, yet still counts as a comparison.

    If `ranked`, the highest score comes first. That is known only afterwards, so every pair is a comparison.
    """
    groups = [[result for result in results if result.setting == setting] for setting in settings]
    measured = [(group, _mean(group, games)) for group in groups if not any(result.failure for result in group)]
    if not measured or not (ranked or measured[0][0] is groups[0]):
        failure = next(result.failure for result in groups[0] if result.failure)
        raise UserError(f"There is nothing to compare with, because {describe(settings[0])} failed: {failure}")
    if ranked:
        measured.sort(key=lambda pair: -pair[1].value)
    comparisons = comb(len(settings), 2) if ranked else len(settings) - 1
    arms: list[Arm] = []
    for group, mean in measured:
        score = {key: value and min(1.0, max(0.0, value)) for key, value in mean.as_dict("score").items()}
        arms.append(Arm(group, score | (mean.minus(measured[0][1]).as_dict("gain", comparisons) if arms else {})))
    return arms


def _mean(results: Sequence[Result], games: int) -> Mean:
    games_a_sample = games if len(results[0].samples) == 1 else 2
    samples = [sample for result in results for sample in result.samples]
    independent = sum(result.figures.get("independent_pairs", len(result.samples)) for result in results)
    mean = Mean.of_scores(samples, games_a_sample)
    return Mean(mean.value, mean.variance * len(samples) / independent, independent - 1)

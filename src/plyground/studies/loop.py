"""Running a study's trials, as many at a time as there are workers."""

import time
from collections.abc import Callable
from pathlib import Path

from plyground.studies.ledger import Ledger
from plyground.studies.space import describe
from plyground.studies.trials import Attempt, Result, Trials
from plyground.system.console import duration, say
from plyground.system.workers import Workers

SECONDS_BETWEEN_LOOKS = 1


def model_folder(models: Path, number: int) -> Path:
    return models / f"t{number:02}"


def run_trials(
    ledger: Ledger,
    trials: Trials,
    workers: Workers,
    models: Path | None = None,
    on_finish: Callable[[Result], None] = lambda _: None,
) -> list[Result]:
    """Go on until every trial has finished, here or in another process. Trained models are kept in `models`."""
    attempts: list[Attempt] = []
    started, already, total = time.monotonic(), len(ledger.results()), ledger.plan.total
    with ledger.heartbeats():
        while len(ledger.results()) < total:
            while len(attempts) < workers.count and (attempt := ledger.claim()):
                attempts.append(attempt)
            if not attempts:
                time.sleep(SECONDS_BETWEEN_LOOKS)
                continue
            outcomes = trials.advance(attempts, ledger.plan, workers)
            for attempt, outcome in zip(attempts, outcomes, strict=True):
                if models and outcome.model:  # before the storage hears of it, so a finished trial has its model
                    outcome.model.save(model_folder(models, attempt.number))
                ledger.record(attempt.number, outcome)
            going_on = [
                attempt._replace(carried=outcome.carried)
                for attempt, outcome in zip(attempts, outcomes, strict=True)
                if ledger.settle(attempt.number, outcome)
            ]
            results = ledger.results()
            ended = {attempt.number for attempt in attempts} - {attempt.number for attempt in going_on}
            for result in (result for result in results if result.number in ended):
                left = (time.monotonic() - started) * (total - len(results)) / (len(results) - already)
                say(f"{ledger.plan.noun} {_line(result)} ({len(results)} of {total} done, {duration(left)} left)")
                on_finish(result)
            attempts = going_on
    return ledger.results()


def _line(result: Result) -> str:
    ending = result.failure or f"{result.score:.1%}" + (", pruned" if result.state == "pruned" else "")
    return f"{result.number}, {describe(result.setting)}: {ending}"

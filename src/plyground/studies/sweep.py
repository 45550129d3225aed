"""A study from start to end: its trials, their confirmation, the report and the MLflow runs."""

import time
from collections.abc import Callable
from pathlib import Path

from plyground.models.devices import explain_device
from plyground.pipelines.layout import store_folder
from plyground.pipelines.params import Params
from plyground.pipelines.store import project_store
from plyground.studies.confirm import StudyFindings, compare_settings, finalists, replay_plan
from plyground.studies.design import Design
from plyground.studies.report import claim_folder, write_report
from plyground.studies.space import describe
from plyground.studies.storage import Storage, TrialQueue
from plyground.studies.track import StudyMirror
from plyground.studies.trials import Plan, Result, RunningTrial, Trials, model_folder
from plyground.system.console import duration, say
from plyground.system.errors import UserError
from plyground.system.workers import Workers

POLL_SECONDS = 1


def run_sweep(params: Params, design: Design, out: Path) -> StudyFindings:
    """Run a study in the project in the current folder, write its report to `out`, and send it to MLflow."""
    claim_folder(out)
    models = Path("models", "sweeps", design.plan.name)
    storage = Storage(store_folder(Path()), params.sweep.storage)
    explain_device(params.device)
    with storage.open():
        with params.match_pool() as workers:
            mirror = StudyMirror(design, project_store(params), params.tracking, storage, models)
            say(f"{design.plan.name}: trials 0 to {design.plan.total - 1}, against {design.settings.opponent}")
            with mirror.measured():
                findings = run_study(design, storage, workers, models, mirror.send_if_reachable)
        with storage.exclusive():  # a process that shared the study writes the same files
            write_report(findings, out)
        try:
            mirror.finish(findings, out)
        except UserError as error:
            raise type(error)(
                f"{error} The trials, their models and {(out / 'report.md').as_posix()} are all saved. Run again when "
                "MLflow works: only the sending is repeated."
            ) from None
    return findings


def run_study(
    design: Design,
    storage: Storage,
    workers: Workers,
    models: Path | None = None,
    on_finish: Callable[[Result], None] = lambda _: None,
) -> StudyFindings:
    """Run the trials that are left, and then replay the current setting and the finalists to compare them."""
    trials = design.trials
    settings = design.settings

    def queue_for(plan: Plan) -> TrialQueue:
        return TrialQueue(storage, plan, design.space, trials.cost_is_an_objective, trials.cost_name.split()[0])

    def finished(result: Result) -> None:
        on_finish(result)
        _check_current(design, [result])

    queue = queue_for(design.plan)
    _check_current(design, queue.results())
    results = run_trials(queue, trials, workers, models, finished)
    _check_current(design, results)
    if design.kind == "grid":  # no run was chosen by its score, so all are fair evidence
        candidates = compare_settings(results, design.combinations, settings.games, ranked=True)
        return StudyFindings(design, results, candidates, queue.study)
    compared = [design.current, *finalists(trials, results, settings.finalists)]
    if len(compared) == 1:
        return StudyFindings(design, results, compare_settings(results[:1], compared, settings.games), queue.study)
    plan = replay_plan(design.plan.name, compared, design.replays, settings.confirmation_games)
    say("Confirmation: the current setting and the finalists, on fresh seeds")
    replays = run_trials(queue_for(plan), trials, workers)
    return StudyFindings(design, results, compare_settings(replays, compared, plan.games), queue.study)


def _check_current(design: Design, results: list[Result]) -> None:
    if design.kind != "grid" and results and results[0].number == 0 and results[0].failure:
        raise UserError(f"Trial 0, the current setting, failed: {results[0].failure}")


def run_trials(
    queue: TrialQueue,
    trials: Trials,
    workers: Workers,
    models: Path | None = None,
    on_finish: Callable[[Result], None] = lambda _: None,
) -> list[Result]:
    """Run a trial on each worker until all have finished, here or elsewhere. Trained models are kept in `models`."""
    running: list[RunningTrial] = []
    started = time.monotonic()
    done_before = len(queue.results())
    total = queue.plan.total
    with queue.heartbeats():
        while len(queue.results()) < total:
            while len(running) < workers.count and (trial := queue.claim()):
                running.append(trial)
            if not running:
                time.sleep(POLL_SECONDS)
                continue
            outcomes = trials.advance(running, queue.plan, workers)
            for trial, outcome in zip(running, outcomes, strict=True):
                if models and outcome.model:  # before the outcome is stored, so a finished trial has its model
                    outcome.model.save(model_folder(models, trial.number))
                queue.record(trial.number, outcome)
            continuing = [
                trial._replace(carried=outcome.carried)
                for trial, outcome in zip(running, outcomes, strict=True)
                if queue.end_or_continue(trial.number, outcome)
            ]
            results = queue.results()
            ended = {trial.number for trial in running} - {trial.number for trial in continuing}
            for result in (result for result in results if result.number in ended):
                left = (time.monotonic() - started) * (total - len(results)) / (len(results) - done_before)
                say(f"{queue.plan.noun} {_summary(result)} ({len(results)} of {total} done, {duration(left)} left)")
                on_finish(result)
            running = continuing
    return queue.results()


def _summary(result: Result) -> str:
    ending = result.failure or f"{result.score:.1%}" + (", pruned" if result.state == "pruned" else "")
    return f"{result.number}, {describe(result.setting)}: {ending}"

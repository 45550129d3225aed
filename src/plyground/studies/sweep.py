"""A study from start to end: the trials, the confirmation, the report and the MLflow runs."""

from collections.abc import Callable
from pathlib import Path

from plyground.console import say
from plyground.errors import TrackingUnreachableError, UserError
from plyground.models.devices import resolve_device
from plyground.stages.layout import store_folder
from plyground.stages.params import Params
from plyground.stages.store import project_store
from plyground.studies.confirmation import finalists, replay_plan, weigh
from plyground.studies.design import Design
from plyground.studies.findings import StudyFindings
from plyground.studies.ledger import Ledger
from plyground.studies.loop import run_trials
from plyground.studies.report import write_report
from plyground.studies.storage import Storage
from plyground.studies.track import StudyMirror
from plyground.studies.trials import Result
from plyground.workers import Workers


def run_sweep(params: Params, design: Design, out: Path) -> StudyFindings:
    """In the project in the current folder. The report goes to `out`."""
    out.mkdir(parents=True, exist_ok=True)  # fail before the trials, not after
    models = Path("models", "sweeps", design.plan.name)
    storage = Storage(store_folder(Path()), params.sweep.storage)
    on_gpu = design.kind != "play" and resolve_device(params.device) != "cpu"
    with storage.open():
        with params.pool(on_gpu) as workers:
            mirror = StudyMirror(design, project_store(params), params.tracking, storage, models)
            say(f"{design.plan.name}: {design.plan.total} trials against {design.settings.opponent}")
            findings = conduct(design, storage, workers, models, mirror.send_if_reachable)
        with storage.exclusive():  # a process that shared the study writes the same files
            write_report(findings, out)
        try:
            mirror.finish(findings, out)
        except TrackingUnreachableError as error:
            raise TrackingUnreachableError(
                f"{error} The trials, their models and {(out / 'report.md').as_posix()} are all saved. Run again when "
                "it is back: only the sending is repeated."
            ) from None
    return findings


def conduct(
    design: Design,
    storage: Storage,
    workers: Workers,
    models: Path | None = None,
    on_finish: Callable[[Result], None] = lambda _: None,
) -> StudyFindings:
    trials, settings = design.trials, design.settings
    ledger = Ledger(storage, design.plan, design.space, trials.cost_is_an_objective)
    results = run_trials(ledger, trials, workers, models, on_finish)
    if design.kind == "grid":  # nothing was chosen, so its own runs are fair evidence
        return StudyFindings(design, results, weigh(results, design.compared, settings.games), ledger.study)
    if results[0].failure:
        raise UserError(f"Trial 0, the current setting, failed: {results[0].failure}")
    compared = [*design.compared, *finalists(trials, results, settings.finalists)]
    plan = replay_plan(design.plan.name, compared, design.replays, settings.confirmation_games)
    say(f"Confirmation: the current setting and {len(compared) - 1} finalists, on fresh seeds")
    replays = run_trials(Ledger(storage, plan, design.space, trials.cost_is_an_objective), trials, workers)
    return StudyFindings(design, results, weigh(replays, compared, plan.games), ledger.study)

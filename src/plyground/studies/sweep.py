"""A study from start to end: the trials, the confirmation, the report and the MLflow runs."""

from collections.abc import Callable
from pathlib import Path

from plyground.models.devices import explain_device
from plyground.stages.layout import store_folder
from plyground.stages.params import Params
from plyground.stages.store import project_store
from plyground.studies.confirmation import finalists, replay_plan, weigh
from plyground.studies.design import Design
from plyground.studies.findings import StudyFindings
from plyground.studies.ledger import Ledger
from plyground.studies.loop import run_trials
from plyground.studies.report import claim_folder, write_report
from plyground.studies.storage import Storage
from plyground.studies.track import StudyMirror
from plyground.studies.trials import Result
from plyground.system.console import say
from plyground.system.errors import UserError
from plyground.system.workers import Workers


def run_sweep(params: Params, design: Design, out: Path) -> StudyFindings:
    """In the project in the current folder. The report goes to `out`."""
    claim_folder(out)
    models = Path("models", "sweeps", design.plan.name)
    storage = Storage(store_folder(Path()), params.sweep.storage)
    explain_device(params.device)
    with storage.open():
        with params.match_pool() as workers:
            mirror = StudyMirror(design, project_store(params), params.tracking, storage, models)
            say(f"{design.plan.name}: trials 0 to {design.plan.total - 1}, against {design.settings.opponent}")
            findings = conduct(design, storage, workers, models, mirror.send_if_reachable)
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


def conduct(
    design: Design,
    storage: Storage,
    workers: Workers,
    models: Path | None = None,
    on_finish: Callable[[Result], None] = lambda _: None,
) -> StudyFindings:
    trials, settings = design.trials, design.settings
    ledger = Ledger(storage, design.plan, design.space, trials.cost_is_an_objective)

    def finished(result: Result) -> None:
        on_finish(result)
        _check_current(design, [result])

    _check_current(design, ledger.results())
    results = run_trials(ledger, trials, workers, models, finished)
    _check_current(design, results)
    if design.kind == "grid":  # no run was chosen by its score, so all are fair evidence
        return StudyFindings(design, results, weigh(results, design.combinations, settings.games, True), ledger.study)
    compared = [design.current, *finalists(trials, results, settings.finalists)]
    if len(compared) == 1:
        return StudyFindings(design, results, weigh(results[:1], compared, settings.games), ledger.study)
    plan = replay_plan(design.plan.name, compared, design.replays, settings.confirmation_games)
    say("Confirmation: the current setting and the finalists, on fresh seeds")
    replays = run_trials(Ledger(storage, plan, design.space, trials.cost_is_an_objective), trials, workers)
    return StudyFindings(design, results, weigh(replays, compared, plan.games), ledger.study)


def _check_current(design: Design, results: list[Result]) -> None:
    if design.kind != "grid" and results and results[0].number == 0 and results[0].failure:
        raise UserError(f"Trial 0, the current setting, failed: {results[0].failure}")

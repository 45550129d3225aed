"""The stages that present a run's results: writing its report, and mirroring its files into MLflow.

A stage that DVC restores from its cache does not run, so it could log nothing. Stages therefore only write files,
and declare which of them MLflow keeps. `track` and `finish` copy whatever the MLflow run still lacks.
"""

import json
import os
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from plyground.games.registry import load_game
from plyground.learning.alphazero import generation_name
from plyground.models.folder import load_model
from plyground.pipelines.kinds import pipeline_of
from plyground.pipelines.layout import LISTING, METRICS, PLOTS, RECEIPTS, REPORT, SYSTEM_METRICS, Layout, fill_in
from plyground.pipelines.params import PipelineParams
from plyground.pipelines.stage import ALL_SETTINGS, Output, Points, Step, stage
from plyground.system.console import say
from plyground.system.errors import TrackingUnreachableError, UserError
from plyground.system.files import digest, read_json, read_text, write_json, write_text
from plyground.tracking.system_metrics import record_system_metrics

if TYPE_CHECKING:
    from plyground.reports.pages import Report
    from plyground.tracking.mirror import Mirror

REPORT_OUTPUTS = [Output(REPORT, artifacts="report"), Output(PLOTS, artifacts="report"), Output(METRICS, "metrics")]
FINAL_RECEIPT = f"{RECEIPTS}.txt"
EDITED_FILES = ("--no-optional-locks", "status", "--porcelain", "--untracked-files=no", "--", ":/", ":!dvc.lock")
"""Git's arguments to list what differs from the commit, apart from the file that the run itself rewrites."""


def write_report(report: "Report", params: PipelineParams, layout: Layout) -> None:
    """Write `REPORT_OUTPUTS`. The page ends with the run's parameters, in which files go by their bare names."""
    values = params.of_the_run() | {"game": layout.game}
    if "data.files" in values:
        values["data.files"] = [Path(name).name for name in values["data.files"]]
    report.save(layout.path(REPORT), layout.path(PLOTS), values)
    write_json(layout.path(METRICS), report.metrics)
    for warning in report.warnings:
        say(f"Warning: {warning}")


def receipt(name: str) -> Output:
    return Output(f"{RECEIPTS}/{name}.txt", "receipt")


def curve_points(prefix: str) -> Callable[[Any, str], Points]:
    """For `Output.points`: a training curve, whose rows each have a `step`, as metrics called PREFIX/NAME."""

    def points(figures: dict[str, Any], _: str) -> Points:
        return {
            int(row["step"]): {f"{prefix}/{key}": row[key] for key in row if key != "step"} for row in figures["curve"]
        }

    return points


@stage(settings=[ALL_SETTINGS, "tracking"], outputs=[receipt("${key}")])
def track(params: PipelineParams, layout: Layout, argument: int | str = "") -> None:
    """Mirror into MLflow the stages that made this one's inputs."""
    from plyground.tracking.ui import run_link, say_link

    key = generation_name(argument) if isinstance(argument, int) else argument
    steps = list(pipeline_of(params).steps(params, layout))
    step = next(one for one in steps if (one.stage.command, one.argument) == ("track", key))
    sources = [other for other in steps if step.reads_from(other)]
    try:
        with _mirrored(params, layout, sources) as mirror:
            run_id = mirror.run_id
        if mirror.is_new:
            say_link(mirror.store, "Follow the run", run_link(mirror.store, mirror.run))
    except TrackingUnreachableError as error:
        say(f"Warning: {error} The run goes on, and its last stage sends whatever is missing.")
        run_id = "not sent"
    for path in step.outputs:
        write_text(path, run_id + "\n")


@stage(settings=["tracking"], inputs=[RECEIPTS, REPORT, PLOTS, METRICS], outputs=[Output(FINAL_RECEIPT, "receipt")])
def finish(params: PipelineParams, layout: Layout) -> None:
    """Complete the MLflow run, register the best model, and let it play for the `champion` alias."""
    from plyground.pipelines.champion import challenge
    from plyground.tracking.mirror import BEST
    from plyground.tracking.registry import Registry
    from plyground.tracking.ui import run_link, say_link

    steps = list(pipeline_of(params).steps(params, layout))
    best = load_model(layout.best_model, load_game(params.game)).digest
    names = {hashed: path.name for path, hashed in _models(params, layout, steps).items()}
    report = layout.path(REPORT).as_posix()
    try:
        with _mirrored(params, layout, steps) as mirror:
            mirror.log_summary({f"best/{key}": value for key, value in read_json(layout.path(METRICS)).items()})
            mirror.show_plots(layout.path(PLOTS), "report")
            mirror.tag(BEST, names[best])
            mirror.finish()
        registry = Registry(mirror.store, layout.game)
        challenge(params, layout, registry, registry.register(mirror.run_id, names[best], best))
    except TrackingUnreachableError as error:
        raise TrackingUnreachableError(
            f"{error} The games, the models and {report} are all saved. Run again when it is back, "
            "or with another tracking.uri: only the sending is repeated."
        ) from None
    write_text(layout.path(FINAL_RECEIPT), mirror.run_id + "\n")
    say(f"Done. The report is {report}.")
    say_link(mirror.store, "See the run", run_link(mirror.store, mirror.run))
    say(f"To play it: plyground play {layout.game} --player {params.player_text(layout.best_model)}")


def measured(step: Step, params: PipelineParams, layout: Layout) -> AbstractContextManager[None]:
    """Return a context that records system metrics for the MLflow run while a step works.

    They are no output of the step, since they differ each time. A step that DVC restores from its cache adds none.
    """
    if step.stage.command in ("prepare", "track", "finish") or not layout.path(LISTING, "experiment").exists():
        return nullcontext()
    return record_system_metrics(layout.path(SYSTEM_METRICS, _identity(_settings(params), layout)))


def _settings(params: PipelineParams) -> dict[str, Any]:
    """The parameters of the MLflow run. A longer run of the same settings is the same run."""
    return {key: value for key, value in params.of_the_run().items() if key != "generations"}


def _identity(settings: dict[str, Any], layout: Layout) -> str:
    """The hash of a run's settings and code, by which its MLflow run is found."""
    return digest(json.dumps(settings), read_text(layout.path(LISTING, "experiment")))


def _models(params: PipelineParams, layout: Layout, steps: Sequence[Step]) -> dict[Path, str]:
    """The folders of the declared models that these steps read or write, each with its digest."""
    used = {path for step in steps for path in (*step.inputs, *step.outputs)}
    return {
        path: load_model(path, load_game(params.game)).digest
        for step in pipeline_of(params).steps(params, layout)
        for path, output in step.outputs.items()
        if output.kind == "model" and path in used
    }


@contextmanager
def _mirrored(params: PipelineParams, layout: Layout, steps: Sequence[Step]) -> Iterator["Mirror"]:
    """Find or start the MLflow run, send it these steps' models, metrics, datasets and files, and yield it."""
    from plyground.tracking.mirror import DVC_EXPERIMENT, SETTING, Mirror
    from plyground.tracking.store import Store

    settings = _settings(params)
    identity = _identity(settings, layout)
    tags = origin_tags(layout.root) | {SETTING: _identity(settings | {"seed": 0}, layout)[:6]}
    chosen_name = params.tracking.run_name
    if experiment := os.environ.get("DVC_EXP_NAME"):
        chosen_name = experiment
        tags[DVC_EXPERIMENT] = experiment
    name = chosen_name or f"{params.network.label}-{identity[:6]}"
    models = _models(params, layout, steps)
    store = Store(layout.store, params.tracking.uri)
    with store.open() as client:
        mirror = Mirror(store, client, params.tracking.experiment or layout.game, identity)
        digests = {path.name: hashed for path, hashed in models.items()}
        mirror.attach(name, settings, tags, digests, rename=bool(chosen_name))
        mirror.log_points(metrics_of(steps))
        mirror.log_system_metrics(layout.path(SYSTEM_METRICS, identity))
        for path, hashed in models.items():
            mirror.log_model(path, hashed)
        for step in steps:
            for path, output in step.outputs.items():
                if output.artifacts:
                    mirror.log_file(path, fill_in(output.artifacts, key=step.argument))
                if output.dataset:
                    mirror.log_dataset(path, layout.root, output.dataset)
        yield mirror


def end_run(params: PipelineParams, layout: Layout, steps: Sequence[Step], status: str) -> str | None:
    """End the MLflow run after these steps, even if `finish` is not among them, and return its id.

    A run that had finished before and has gained nothing keeps its status. If MLflow fails, this only warns.
    """
    from plyground.tracking.mirror import BEST
    from plyground.tracking.ui import run_link, say_link

    try:
        with _mirrored(params, layout, steps) as mirror:
            if status == "FINISHED":
                best = load_model(layout.best_model, load_game(params.game)).digest
                names = {hashed: path.name for path, hashed in _models(params, layout, steps).items()}
                mirror.tag(BEST, names[best])
            if mirror.run.info.status != "FINISHED":
                mirror.finish(status)
                say_link(mirror.store, "See the run", run_link(mirror.store, mirror.run))
            return mirror.run_id
    except UserError as error:
        say(f"Warning: {error} The run's files are saved, and the same call sends whatever is missing.")
        return None


def metrics_of(steps: Sequence[Step]) -> Points:
    """Read the MLflow metrics in these finished steps' outputs."""
    points: Points = {}
    for step in steps:
        for path, output in step.outputs.items():
            if output.points:
                for number, metrics in output.points(read_json(path), step.argument).items():
                    points.setdefault(number, {}).update(metrics)
    return points


def origin_tags(root: Path) -> dict[str, str]:
    """The MLflow tags that say which Plyground made a run and, in a git repository, from which commit."""
    tags = {"mlflow.source.name": "plyground", "mlflow.source.type": "LOCAL", "plyground.version": version("plyground")}
    if commit := _ask_git(root, "rev-parse", "HEAD"):
        tags["mlflow.source.git.commit"] = commit
        tags["mlflow.source.git.dirty"] = "true" if _ask_git(root, *EDITED_FILES) else "false"
        if branch := _ask_git(root, "branch", "--show-current"):
            tags["mlflow.source.git.branch"] = branch
    return tags


def _ask_git(root: Path, *arguments: str) -> str:
    """What git prints, or nothing if git or the repository is missing. `plyground run` needs neither."""
    try:
        answer = subprocess.run(["git", *arguments], cwd=root, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return ""
    return answer.stdout.decode(errors="replace").strip()

"""Mirroring a study into MLflow: a parent run, with a child for each trial."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from plyground.pipelines.track import origin_tags
from plyground.studies.confirm import StudyFindings
from plyground.studies.design import Design
from plyground.studies.report import FILES, PLOTS
from plyground.studies.space import describe
from plyground.studies.storage import Storage
from plyground.studies.trials import CHECKPOINTS, Result, model_folder
from plyground.system.console import say
from plyground.system.errors import UserError
from plyground.system.files import digest_path
from plyground.tracking.mirror import PARENT, SETTING, Mirror
from plyground.tracking.settings import TrackingSettings
from plyground.tracking.store import Store
from plyground.tracking.system_metrics import record_system_metrics
from plyground.tracking.ui import comparison_link, run_link, say_link

STATUSES = {"complete": "FINISHED", "pruned": "KILLED", "failed": "FAILED"}
COMPARED_TRIALS = 12
"""The most trials in the link to their comparison, which holds each one's id."""


class StudyMirror:
    def __init__(
        self, design: Design, store: Store, settings: TrackingSettings, storage: Storage, models: Path
    ) -> None:
        self.design = design
        self.store = store
        self.experiment = settings.experiment or design.game.name
        self.storage = storage
        self.models = models
        self.tags = origin_tags(Path())
        self.system_metrics = store.folder / "system_metrics" / f"{design.plan.name}.jsonl"
        self.sent: dict[int, str] = {}
        """The id of each trial's run, by the trial's number."""
        self.is_reachable = True
        self.send_if_reachable(None)

    def measured(self) -> AbstractContextManager[None]:
        """Return a context that records system metrics. They go to the parent run, since trials share the machine."""
        return record_system_metrics(self.system_metrics)

    def send_if_reachable(self, result: Result | None) -> None:
        """Send a finished trial. After one failure nothing is sent until `finish`, so a dead server slows no trial."""
        try:
            if self.is_reachable:
                with self._parent_run() as parent:
                    if result:
                        self._send_trial(parent, result)
                    else:
                        say_link(self.store, "Follow the study", run_link(self.store, parent.run))
        except UserError as error:
            say(f"Warning: {error} The study goes on, and at its end sends whatever is missing.")
            self.is_reachable = False

    def finish(self, findings: StudyFindings, report: Path) -> None:
        """Send the trials that are missing, the summary and the report, end the parent run, and print its links."""
        best = findings.best
        with self._parent_run() as parent:
            for result in findings.results:
                if result.number not in self.sent:
                    self._send_trial(parent, result)
            if self.design.kind == "grid":
                for candidate in findings.candidates:
                    for result in candidate.results:
                        self._send_trial(parent, result, _as_metrics(candidate.figures, "setting/"))
            parent.log_summary(_as_metrics(best.figures, "best/") | {"confirmed": findings.confirmed})
            parent.tag("best", describe(best.setting))
            for name in FILES:
                parent.log_file(report / name, "report")
            parent.show_plots(report / PLOTS, "report")
            parent.finish()
        complete = [result for result in findings.results if result.state == "complete"]
        highest = sorted(complete, key=lambda result: -result.score)[:COMPARED_TRIALS]
        comparison = comparison_link(self.store, [self.sent[result.number] for result in highest])
        say_link(self.store, "See the study", run_link(self.store, parent.run))
        say_link(self.store, f"Compare its {len(highest)} highest-scoring trials", comparison)

    @contextmanager
    def _parent_run(self) -> Iterator[Mirror]:
        name = self.design.plan.name
        with self.storage.exclusive(), self.store.open() as client:  # or two machines could each start a parent
            parent = Mirror(self.store, client, self.experiment, name)
            parent.attach(name, self.design.parameters(), self.tags, {})
            parent.log_system_metrics(self.system_metrics)
            yield parent

    def _send_trial(self, parent: Mirror, result: Result, summary: dict[str, float] | None = None) -> None:
        name = f"{self.design.plan.name}-t{result.number:02}"
        child = Mirror(self.store, parent.client, self.experiment, name)
        tags = self.tags | {PARENT: parent.run_id, SETTING: describe(result.setting), "state": result.state}
        child.attach(name, self.design.trials.parameters(result), tags, {})
        if result.failure:
            child.tag("failure", result.failure)
        else:
            points = {step: {"score": score} for step, score in result.curve.items()}
            last = max(points, default=CHECKPOINTS)
            child.log_points(points | {last: {"score": result.score, "cost": result.cost, **result.figures}})
            parent.log_points({result.number: {"trial/score": result.score}})
        child.log_summary(summary or {})
        if (folder := model_folder(self.models, result.number)).exists():  # else another machine holds and sends it
            child.log_model(folder, digest_path(folder))
        child.finish(STATUSES[result.state])
        self.sent[result.number] = child.run_id


def _as_metrics(figures: dict[str, float | None], prefix: str) -> dict[str, float]:
    """The figures that are known, under a prefix. The baseline gets a gain of 0, to replace any earlier gain."""
    figures = dict.fromkeys(("gain", "gain_low", "gain_high"), 0.0) | figures
    return {prefix + key: value for key, value in figures.items() if value is not None}

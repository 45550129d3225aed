"""Copying results into an MLflow run. Every call adds only what is missing, so any of them can be repeated."""

import shutil
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode

from mlflow import active_run
from mlflow.entities import Metric, Param
from mlflow.exceptions import MlflowException

from plyground.tracking.datasets import describe_dataset
from plyground.tracking.flavor import write_flavor
from plyground.tracking.store import Store
from plyground.tracking.system_metrics import CPU, read_system_metrics

IDENTITY = "plyground.identity"
MODEL_DIGEST = "plyground.model"
BEST = "plyground.best"
PARENT = "mlflow.parentRunId"
DESCRIPTION = "mlflow.note.content"
DVC_EXPERIMENT = "dvc.experiment"
SETTING = "setting"
"""Equal for runs that differ in nothing but their seed, so that MLflow can group by it."""


def experiment_id(store: Store, client: Any, name: str) -> str:
    """Return the id of the experiment of this name, which is created or restored if need be."""
    name = store.experiment_name(name)
    found = client.get_experiment_by_name(name)
    if found is None:
        return str(client.create_experiment(name, store.artifact_location()))
    if found.lifecycle_stage == "deleted":
        client.restore_experiment(found.experiment_id)
    return str(found.experiment_id)


class Mirror:
    """The one MLflow run of an `identity`, which is a hash of whatever decides the results. Call `attach` first."""

    def __init__(self, store: Store, client: Any, experiment: str, identity: str) -> None:
        self.store = store
        self.client = client
        self.identity = identity
        self.experiment_id = experiment_id(store, client, experiment)
        self.run: Any = None
        self.is_new = False
        """Whether `attach` had to start the run."""

    @property
    def run_id(self) -> str:
        return str(self.run.info.run_id)

    def attach(
        self,
        name: str,
        params: Mapping[str, Any],
        tags: Mapping[str, str],
        models: Mapping[str, str],
        rename: bool = False,
    ) -> None:
        """Find the run, or start it. `models` maps names to the digests of the models about to be mirrored.

        A run that is found keeps its name, which the user may have chosen, unless `rename` is true.

        A run that holds other weights under those names came from training that did not repeat exactly, as on
        a GPU. It is kept as it is, and a new run takes over the identity.

        A DVC experiment has a run of its own, even with the settings of a finished one. It does take over a run
        that was cut short, because DVC names the second try anew.
        """
        experiment = tags.get(DVC_EXPERIMENT)
        runs = self.client.search_runs([self.experiment_id], f"tags.`{IDENTITY}` = '{self.identity}'")
        candidates = [run for run in runs if run.data.tags.get(DVC_EXPERIMENT) == experiment]
        if experiment and not candidates:
            candidates = [run for run in runs if run.info.status != "FINISHED"][:1]
        for run in candidates:
            if all(run.data.tags.get(f"{MODEL_DIGEST}.{key}", digest) == digest for key, digest in models.items()):
                self.run = run
            else:
                self.client.delete_tag(run.info.run_id, IDENTITY)
        if self.run is None:
            tags = {IDENTITY: self.identity, **self._users_parent(), **tags}
            self.run = self.client.create_run(self.experiment_id, tags=tags, run_name=name)
            self.is_new = True
        if rename and self.run.info.run_name != name:
            self.client.update_run(self.run_id, name=name)
        if experiment:
            self.tag(DVC_EXPERIMENT, experiment)
        if new := [Param(key, str(value)) for key, value in params.items() if key not in self.run.data.params]:
            self.client.log_batch(self.run_id, params=new)

    def _users_parent(self) -> dict[str, str]:
        """Return the tag that nests a run under the user's own `mlflow.start_run()`, if that is in this store."""
        if (users_run := active_run()) is None:
            return {}
        try:
            return {PARENT: self.client.get_run(users_run.info.run_id).info.run_id}
        except MlflowException:
            return {}

    def log_points(self, steps: Mapping[int, Mapping[str, float]]) -> None:
        """Log each step's metrics, except those that the run has. MLflow itself would log a point twice."""
        now = int(time.time() * 1000)
        missing = []
        for key in {key for points in steps.values() for key in points}:
            history = self.client.get_metric_history(self.run_id, key) if key in self.run.data.metrics else []
            logged = {point.step for point in history}
            new = [step for step in steps if key in steps[step] and step not in logged]
            missing += [Metric(key, steps[step][key], now, step) for step in new]
        if missing:
            self.client.update_run(self.run_id, status="RUNNING")
            self.client.log_batch(self.run_id, metrics=missing)
            self.run = self.client.get_run(self.run_id)

    def log_curve(self, name: str, curve: Sequence[Mapping[str, float]]) -> None:
        """Log a curve, whose points each have a `step`, as the metrics `name/KEY`."""
        self.log_points({int(at["step"]): {f"{name}/{key}": at[key] for key in at if key != "step"} for at in curve})

    def log_summary(self, figures: Mapping[str, float]) -> None:
        """Log figures that may be revised later. A revision takes the next step, and MLflow shows the last step."""
        if any(self.run.data.metrics.get(key) != value for key, value in figures.items()):
            steps = (point.step for key in figures for point in self.client.get_metric_history(self.run_id, key))
            self.log_points({max(steps, default=-1) + 1: figures})

    def log_system_metrics(self, file: Path) -> None:
        """Log the samples that `record_system_metrics` wrote, each at the time when it was taken."""
        samples = read_system_metrics(file)
        logged = {point.timestamp for point in self.client.get_metric_history(self.run_id, CPU)}
        new = enumerate(sorted(samples.keys() - logged), start=len(logged))
        if metrics := [Metric(key, value, at, step) for step, at in new for key, value in samples[at].items()]:
            self.client.log_batch(self.run_id, metrics=metrics)

    def log_dataset(self, path: Path, root: Path, context: str) -> None:
        """List a file or a folder of shards among the run's datasets. MLflow itself ignores one that is listed."""
        if dataset := describe_dataset(path, root, context):
            self.client.log_inputs(self.run_id, [dataset])

    def show_plots(self, folder: Path, artifacts: str) -> None:
        """Show a folder's PNG files in the run's description, unless the user has written one.

        The folder must be among the run's artifacts, inside `artifacts`. MLflow's image charts are no use here,
        because they hide each image below a list of all the run's parameters.
        """
        images = []
        for plot in sorted(folder.glob("*.png")):
            query = urlencode({"path": f"{artifacts}/{folder.name}/{plot.name}", "run_uuid": self.run_id})
            images.append(f"![{plot.stem}](get-artifact?{query})")
        lines = self.run.data.tags.get(DESCRIPTION, "").splitlines()
        if all(line.startswith("![") for line in lines):
            self.tag(DESCRIPTION, "\n".join(images))

    def log_file(self, path: Path, folder: str) -> None:
        """Copy a file or a whole folder into a folder of the run's artifacts."""
        self.client.log_artifact(self.run_id, str(path), folder)

    def log_model(self, folder: Path, digest: str) -> None:
        """Copy a model to `models/NAME`, as an MLflow model. Its tag is set last, so a cut-off copy is made again."""
        tag = f"{MODEL_DIGEST}.{folder.name}"
        if self.run.data.tags.get(tag) != digest:
            with TemporaryDirectory() as scratch:
                copy = Path(scratch, folder.name)
                write_flavor(copy)
                shutil.copytree(folder, copy, dirs_exist_ok=True)
                self.log_file(copy, "models")
            self.tag(tag, digest)

    def tag(self, key: str, value: str) -> None:
        self.client.set_tag(self.run_id, key, value)

    def finish(self, status: str = "FINISHED") -> None:
        self.client.set_terminated(self.run_id, status)

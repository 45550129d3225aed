"""Copying results into an MLflow run. Every call adds only what is missing, so any of them can be repeated."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mlflow.entities import Metric, Param

from plyground.tracking.store import Store

IDENTITY = "plyground.identity"
MODEL_DIGEST = "plyground.model"
BEST = "plyground.best"
PARENT = "mlflow.parentRunId"
DVC_EXPERIMENT = "dvc.experiment"
SETTING = "setting"
"""Equal for runs that differ in nothing but their seed, so that MLflow can group by it."""


class Mirror:
    """The one MLflow run of an `identity`, which is a hash of whatever decides the results. Call `attach` first."""

    def __init__(self, store: Store, client: Any, experiment: str, identity: str) -> None:
        self.store = store
        self.client = client
        self.identity = identity
        experiment = store.experiment_name(experiment)
        found = client.get_experiment_by_name(experiment)
        if found is not None and found.lifecycle_stage == "deleted":
            client.restore_experiment(found.experiment_id)
        location = store.artifact_location()
        self.experiment_id = found.experiment_id if found else client.create_experiment(experiment, location)
        self.run: Any = None

    @property
    def run_id(self) -> str:
        return str(self.run.info.run_id)

    def attach(self, name: str, params: Mapping[str, Any], tags: Mapping[str, str], models: Mapping[str, str]) -> None:
        """Find the run, or start it. `models` maps names to the digests of the models about to be mirrored.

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
            self.run = self.client.create_run(self.experiment_id, tags={IDENTITY: self.identity, **tags}, run_name=name)
        if self.run.info.run_name != name:
            self.client.update_run(self.run_id, name=name)
        if experiment:
            self.tag(DVC_EXPERIMENT, experiment)
        if new := [Param(key, str(value)) for key, value in params.items() if key not in self.run.data.params]:
            self.client.log_batch(self.run_id, params=new)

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

    def log_file(self, path: Path, folder: str) -> None:
        """Copy a file or a whole folder into a folder of the run's artifacts."""
        self.client.log_artifact(self.run_id, str(path), folder)

    def log_model(self, folder: Path, digest: str) -> None:
        """Copy a model to `models/NAME`. Its tag is set last, so a copy that was cut short is made again."""
        tag = f"{MODEL_DIGEST}.{folder.name}"
        if self.run.data.tags.get(tag) != digest:
            self.log_file(folder, "models")
            self.tag(tag, digest)

    def tag(self, key: str, value: str) -> None:
        self.client.set_tag(self.run_id, key, value)

    def finish(self, status: str = "FINISHED") -> None:
        self.client.set_terminated(self.run_id, status)

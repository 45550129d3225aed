"""One MLflow run as a mirror of files. Every call adds only what is missing, so any of them can be repeated."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mlflow.entities import Metric, Param

from plyground.tracking.store import Store

IDENTITY = "plyground.identity"
MODEL_DIGEST = "plyground.model"


class Mirror:
    def __init__(self, store: Store, client: Any, experiment: str, identity: str) -> None:
        """`identity` is a hash of whatever decides the results. There is one run for each."""
        self.client, self.identity = client, identity
        found = client.get_experiment_by_name(experiment)
        if found is not None and found.lifecycle_stage == "deleted":
            client.restore_experiment(found.experiment_id)
        self.experiment_id = (
            found.experiment_id if found else client.create_experiment(experiment, store.artifact_location())
        )
        self.run: Any = None

    @property
    def run_id(self) -> str:
        return str(self.run.info.run_id)

    def attach(self, name: str, params: Mapping[str, Any], tags: Mapping[str, str], models: Mapping[str, str]) -> None:
        """Find the run, or start it. `models` maps names to the digests of the models about to be mirrored.

        A run that holds other weights under those names came from training that did not repeat exactly, as on
        a GPU. It is kept as it is, and a new run takes over the identity.
        """
        for run in self.client.search_runs([self.experiment_id], f"tags.`{IDENTITY}` = '{self.identity}'"):
            if all(run.data.tags.get(f"{MODEL_DIGEST}.{key}", held) == held for key, held in models.items()):
                self.run = run
            else:
                self.client.delete_tag(run.info.run_id, IDENTITY)
        if self.run is None:
            self.run = self.client.create_run(self.experiment_id, tags={IDENTITY: self.identity, **tags}, run_name=name)
        if self.run.info.run_name != name:
            self.client.update_run(self.run_id, name=name)
        self.client.log_batch(self.run_id, params=[Param(key, str(value)) for key, value in params.items()])

    def log_points(self, steps: Mapping[int, Mapping[str, float]]) -> None:
        """Add metrics by step. MLflow itself would log a point twice if its timestamp differed."""
        now = int(time.time() * 1000)
        missing = []
        for key in {key for points in steps.values() for key in points}:
            history = self.client.get_metric_history(self.run_id, key) if key in self.run.data.metrics else []
            logged = {point.step for point in history}
            missing += [
                Metric(key, points[key], now, step)
                for step, points in steps.items()
                if key in points and step not in logged
            ]
        if missing:
            self.client.update_run(self.run_id, status="RUNNING")
            self.client.log_batch(self.run_id, metrics=missing)
            self.run = self.client.get_run(self.run_id)

    def log_file(self, path: Path, folder: str) -> None:
        """A file or a whole folder, into a folder of the run's artifacts."""
        self.client.log_artifact(self.run_id, str(path), folder)

    def log_model(self, folder: Path, digest: str) -> None:
        """As `models/NAME`. The tag is set last, so a copy that was cut short is made again."""
        tag = f"{MODEL_DIGEST}.{folder.name}"
        if self.run.data.tags.get(tag) != digest:
            self.log_file(folder, "models")
            self.client.set_tag(self.run_id, tag, digest)

    def register(self, name: str, generation: str, digest: str) -> None:
        """Make a logged generation a version of the registered model `name`, unless this run already has."""
        if not self.client.search_registered_models(f"name = '{name}'"):
            self.client.create_registered_model(name, description=f"The best {name} model of each finished run.")
        source = f"{self.run.info.artifact_uri}/models/{generation}"
        if all(version.source != source for version in self.client.search_model_versions(f"run_id = '{self.run_id}'")):
            self.client.create_model_version(
                name, source, self.run_id, {MODEL_DIGEST: digest, "generation": generation}
            )

    def finish(self) -> None:
        self.client.set_terminated(self.run_id)

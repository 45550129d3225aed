"""A game's entry in MLflow's model registry: its versions, and the `champion` alias."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mlflow.exceptions import MlflowException

from plyground.tracking.flavor import MLMODEL, write_flavor
from plyground.tracking.mirror import MODEL_DIGEST
from plyground.tracking.store import Store

CHAMPION = "champion"
CHALLENGE = "challenge"


class Registry:
    def __init__(self, store: Store, name: str) -> None:
        self.store = store
        self.name = name

    def register(self, run_id: str, generation: str, digest: str) -> str:
        """Register a model that a run has logged, unless it is registered already. Returns its version."""
        with self.store.open() as client:
            if not client.search_registered_models(f"name = '{self.name}'"):
                client.create_registered_model(self.name, description="The best model of each finished run.")
            source = f"{client.get_run(run_id).info.artifact_uri}/models/{generation}"
            versions = client.search_model_versions(f"name = '{self.name}'")
            for found in versions:
                if found.source == source:
                    return str(found.version)
            for found in versions:
                _add_missing_flavor(client, found)
            tags = {MODEL_DIGEST: digest, "generation": generation}
            return str(client.create_model_version(self.name, source, run_id, tags).version)

    def champion(self) -> str | None:
        """The version that has the `champion` alias, if any."""
        with self.store.open() as client:
            version = client.get_registered_model(self.name).aliases.get(CHAMPION)
        return None if version is None else str(version)

    def has_challenged(self, version: str) -> bool:
        """Whether the version has played the champion. It may only once, or it would win by luck in the end."""
        with self.store.open() as client:
            return CHALLENGE in client.get_model_version(self.name, version).tags

    def settle(self, version: str, holder: str | None, won: bool, account: str) -> bool:
        """Record a match against `holder`, and move the alias if it was won. False if `holder` has lost the alias."""
        with self.store.open() as client:
            if self.champion() != holder:
                return False
            if won:
                client.set_registered_model_alias(self.name, CHAMPION, version)
            client.set_model_version_tag(self.name, version, CHALLENGE, account)
        return True


def _add_missing_flavor(client: Any, version: Any) -> None:
    """Make a version that Plyground 0.1 stored an MLflow model, by adding files beside its own."""
    if MODEL_DIGEST not in version.tags or "generation" not in version.tags:
        return
    path = f"models/{version.tags['generation']}"
    with suppress(MlflowException), TemporaryDirectory() as scratch:  # its run may have been deleted
        stored = {Path(item.path).name for item in client.list_artifacts(version.run_id, path)}
        if stored and MLMODEL not in stored:
            write_flavor(Path(scratch))
            client.log_artifacts(version.run_id, scratch, path)

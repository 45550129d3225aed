"""The MLflow store that a project's runs went to."""

from pathlib import Path

from plyground.stages.layout import store_folder
from plyground.stages.params_file import read_params
from plyground.tracking.store import Store


def project_store(root: Path) -> Store:
    params = root / "params.yaml"
    return Store(store_folder(root), read_params(params).tracking.uri if params.exists() else None)

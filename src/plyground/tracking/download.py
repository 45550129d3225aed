"""Fetching a model by its `models:/` or `runs:/` URI, or all of a run's files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from plyground.system.errors import UserError, excerpt
from plyground.system.files import atomic, digest
from plyground.tracking.store import Store


def download_model(store: Store, uri: str) -> Path:
    """A local folder for `models:/NAME/VERSION`, `models:/NAME/latest`, `models:/NAME@ALIAS` or `runs:/ID/PATH`."""
    if not store.exists():
        raise UserError(f"Cannot load {uri}: there is no MLflow store in {store.folder}. Run this in the project.")
    scheme, _, address = uri.partition(":/")
    with store.open() as client:
        if scheme == "runs":
            run_id, _, path = address.partition("/")
        else:
            name, _, version = address.partition("/")
            if "@" in name:
                found = client.get_model_version_by_alias(*name.split("@", 1))
            elif version == "latest":
                versions = client.get_registered_model(name).latest_versions
                found = max(versions, key=lambda version: int(version.version), default=None)
            else:
                found = client.get_model_version(name, version) if version.isdigit() else None
            if found is None:
                raise UserError(f"{excerpt(uri)} names no version. Add /latest, /NUMBER or @ALIAS to the model's name.")
            run_id, path = found.run_id, f"models/{found.source.rpartition('/')[2]}"
        folder = store.folder / "downloads" / digest(run_id, path)
        if not folder.exists():
            with atomic(folder) as partial, TemporaryDirectory(dir=folder.parent) as scratch:
                Path(client.download_artifacts(run_id, path, scratch)).replace(partial)
        return folder


@contextmanager
def download_run(store: Store, run_id: str) -> Iterator[Path]:
    """Into a temporary folder, since a run may still grow."""
    with TemporaryDirectory() as scratch:
        with store.open() as client:
            folder = Path(client.download_artifacts(run_id, "", scratch))
        yield folder

"""Reading from MLflow: finding runs by name or id, and downloading their models and files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from mlflow.artifacts import download_artifacts

from plyground.system.errors import UserError, excerpt, suggest
from plyground.system.files import atomic, digest
from plyground.tracking.mirror import BEST, MODEL_DIGEST, PARENT
from plyground.tracking.store import Store

SHORTEST_ID = 6  # characters of a run's id that are taken to name it


class TrackedRun(NamedTuple):
    run_id: str
    name: str
    params: dict[str, str]
    model_uri: str


def find_runs(store: Store, wanted: list[str]) -> list[TrackedRun]:
    """The runs that `wanted` names, each by its name, id or a prefix of its id. A sweep means its complete trials."""
    if not store.exists():
        raise UserError(f"There is no MLflow store in {store.folder}. Run this in a project that has runs.")
    with store.open() as client:
        runs = _all_runs(client)
    finished = [run for run in runs if run.info.status == "FINISHED"]
    found: dict[str, TrackedRun] = {}
    for text in wanted:
        named = _find_run(text, runs)
        children = [run for run in finished if run.data.tags.get(PARENT) == named.info.run_id]
        with_models = [tracked for run in reversed(children or [named]) if (tracked := _with_model(run))]
        if not with_models:
            raise UserError(f"The run {excerpt(text)} holds no model. A play study trains none.")
        found |= {tracked.run_id: tracked for tracked in with_models}
    return list(found.values())


def _all_runs(client: Any) -> list[Any]:
    """Every run of every experiment, newest first."""
    experiments = [experiment.experiment_id for experiment in client.search_experiments()]
    page = client.search_runs(experiments)
    runs = list(page)
    while page.token:
        page = client.search_runs(experiments, page_token=page.token)
        runs += page
    return runs


def _find_run(text: str, runs: list[Any]) -> Any:
    """The one run with exactly this name, or failing that with this name in another case or with such an id."""
    exact = [run for run in runs if run.info.run_name == text]
    by_id = {run.info.run_id for run in runs if len(text) >= SHORTEST_ID and run.info.run_id.startswith(text)}
    matches = exact or [run for run in runs if run.info.run_name.lower() == text.lower() or run.info.run_id in by_id]
    if not matches:
        names = [run.info.run_name for run in runs if PARENT not in run.data.tags]
        raise UserError(f"There is no run or model folder {excerpt(text)}. {suggest(text, names[:20])}")
    if len(matches) > 1:
        ids = ", ".join(run.info.run_id[:8] for run in matches[:20])
        raise UserError(f"{len(matches)} runs match {excerpt(text)}. Give one of their ids: {ids}.")
    return matches[0]


def _with_model(run: Any) -> TrackedRun | None:
    """The run with the model that it chose, or with its latest while it is still going. None if it has no model."""
    tags = run.data.tags
    models = [key.rpartition(".")[2] for key in tags if key.startswith(f"{MODEL_DIGEST}.")]
    if not models:
        return None
    model = tags.get(BEST) or max(models, key=lambda name: (len(name), name))
    uri = f"runs:/{run.info.run_id}/models/{model}"
    numbers = [int(name[1:]) for name in models if name[1:].isdigit()]
    length = {"generations": str(max(numbers))} if numbers else {}  # a run can grow, so this is no parameter
    return TrackedRun(run.info.run_id, run.info.run_name, length | run.data.params, uri)


def download_model(store: Store, uri: str) -> Path:
    """The cached folder of `models:/NAME/VERSION`, `models:/NAME/latest`, `models:/NAME@ALIAS` or `runs:/ID/PATH`."""
    if not store.exists():
        raise UserError(f"Cannot load {uri}: there is no MLflow store in {store.folder}. Run this in the project.")
    with store.open() as client:
        location = uri if uri.startswith("runs:/") else _version_location(client, uri)
        folder = store.folder / "downloads" / digest(location)
        if not folder.exists():
            with atomic(folder) as partial, TemporaryDirectory(dir=folder.parent) as scratch:
                into = Path(scratch, "model")
                Path(download_artifacts(location, dst_path=str(into), tracking_uri=store.uri)).replace(partial)
        return folder


def _version_location(client: Any, uri: str) -> str:
    """Return the URI of a registered version's files. Those of a copied version are the original's."""
    name, _, version = uri.removeprefix("models:/").partition("/")
    if "@" in name:
        found = client.get_model_version_by_alias(*name.split("@", 1))
    elif version == "latest":
        versions = client.get_registered_model(name).latest_versions
        found = max(versions, key=lambda version: int(version.version), default=None)
    else:
        found = client.get_model_version(name, version) if version.isdigit() else None
    if found is None:
        raise UserError(f"{excerpt(uri)} names no version. Add /latest, /NUMBER or @ALIAS to the model's name.")
    return str(client.get_model_version_download_uri(found.name, found.version))


@contextmanager
def download_run(store: Store, run_id: str) -> Iterator[Path]:
    """Yield a folder with all of a run's files. It is temporary, since the run may still grow."""
    with TemporaryDirectory() as scratch:
        with store.open() as client:
            folder = Path(client.download_artifacts(run_id, "", scratch))
        yield folder

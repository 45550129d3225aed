"""Opening the MLflow store: the project's own SQLite file in `mlruns/`, or any tracking URI."""

import logging
import os
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from requests import RequestException
from sqlalchemy.exc import OperationalError, SQLAlchemyError

from plyground.system.databases import check_database, place_of, sqlite_url
from plyground.system.errors import TrackingUnreachableError, UserError
from plyground.system.files import atomic, read_text, write_text
from plyground.tracking.settings import DATABASE

COLUMNS_WITH_PATHS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)
CLIENT_DEFAULTS = {
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "30",
}
SERVER_DEFAULTS = {
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    "MLFLOW_LOGGING_LEVEL": "CRITICAL",  # or it reports an error for each local artifact that a page shows
}


def _is_an_outage(error: BaseException | None) -> bool:
    """Whether a failed connection caused the error. MLflow wraps such errors in its own."""
    return error is not None and (
        isinstance(error, RequestException | OperationalError) or _is_an_outage(error.__context__)
    )


class Store:
    """The tracking server or database at `uri`, or else the embedded SQLite database in `folder`."""

    def __init__(self, folder: Path, uri: str | None = None) -> None:
        self.folder = folder.resolve()
        self.is_embedded = uri is None
        self.is_server = uri is not None and uri.startswith(("http", "databricks"))
        self.lock = FileLock(self.folder / "lock")
        self.uri = uri or sqlite_url(self.folder / DATABASE)

    def exists(self) -> bool:
        return not self.is_embedded or (self.folder / DATABASE).exists()

    def experiment_name(self, name: str) -> str:
        """The name as the store needs it. On Databricks it is a workspace path, so a bare name goes under /Shared."""
        return f"/Shared/{name}" if self.uri.startswith("databricks") and not name.startswith("/") else name

    def artifact_location(self) -> str | None:
        """Where artifacts go, unless a server decides. MLflow would use whichever folder it was first run from."""
        return None if self.is_server else (self.folder / "artifacts").as_uri()

    @contextmanager
    def open(self) -> Iterator[Any]:
        """Yield an MLflow client, to one process at a time. MLflow's failures become a UserError."""
        logging.getLogger("mlflow").setLevel(logging.CRITICAL)
        for name, value in CLIENT_DEFAULTS.items():
            os.environ.setdefault(name, value)
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with self.lock:
                if self.is_embedded:
                    self._create_database()
                    self._update_paths()
                elif not self.is_server:
                    check_database(self.uri)  # MLflow would keep trying for minutes
                yield MlflowClient(self.uri, self.uri)
        except (MlflowException, SQLAlchemyError, sqlite3.Error, RequestException) as error:
            place = self.folder if self.is_embedded else place_of(self.uri)
            if not self.is_embedded and _is_an_outage(error):
                raise TrackingUnreachableError(f"The tracking server {place} does not answer.") from None
            raise UserError(f"MLflow ({place}): {str(error).splitlines()[0][:300]}") from None

    def serve(self, port: int) -> int:
        """Run MLflow's web interface on loopback until it is interrupted."""
        with self.open():
            pass
        command = ["server", "--backend-store-uri", self.uri, "--host", "127.0.0.1", "--port", str(port)]
        command += ["--workers", "1", "--uvicorn-opts", "--log-level warning"]  # requests would scroll the links away
        environment = {**SERVER_DEFAULTS, **os.environ}
        return subprocess.call([sys.executable, "-m", "mlflow", *command], env=environment)

    def _create_database(self) -> None:
        """Create it atomically, in another process, because MLflow can neither finish a half-made one nor close one."""
        if (self.folder / DATABASE).exists():
            return
        with atomic(self.folder / DATABASE) as partial:
            script = "import sys, mlflow; mlflow.MlflowClient(sys.argv[1], sys.argv[1]).search_registered_models()"
            made = subprocess.run([sys.executable, "-c", script, sqlite_url(partial)], capture_output=True, text=True)
            if made.returncode != 0:
                cause = next((line for line in made.stderr.splitlines() if "Error" in line), "it was stopped")
                raise UserError(f"MLflow could not create its database in {self.folder}: {cause[:200]}")

    def _update_paths(self) -> None:
        """Rewrite the stored paths if the project has moved. They are absolute, and MLflow cannot change them."""
        note = self.folder / "location"
        here = self.folder.as_uri() + "/"
        before = read_text(note) if note.exists() else None
        if before == here:
            return
        if before is not None:
            with closing(sqlite3.connect(self.folder / DATABASE)) as database, database:
                for table, column in COLUMNS_WITH_PATHS:
                    database.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", (before, here))
        write_text(note, here)

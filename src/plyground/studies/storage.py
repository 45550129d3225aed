"""Optuna's database: SQLite beside the MLflow store, or any URL. Several processes may share it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import optuna
from filelock import FileLock
from optuna.exceptions import StorageInternalError
from optuna.storages import BaseStorage, RDBStorage
from sqlalchemy import create_engine, text
from sqlalchemy.exc import SQLAlchemyError

from plyground.system.databases import check_database, engine_options, place_of, sqlite_url
from plyground.system.errors import UserError

DATABASE = "optuna.db"
ADVISORY_LOCK = int.from_bytes(b"plyg")


class Storage:
    backend: BaseStorage

    def __init__(self, folder: Path, url: str | None) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.url = url or sqlite_url((folder / DATABASE).resolve())
        self.lock = FileLock(folder / "optuna.lock")

    @contextmanager
    def open(self) -> Iterator[None]:
        """Connect. A failure of the database, now or later in the block, becomes one message."""
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        try:
            check_database(self.url)
            with self.exclusive():  # two first connections would both create the tables
                self.backend = backend = RDBStorage(self.url, engine_options(self.url))
            yield
            backend.engine.dispose()
        except (SQLAlchemyError, StorageInternalError) as error:
            cause = str(getattr(error.__cause__, "orig", error.__cause__ or error)).splitlines()[0][:200]
            raise UserError(
                f"Optuna's storage {place_of(self.url)} failed: {cause}. Finished trials are kept; check sweep.storage "
                "and run again."
            ) from None

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """One process at a time: on this machine, and with PostgreSQL on any. A killed holder lets go."""
        with self.lock:
            if not self.url.startswith("postgresql"):
                yield
                return
            engine = create_engine(self.url, **engine_options(self.url))
            try:
                with engine.begin() as transaction:
                    transaction.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": ADVISORY_LOCK})
                    yield
            finally:
                engine.dispose()

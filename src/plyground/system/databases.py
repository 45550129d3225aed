"""Database URLs, as MLflow and Optuna take them."""

from pathlib import Path
from typing import Any

from sqlalchemy import URL, create_engine

from plyground.system.errors import UserError

CONNECT_SECONDS = 10
SQLITE_WAIT_SECONDS = 120


def sqlite_url(path: Path) -> str:
    """The URL of a SQLite file. Characters such as ? and % in its path are escaped."""
    return URL.create("sqlite", database=path.as_posix()).render_as_string()


def place_of(url: str) -> str:
    """The URL as messages show it: without a name, password or options."""
    return url.rpartition("@")[2].partition("?")[0]


def engine_options(url: str) -> dict[str, Any]:
    """SQLAlchemy's options: SQLite waits for another process's write, and a server's dropped connection is remade."""
    if url.startswith("sqlite"):
        return {"connect_args": {"timeout": SQLITE_WAIT_SECONDS}}
    return {"connect_args": {"connect_timeout": CONNECT_SECONDS}, "pool_pre_ping": True}


def check_database(url: str) -> None:
    """Connect once. A server that does not answer raises SQLAlchemy's OperationalError."""
    try:
        engine = create_engine(url, **engine_options(url))
    except ImportError as error:
        advice = " Install it with: pip install 'plyground[postgres]'" if url.startswith("postgresql") else ""
        raise UserError(f"The database {place_of(url)} needs the driver '{error.name}'.{advice}") from None
    except ValueError:
        raise UserError(f"The database address {place_of(url)} has a port that is no number.") from None
    engine.connect().close()
    engine.dispose()

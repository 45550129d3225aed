"""MLflow's web interface: serving a project's store, and links to its pages."""

import json
import socket
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import psutil

from plyground.system.console import say
from plyground.system.databases import place_of
from plyground.system.errors import UserError
from plyground.system.files import read_json, write_json
from plyground.tracking.mirror import experiment_id
from plyground.tracking.store import Store

PORTS = range(5000, 5100)  # on macOS, AirPlay has 5000
TRAINING_VIEW = {"workflowType": "machine_learning"}
"""Without this in its address, MLflow opens on its GenAI view, which shows no runs."""


def serve_ui(store: Store, port: int | None, first_experiment: Callable[[], str]) -> int:
    """Print the address of each experiment's table of runs, and serve the store on loopback until it is interrupted.

    If there is no run yet, `first_experiment` is asked for the name of the experiment in which the first will be.
    """
    if store.is_server:
        raise UserError("This project's runs are on an MLflow server. Open the address in tracking.uri instead.")
    if port and not _is_free(port):
        raise UserError(f"The port {port} is taken. Name another, or leave --port out.")
    port = port or _first_free_port()
    if port is None:
        raise UserError(f"The ports from {PORTS[0]} to {PORTS[-1]} are all taken. Name another with --port.")
    with store.open() as client:
        experiments = _experiments_with_runs(client)
        experiments = experiments or [client.get_experiment(experiment_id(store, client, first_experiment()))]
    this = psutil.Process()
    write_json(_port_file(store), {"port": port, "pid": this.pid, "started": this.create_time()})
    say("Starting MLflow, which takes a few seconds. Ctrl-C stops it.")
    for experiment in experiments:
        say(f"The runs of {experiment.name}: {_link(_local(port), f'experiments/{experiment.experiment_id}/runs')}")
    return store.serve(port)


def run_link(store: Store, run: Any) -> str | None:
    """Return the address of an MLflow run's page."""
    return _link(_address(store), f"experiments/{run.info.experiment_id}/runs/{run.info.run_id}")


def comparison_link(store: Store, run_ids: Sequence[str]) -> str | None:
    """Return the address of the page that compares these runs, or None if there are fewer than two."""
    if len(run_ids) < 2:
        return None
    with store.open() as client:
        experiments = sorted({client.get_run(run_id).info.experiment_id for run_id in run_ids})
    lists = {"runs": list(run_ids), "experiments": experiments}
    query = {key: json.dumps(ids, separators=(",", ":")) for key, ids in lists.items()}
    return _link(_address(store), "compare-runs", **query)


def say_link(store: Store, subject: str, link: str | None) -> None:
    """Print a link, if there is one, and how to start MLflow if that is needed."""
    if link:
        hint = "" if store.is_server or _port_in_use(store) else " (start it with 'plyground ui')"
        say(f"{subject} in MLflow{hint}: {link}")


def _link(address: str | None, page: str, **query: str) -> str | None:
    """Return the address of a page. The comparison page reads `runs` only if it is first in the query."""
    return address and f"{address}/#/{page}?{urlencode(query | TRAINING_VIEW, safe=',')}"


def _address(store: Store) -> str | None:
    """Return where the store's pages are, or would be if `serve_ui` started now. Databricks has other pages."""
    if store.uri.startswith("http"):
        scheme, _, rest = store.uri.partition("://")
        return f"{scheme}://{place_of(rest).rstrip('/')}"
    return None if store.is_server else _local(_port_in_use(store) or _first_free_port() or PORTS[0])


def _local(port: int) -> str:
    return f"http://127.0.0.1:{port}"


def _experiments_with_runs(client: Any) -> list[Any]:
    """Return the experiments that have runs, beginning with the one whose run started last."""
    started = [
        (run.info.start_time, experiment)
        for experiment in client.search_experiments()
        for run in client.search_runs([experiment.experiment_id], max_results=1)
    ]
    return [experiment for _, experiment in sorted(started, key=lambda pair: -pair[0])]


def _port_file(store: Store) -> Path:
    return store.folder / "ui.json"


def _port_in_use(store: Store) -> int | None:
    """Return the port on which `serve_ui` is serving this store, if it is."""
    with suppress(UserError, psutil.Error, LookupError, TypeError):
        server = read_json(_port_file(store))
        if psutil.Process(server["pid"]).create_time() == server["started"]:
            return int(server["port"])
    return None


def _first_free_port() -> int | None:
    return next(filter(_is_free, PORTS), None)


def _is_free(port: int) -> bool:
    with suppress(OSError), socket.socket() as probe:
        if sys.platform == "linux":  # a port that was just closed counts as free; elsewhere a busy one would too
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind(("127.0.0.1", port))
        return True
    return False

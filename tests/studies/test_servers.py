"""A real MLflow server and a real PostgreSQL, each started here on loopback."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
from mlflow import MlflowClient
from support import TINY, TINY_STUDY, answers, free_port, kill_family, set_options, study_trials, wait_until

import plyground
from plyground.models.folder import load_model
from plyground.tracking.mirror import Mirror
from plyground.tracking.settings import TrackingSettings
from plyground.tracking.store import Store

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def postgres():
    pytest.importorskip("psycopg", reason="needs the PostgreSQL driver: pip install 'plyground[postgres]'")
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if initdb is None or sys.platform == "win32":
        pytest.skip("needs PostgreSQL's server programs: apt install postgresql")
    initdb = Path(initdb).resolve()  # its siblings may not be on the path
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        port, quiet = free_port(), {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL}
        subprocess.run([initdb, "-D", "data", "-U", "lab", "--auth=trust", "--no-sync"], check=True, **quiet)
        options = ["-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", "", "-F"]
        server = psutil.Popen([initdb.with_name("postgres"), *options], **quiet)
        probe = [initdb.with_name("pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(port), "-U", "lab"]
        wait_until(lambda: subprocess.call(probe) == 0)
        yield f"postgresql://lab@127.0.0.1:{port}/postgres"
        server.terminate()
        kill_family(server)


@pytest.fixture(scope="module")
def mlflow_server(tmp_path_factory):
    port = free_port()
    command = [sys.executable, "-m", "mlflow", "server", "--host", "127.0.0.1", "--port", str(port), "--workers", "1"]
    server = psutil.Popen(
        [*command, "--backend-store-uri", "sqlite:///server.db"],
        cwd=tmp_path_factory.mktemp("server"),
        env=os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"},
    )
    try:
        wait_until(lambda: answers(f"http://127.0.0.1:{port}/health"))
        yield f"http://127.0.0.1:{port}"
    finally:
        kill_family(server)


def test_two_machines_share_a_study_through_the_servers(postgres, mlflow_server, tmp_path):
    """Each has a folder of its own, so they share no file and no file lock."""
    places = (f"sweep.storage={postgres}", f"tracking.uri={mlflow_server}", "tracking.experiment=shared")
    command = [sys.executable, "-m", "plyground", "sweep", "--json"]
    command += set_options(*TINY_STUDY, "sweep.play.trials=12", "sweep.play.games=60", *places)
    folders = [tmp_path / "one", tmp_path / "other"]
    machines = [psutil.Popen(command, cwd=folder, stdout=subprocess.PIPE) for folder in folders if not folder.mkdir()]
    one, other = (json.loads(machine.communicate()[0]) for machine in machines)
    assert one == other
    trials = study_trials(postgres, one["study"])
    assert [trial.state.name for trial in trials] == ["COMPLETE"] * 12
    client = MlflowClient(mlflow_server, mlflow_server)
    runs = client.search_runs([client.get_experiment_by_name("shared").experiment_id])
    (parent,) = (run for run in runs if "mlflow.parentRunId" not in run.data.tags)
    assert (len(runs), parent.info.status) == (13, "FINISHED")
    assert client.list_artifacts(parent.info.run_id, "report/plots")
    assert not list(tmp_path.rglob("*.db"))


def test_a_run_outlives_a_dead_server_and_sends_everything_later(mlflow_server, cli, tmp_path, monkeypatch, connect4):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    status, _, error = cli("run", *set_options(*TINY, f"tracking.uri=http://127.0.0.1:{free_port()}"))
    assert (status, "are all saved" in error.splitlines()[-1]) == (2, True)
    Path("params.yaml").write_text(f"tracking: {{uri: '{mlflow_server}'}}")
    status, _, error = cli("run", "--preset", "default", *set_options(*TINY))
    assert (status, "self-play" in error) == (0, False)
    assert f"{mlflow_server}/#/experiments/" in error
    MlflowClient(mlflow_server, mlflow_server).copy_model_version("models:/connect4@champion", "copied")
    champion = plyground.player(connect4, "mcts:model=models:/connect4@champion").model
    assert champion == load_model(Path("models/connect4/best"), connect4)
    assert plyground.player(connect4, "mcts:model=models:/copied/1").model == champion


@pytest.mark.parametrize("key", ["sweep.storage", "tracking.uri"])
def test_a_dead_database_gets_one_message_without_its_password(cli, tmp_path, monkeypatch, key):
    monkeypatch.chdir(tmp_path)
    url = f"postgresql://lab:secret@127.0.0.1:{free_port()}/none"
    status, _, error = cli("sweep", *set_options(*TINY_STUDY, "sweep.play.trials=1", f"{key}={url}"))
    assert (status, "secret" in error) == (2, False)
    assert url.partition("@")[2] in error.splitlines()[-1]


def test_the_dashboard_opens_the_storage(cli, empty_project):
    pytest.importorskip("optuna_dashboard", reason="needs the dashboard: pip install 'plyground[dashboard]'")
    study = json.loads(cli("sweep", "--json", *set_options(*TINY_STUDY, "sweep.play.trials=2"))[1])["study"]
    port, program = free_port(), Path(sys.executable).with_name("optuna-dashboard")
    server = psutil.Popen([program, "sqlite:///mlruns/optuna.db", "--host", "127.0.0.1", "--port", str(port)])
    try:
        listed = json.loads(wait_until(lambda: answers(f"http://127.0.0.1:{port}/api/studies")))
        assert study in [entry["study_name"] for entry in listed["study_summaries"]]
        assert len(json.loads(answers(f"http://127.0.0.1:{port}/api/studies/1"))["trials"]) == 2
    finally:
        kill_family(server)


def test_databricks_is_a_tracking_uri(mlflow_server, tmp_path, monkeypatch):
    """The workspace is stood in for by the local MLflow server, which has the same routes."""
    monkeypatch.setenv("DATABRICKS_HOST", mlflow_server)
    monkeypatch.setenv("DATABRICKS_TOKEN", "none")
    monkeypatch.setenv("MLFLOW_ENABLE_DB_SDK", "false")
    store = Store(tmp_path, TrackingSettings.parse({"uri": "databricks"}, "test").uri)
    with store.open() as client:
        Mirror(store, client, "connect4", "identity").attach("run", {"seed": 1}, {}, {})
    assert MlflowClient(mlflow_server).get_experiment_by_name("/Shared/connect4") is not None

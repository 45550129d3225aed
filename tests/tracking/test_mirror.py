import subprocess
import sys

import mlflow
import pytest
from support import wait_until

from plyground.pipelines.track import origin_tags
from plyground.tracking import system_metrics
from plyground.tracking.mirror import DESCRIPTION, PARENT, Mirror
from plyground.tracking.store import Store
from plyground.tracking.system_metrics import CPU, read_system_metrics, record_system_metrics
from plyground.tracking.ui import run_link


@pytest.fixture
def attach(empty_project):
    store = Store(empty_project / "mlruns")
    with store.open() as client:

        def attach(name="run"):
            mirror = Mirror(store, client, "connect4", name)
            mirror.attach(name, {}, {}, {})
            return mirror

        yield attach


def test_system_metrics_are_sampled_during_the_work_and_sent_once(attach, tmp_path, monkeypatch):
    monkeypatch.setattr(system_metrics, "SECONDS_BETWEEN_SAMPLES", 0.15)
    monkeypatch.setattr(system_metrics, "GPU_QUERY", [sys.executable, "-c", "print('87, 1000\\n[N/A], [N/A]')"])
    file = tmp_path / "samples.jsonl"
    mirror = attach()
    for count in (2, 4):
        with record_system_metrics(file):
            wait_until(lambda count=count: len(read_system_metrics(file)) >= count)
        with file.open("a") as lines:
            lines.write('\n[17, {"cut sh')
        mirror.log_system_metrics(file)
        mirror.log_system_metrics(file)
    logged = mirror.client.get_metric_history(mirror.run_id, CPU)
    assert [(point.step, point.timestamp) for point in logged] == list(enumerate(read_system_metrics(file)))
    gpus = {key: value for key, value in attach().run.data.metrics.items() if "gpu" in key}
    assert gpus == {"system/gpu_0_utilization_percentage": 87, "system/gpu_0_memory_usage_megabytes": 1048.6}


def test_only_a_chosen_name_replaces_a_runs_name(attach):
    mirror = attach()
    mirror.client.update_run(mirror.run_id, name="renamed in the UI")
    assert mirror.client.get_run(attach().run_id).info.run_name == "renamed in the UI"
    mirror.attach("chosen", {}, {}, {}, rename=True)
    assert mirror.client.get_run(mirror.run_id).info.run_name == "chosen"


def test_plots_never_replace_a_users_description(attach, tmp_path):
    for name in ("elo", "losses"):
        (tmp_path / f"{name}.png").touch()
        attach().show_plots(tmp_path, "report")
    assert attach().run.data.tags[DESCRIPTION].count("![") == 2
    attach().tag(DESCRIPTION, "My notes")
    attach().show_plots(tmp_path, "report")
    assert attach().run.data.tags[DESCRIPTION] == "My notes"


def test_a_run_is_a_child_of_the_users_active_run(attach, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", attach().store.uri)
    with mlflow.start_run(experiment_id=attach().experiment_id) as study:
        assert attach("trial").run.data.tags[PARENT] == study.info.run_id
    assert PARENT not in attach("later").run.data.tags


def test_a_link_to_a_server_has_no_password(attach, tmp_path):
    run = attach().run
    link = run_link(Store(tmp_path, "https://lab:secret@127.0.0.1:9/mlflow/"), run)
    assert link.startswith(f"https://127.0.0.1:9/mlflow/#/experiments/1/runs/{run.info.run_id}?")
    assert run_link(Store(tmp_path, "databricks"), run) is None


def test_the_git_tags_tell_an_edit_from_the_runs_own_lock_file(tmp_path):
    def git(*arguments):
        author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        return subprocess.check_output(["git", *author, *arguments], cwd=tmp_path, text=True).strip()

    def tags_after_editing(name):
        (tmp_path / name).write_text("edited")
        return [origin_tags(tmp_path)[f"mlflow.source.git.{key}"] for key in ("commit", "branch", "dirty")]

    for name in ("dvc.lock", "params.yaml"):
        (tmp_path / name).touch()
    for command in (["init", "--initial-branch", "idea"], ["add", "."], ["commit", "-m", "Start"]):
        git(*command)
    assert tags_after_editing("dvc.lock") == [git("rev-parse", "HEAD"), "idea", "false"]
    assert tags_after_editing("params.yaml")[2] == "true"

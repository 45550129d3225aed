"""The `quick` preset through real DVC, in a copy of the repository. Each test leaves the project up to date."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from support import REPOSITORY, copy_of_repository, environment, is_alive, mlflow_runs, shell, steps_of, wait_until

pytestmark = pytest.mark.slow


class Project:
    def __init__(self, root):
        self.root = root
        self.environment = environment(PYTHONPATH=str(root / "src"))

    def run(self, *command, check=True):
        return shell(self.root, *command, check=check, env=self.environment)

    def repro(self):
        """The stages that ran, in order."""
        return re.findall(r"Running stage '(.+)'", self.run("dvc", "repro"))

    @contextmanager
    def edited(self, name, old, new):
        path = self.root / name
        text = path.read_text()
        assert old in text
        path.write_text(text.replace(old, new))
        try:
            yield
        finally:
            path.write_text(text)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(copy_of_repository(tmp_path_factory.mktemp("a project")))
    project.run("plyground", "preset", "quick")
    project.run("plyground", "ready")
    project.first_run = project.repro()
    return project


def test_the_stages_run_generation_by_generation(project):
    loop = [f"{stage}@{name}" for name in ("g01", "g02") for stage in ("selfplay", "train", "evaluate", "track")]
    assert project.first_run[0] == "prepare"
    assert [stage for stage in project.first_run if "@" in stage] == loop
    assert project.first_run[-5:] == ["improvement", "choose", "crossover", "report", "finish"]


def test_it_learns_and_reports(project):
    reports = project.root / "reports" / "connect4"
    first, *_, last = json.loads((reports / "improvement.json").read_text())
    assert last["search_error_high"] < first["search_error_low"]
    assert last["elo_low"] > first["elo_high"]
    plots = re.findall(r"\((plots/\w+)\.png\)", (reports / "report.md").read_text())
    assert len(plots) == 6
    assert all((reports / f"{plot}.{kind}").stat().st_size for plot in plots for kind in ("png", "pdf", "csv"))


def test_dvcs_own_views(project):
    assert "search_error" in project.run("dvc", "metrics", "show")
    plots = json.loads(project.run("dvc", "plots", "show", "--json"))
    assert plots["data"].keys() == {"Elo", "Error rate", "Losses", "Results by colour"}
    assert "errors" not in plots
    assert "selfplay@g01" in project.run("dvc", "dag", "evaluate@g01")
    assert project.run("git", "status", "--short") == "?? dvc.lock\n"


def test_a_second_repro_runs_nothing(project):
    assert project.repro() == []


def test_a_deleted_store_and_outputs_come_back_from_the_cache(project):
    """No earlier test may open the store: this process would go on reading the deleted file."""
    project.run("dvc", "commit", "--force")  # it must not put the store's receipts in the run cache
    for name in ("mlruns", "models/connect4", "reports/connect4"):
        shutil.rmtree(project.root / name)
    assert sorted(project.repro()) == ["finish", "track@g01", "track@g02"]
    client, (run,) = mlflow_runs(project.root)
    assert run.info.status == "FINISHED"
    assert run.data.tags["mlflow.source.git.commit"] == project.run("git", "rev-parse", "HEAD").strip()
    assert (steps_of(client, run, "evaluate/elo"), steps_of(client, run, "train/train_value_loss")) == (
        [0, 1, 2],
        [1, 2],
    )


def test_plyground_run_and_dvc_repro_agree_on_what_is_finished(project):
    assert "Every stage is up to date" in project.run("plyground", "run")
    with project.edited("params.yaml", "max_simulations: 256", "max_simulations: 1"):
        said = project.run("plyground", "run")
        assert ("sims=1 against" in said, "self-play" in said) == (True, False)
        assert project.repro() == ["prepare"]
    project.repro()
    client, runs = mlflow_runs(project.root)
    client.delete_run(next(run.info.run_id for run in runs if run.data.params["crossover.max_simulations"] == "1"))


def test_an_edited_source_file_reruns_only_the_stages_that_run_it(project):
    with (
        project.edited("src/plyground/reports/alphazero.py", "## Health", "## Check-up"),
        project.edited("src/plyground/pipelines/alphazero.py", "# the same positions", "# the very same positions"),
    ):
        assert project.repro() == ["prepare", "report", "finish"]
    assert set(project.repro()) <= {"prepare", "finish"}


def test_a_bad_parameter_stops_the_first_stage(project):
    with project.edited("params.yaml", "c_puct:", "c_putc:"):
        output = project.run("dvc", "repro", check=False)
    assert re.findall(r"Running stage '(.+)'", output) == ["prepare"]
    assert "Did you mean 'c_puct'?" in output
    assert "Traceback" not in output
    assert set(project.repro()) <= {"prepare"}


def test_data_and_models_go_through_push_and_pull(project, tmp_path):
    project.run("dvc", "remote", "add", "--local", "--default", "shelf", tmp_path)
    project.run("dvc", "push")
    weights = project.root / "models" / "connect4" / "best" / "weights.safetensors"
    before = weights.read_bytes()
    for name in (".dvc/cache/files", "models/connect4", "data/connect4"):
        shutil.rmtree(project.root / name)
    project.run("dvc", "pull")
    assert (weights.read_bytes(), project.repro()) == (before, [])


def test_a_queued_experiment_runs_the_code_it_was_queued_with_and_lands_in_the_one_store(project):
    report, change = "src/plyground/reports/alphazero.py", "crossover.rollouts=[20]"
    with project.edited(report, "## Health", "## As queued"):
        project.run("dvc", "exp", "run", "--queue", "--name", "few-rollouts", "-S", change)
    project.run("dvc", "exp", "run", "--run-all")
    client, runs = mlflow_runs(project.root)
    (run,) = (run for run in runs if run.info.run_name == "few-rollouts")
    assert (run.info.status, run.data.params["crossover.rollouts"]) == ("FINISHED", "[20]")
    assert steps_of(client, run, "evaluate/elo") == [0, 1, 2]
    assert "## As queued" in Path(client.download_artifacts(run.info.run_id, "report/report.md")).read_text()
    client.delete_run(run.info.run_id)


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_ctrl_c_a_kill_and_cut_off_locks_lose_only_the_stage_in_hand(project):
    def stop_during_selfplay(stop):
        dvc = psutil.Popen(
            ["dvc", "repro"],
            cwd=project.root,
            env=project.environment,
            start_new_session=True,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's background jobs ignore it
        )
        wait_until(lambda: any(b"Generation 3" in line for line in dvc.stderr))
        wait_until(lambda: len(dvc.children(recursive=True)) >= 4)  # the stage, its resource tracker, two workers
        family = dvc.children(recursive=True)
        stop(dvc.pid)
        wait_until(lambda: not any(map(is_alive, family)), seconds=30)
        dvc.communicate()
        assert not (project.root / "data" / "connect4" / "g03").exists()

    with (
        project.edited("params.yaml", "  g02: g01", "  g02: g01\n  g03: g02"),
        project.edited("params.yaml", "workers: 0", "workers: 2"),
    ):
        stop_during_selfplay(lambda pid: os.killpg(pid, signal.SIGINT))
        stop_during_selfplay(lambda pid: os.kill(pid, signal.SIGKILL))
        (project.root / ".dvc" / "tmp" / "rwlock").write_text("")
        lock = project.root / "dvc.lock"
        lock.write_text(lock.read_text().rpartition("cmd:")[0])
        assert "dvc.lock was cut short" in project.run("plyground", "ready")
        ran = project.repro()
    assert [stage for stage in ran if "@" in stage and "track" not in stage] == [
        "selfplay@g03",
        "train@g03",
        "evaluate@g03",
    ]
    client, (run,) = mlflow_runs(project.root)
    assert (run.info.status, steps_of(client, run, "evaluate/elo")) == ("FINISHED", [0, 1, 2, 3])
    assert not {"train@g01", "train@g02", "crossover"} & set(project.repro())


@pytest.mark.parametrize("pipeline", ["go", "chess", "sweep"])
def test_the_other_pipelines_run_the_code_of_the_copy_that_they_are_in(tmp_path, pipeline):
    """DVC runs a queued experiment in a copy of the checkout, with DVC_STAGE set."""
    folder = shutil.copytree(REPOSITORY / "pipelines" / pipeline, tmp_path / "pipelines" / pipeline)
    (package := tmp_path / "src" / "plyground").mkdir(parents=True)
    (package / "__init__.py").touch()
    (package / "__main__.py").write_text("print('the queued code')")
    shutil.copy(REPOSITORY / "dvc.yaml", tmp_path)
    command = ["sweep", "--project", "../.."] if pipeline == "sweep" else ["stage", "nonsense"]
    assert shell(folder, "plyground", *command, env=environment(DVC_STAGE="any")) == "the queued code\n"

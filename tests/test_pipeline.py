"""The stages through `plyground run`, which reads the same dependencies as DVC, on a tiny run."""

import errno
import json
import shutil
import socket
import subprocess
import sys
import urllib.request
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
import torch
from mlflow import MlflowClient
from support import TICTACTOE, TINY, mlflow_runs, set_options, steps_of, wait_until

import plyground
from plyground.models.model import load_model
from plyground.stages import runner
from plyground.stages.fingerprints import sources_of
from plyground.stages.layout import Layout
from plyground.stages.params import Params
from plyground.stages.params_file import apply_overrides, preset_document
from plyground.stages.report.findings import read_findings
from plyground.stages.report.health import warnings_for

RESULTS = {"improvement", "choose", "report", "track", "finish"}


def tiny_params(*overrides):
    document = preset_document("default")
    apply_overrides(document, [*TINY, *overrides])
    return Params.parse(document, "test")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    torch.set_num_threads(1)
    root = tmp_path_factory.mktemp("finished")
    runner.run_pipeline(tiny_params(), root)
    return root


@pytest.fixture
def project(finished, tmp_path, monkeypatch):
    """A finished run, moved to another folder."""
    root = shutil.copytree(finished, tmp_path / "moved é")
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def rerun(project, monkeypatch):
    """Run again with changes, and return the kinds of stage that ran."""

    def run(*overrides):
        ran, run_stage = set(), runner.run_stage
        with monkeypatch.context() as patch:
            patch.setattr(runner, "run_stage", lambda *arguments: (ran.add(arguments[2]), run_stage(*arguments)))
            runner.run_pipeline(tiny_params(*overrides), Path())
        return ran - {"prepare"}

    return run


def test_the_mlflow_run_is_complete(finished):
    client, (run,) = mlflow_runs(finished)
    assert (run.info.status, run.data.params["selfplay.games"]) == ("FINISHED", "40")
    for key in (
        "train/validation_entropy",
        "selfplay/game_length",
        "selfplay/draws",
        "selfplay/simulations_per_second",
    ):
        assert steps_of(client, run, key) == [1, 2]
    for key in ("evaluate/elo", "evaluate/search_error", "evaluate/score_vs_rollout_sims_10"):
        assert steps_of(client, run, key) == [0, 1, 2]
    listed = {
        item.path
        for folder in ("models", "report/plots", "generations/g02")
        for item in client.list_artifacts(run.info.run_id, folder)
    }
    assert listed >= {
        "models/g00",
        "models/g01",
        "models/g02",
        "report/plots/elo.png",
        "generations/g02/sample_games.txt",
    }


def test_models_load_by_uri_after_the_project_has_moved(project, connect4):
    best = load_model(project / "models" / "connect4" / "best", connect4)
    for uri in ("models:/connect4/1", "models:/connect4/latest"):
        assert plyground.player(connect4, f"mcts:model={uri}").model == best
    _, (run,) = mlflow_runs(project)
    assert run.info.artifact_uri.startswith(project.as_uri())
    assert plyground.player(connect4, f"policy:model=runs:/{run.info.run_id}/models/g00").model.info.parent is None
    for uri in ("models:/connect4/7", "models:/connect4", "models:/other@champion", f"runs:/{run.info.run_id}/none"):
        with pytest.raises(plyground.UserError):
            plyground.player(connect4, f"mcts:model={uri}")


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("cache_megabytes=1", set()),
        ("tracking.run_name=mine", {"track", "finish"}),
        ("crossover.seconds=[0.001]", {"crossover", "report", "track", "finish"}),
        ("evaluate.games=6", {"evaluate"} | RESULTS),
        ("evaluate.baseline_games=8", {"baselines", "evaluate"} | RESULTS),
        ("train.learning_rate=1e-5", {"train", "selfplay", "evaluate", "crossover"} | RESULTS),
        ("generations=1", {"improvement", "choose", "crossover", "report", "finish"}),
    ],
)
def test_a_parameter_reruns_the_stages_that_it_affects(rerun, change, expected):
    assert rerun(change) == expected
    assert rerun(change) == set()


def test_each_stage_declares_the_parameters_that_it_reads(project, monkeypatch, connect4):
    monkeypatch.setattr("plyground.stages.solve.load_game", lambda _: replace(connect4, solved_positions=None))
    sections, read = set(Params.model_fields) - {"workers", "device", "cache_megabytes", "generations"}, set()
    params = tiny_params()
    steps = {step.arguments[0]: step for step in runner._steps(params, Layout(project, "connect4"))}
    monkeypatch.setattr(
        Params, "__getattribute__", lambda self, name: (read.add(name), object.__getattribute__(self, name))[1]
    )
    for stage in steps.keys() - {"prepare", "track", "report", "finish"}:  # those four take all the parameters
        read.clear()
        runner.run_stage(params, project, *steps[stage].arguments)
        assert read & sections == {key.split(".")[0] for key in steps[stage].params} & sections, stage


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("training/module.py", {"train"}),
        ("play/selfplay.py", {"selfplay"}),
        ("play/crossover.py", {"crossover"}),
        ("search/alphabeta.py", {"evaluate", "crossover"}),
        ("games/connect4.py", {"selfplay", "train", "evaluate", "crossover"}),
        ("games/othello.py", set()),
    ],
)
def test_a_source_file_belongs_to_the_stages_that_use_it(connect4, source, expected):
    stages = ("selfplay", "train", "evaluate", "crossover")
    assert {stage for stage in stages if source in sources_of(stage, connect4)} == expected


def test_settings_a_b_a_make_two_runs_and_more_generations_extend_one(project, rerun):
    rerun("seed=2")
    rerun("generations=3")
    client, runs = mlflow_runs(project)
    assert {run.data.params["seed"]: steps_of(client, run, "evaluate/elo") for run in runs} == {
        "1": [0, 1, 2, 3],
        "2": [0, 1, 2],
    }


def test_weights_that_did_not_repeat_start_a_new_run(project, rerun):
    client, (old,) = mlflow_runs(project)
    client.set_tag(old.info.run_id, "plyground.model.g02", "other weights")
    shutil.rmtree(project / "mlruns" / "receipts")
    rerun()
    (new,) = (run for run in mlflow_runs(project)[1] if run.info.run_id != old.info.run_id)
    assert steps_of(client, new, "evaluate/elo") == [0, 1, 2]


def test_a_disk_that_fills_at_every_write_in_turn_changes_no_result(finished, tmp_path, monkeypatch, cli):
    """Each attempt fails at the first write that has not failed before, in the stages and inside MLflow."""
    failed = set()

    def failing_once(function, key):
        def call(*arguments, **options):
            if (name := (function.__name__, key(*arguments))) not in failed:
                failed.add(name)
                raise OSError(errno.ENOSPC, "No space left on device")
            return function(*arguments, **options)

        return call

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Path, "replace", failing_once(Path.replace, lambda _, to: "code" in str(to) or Path(to).name))
    for method in (
        "search_registered_models",
        "create_run",
        "log_batch",
        "log_artifact",
        "set_tag",
        "create_model_version",
        "set_terminated",
    ):
        monkeypatch.setattr(MlflowClient, method, failing_once(getattr(MlflowClient, method), lambda *_: None))
    while (attempt := cli("run", *set_options(*TINY)))[0] != 0:
        assert attempt[2].endswith("Free some space and run again; finished stages are kept.\n")
    assert len(failed) > 25
    for name in ("reports/connect4/improvement.json", "data/connect4/g02/0000.parquet"):
        assert (tmp_path / name).read_bytes() == (finished / name).read_bytes()
    client, (run,) = mlflow_runs(tmp_path)
    assert (run.info.status, steps_of(client, run, "evaluate/elo")) == ("FINISHED", [0, 1, 2])
    assert len(client.search_model_versions()) == 1
    assert not list(tmp_path.rglob("*.partial"))


@pytest.mark.parametrize(("game", "name"), [("othello6", "othello6"), (TICTACTOE, "tictactoe")])
def test_the_game_is_the_only_change_needed(cli, tmp_path, monkeypatch, game, name):
    monkeypatch.chdir(tmp_path)
    assert cli("run", *set_options(*TINY, "generations=1", f"game={game}"))[0] == 0
    assert json.loads(Path(f"models/{name}/best.results.json").read_text())["solved_positions"] == 20
    assert cli("match", game, f"mcts:model=models/{name}/best", "random", "--games", 2)[0] == 0


def test_sick_runs_get_their_warning_and_a_healthy_one_none(finished):
    findings = read_findings(tiny_params(), Layout(finished, "connect4"))
    first, last = findings.evaluations[0], findings.evaluations[0] | {"elo_low": 5000}
    healthy = replace(
        findings,
        evaluations=[first, last],
        best=findings.best | {"generation": 2},
        selfplay=[{"distinct_games": 0.9}],
        training=[{"validation_value_loss": 0.5, "seen_value_loss": 0.45}],
    )
    assert warnings_for(healthy) == []
    for symptom, words in [
        ({"evaluations": [first, first]}, "not seem to be learning"),
        ({"best": findings.best | {"generation": 1}}, "worse at the end"),
        ({"selfplay": [{"distinct_games": 0.2}]}, "repeats itself"),
        ({"training": [{"validation_value_loss": 0.9, "seen_value_loss": 0.3}]}, "overfitting"),
    ]:
        (warning,) = warnings_for(replace(healthy, **symptom))
        assert words in warning


def test_the_ui_serves_the_run_on_loopback(project):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = psutil.Popen([sys.executable, "-m", "plyground", "ui", "--port", str(port)], stderr=subprocess.DEVNULL)

    def experiment():
        with suppress(OSError):
            address = f"http://127.0.0.1:{port}/api/2.0/mlflow/experiments/get-by-name?experiment_name=connect4"
            return json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address))

    try:
        assert wait_until(experiment)["experiment"]["name"] == "connect4"
        sockets = [found for child in server.children(recursive=True) for found in child.net_connections()]
        assert {found.laddr.ip for found in sockets} == {"127.0.0.1"}
    finally:
        for process in (*server.children(recursive=True), server):
            process.kill()
        server.wait()

"""Projects that the first release made go on under today's code, and lose nothing.

The archive holds two tiny Connect Four runs of one generation, both made at commit 9f05dde. `project` came from
`plyground init`, `dvc repro` and `plyground sweep`, and `plain` from `plyground run`.
"""

import re
import tarfile
from pathlib import Path

import mlflow
import optuna
import pytest
from support import FIXTURES, mlflow_runs, shell, steps_of

import plyground
from plyground.models.folder import load_model
from plyground.pipelines import fingerprints, prepare
from plyground.pipelines import run as runner
from plyground.pipelines.params_file import read_params
from plyground.system.files import digest_path

pytestmark = pytest.mark.slow
LEARNT = ("data/connect4/g01", "models/connect4/g00", "models/connect4/g01")


@pytest.fixture
def released(tmp_path):
    with tarfile.open(FIXTURES / "release" / "projects.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def edit(path, pattern, replacement):
    text, count = re.subn(pattern, lambda _: replacement, path.read_text())
    assert count == 1
    path.write_text(text)


def test_a_dvc_project_of_the_release_gets_one_more_generation(released, connect4, monkeypatch):
    project = released / "project"
    edit(project / "dvc.yaml", r'source: ".*"', f'source: "{Path(plyground.__file__).parent.as_posix()}"')
    edit(project / "params.yaml", "g01: g00", "g01: g00\n  g02: g01")
    before = [digest_path(project / name) for name in LEARNT]
    first_best = load_model(project / "models/connect4/best", connect4)

    assert "persist" in shell(project, "plyground", "ready")
    said = shell(project, "dvc", "repro")
    ran = set(re.findall(r"Running stage '(.+)'", said))
    assert "Plyground was upgraded" in said
    assert ran >= {"selfplay@g02", "train@g02", "evaluate@g01"}
    assert not ran & {"initialise", "selfplay@g01", "train@g01"}
    assert [digest_path(project / name) for name in LEARNT] == before
    parent, child = (load_model(project / "models/connect4" / name, connect4) for name in ("g01", "g02"))
    assert child.info.parent == parent.digest

    monkeypatch.chdir(project)
    assert runner.run_pipeline(read_params(Path("params.yaml")), Path()) == 0
    assert plyground.player(connect4, "mcts:model=models:/connect4/1").model == first_best
    client, runs = mlflow_runs(project)
    released_version = mlflow.pyfunc.load_model(client.get_model_version_download_uri("connect4", "1"))
    assert released_version.predict(released_version.input_example)["move"][0] in set("1234567")
    assert {run.info.status for run in runs} == {"FINISHED"}
    assert sorted(filter(None, (steps_of(client, run, "evaluate/elo") for run in runs))) == [[0, 1], [0, 1, 2]]
    (study,) = (one for one in optuna.get_all_study_summaries("sqlite:///mlruns/optuna.db") if one.n_trials == 3)
    assert sum(run.info.run_name.startswith(f"{study.study_name}-t") for run in runs) == 3


def test_a_plain_run_of_the_release_is_kept_until_its_code_is_edited(released, monkeypatch):
    monkeypatch.chdir(released / "plain")

    def learning_stages_that_ran():
        ran, run_stage = [], runner.run_stage
        with monkeypatch.context() as patch:
            patch.setattr(runner, "run_stage", lambda *given: (ran.append(given[2]), run_stage(*given)))
            runner.run_pipeline(read_params(Path("params.yaml")), Path())
        return {"initialise", "selfplay", "train"} & set(ran)

    def change_the_code_of(stage):
        def fingerprint(roots, *rest):
            return fingerprints.fingerprint(roots, *rest) | ({"new": "hash"} if roots[0].endswith(stage) else {})

        monkeypatch.setattr(prepare, "fingerprint", fingerprint)

    assert learning_stages_that_ran() == set()
    change_the_code_of("train")
    assert learning_stages_that_ran() == {"train"}
    change_the_code_of("selfplay")
    monkeypatch.setattr(prepare, "version", lambda _: "99.0")
    assert learning_stages_that_ran() == set()

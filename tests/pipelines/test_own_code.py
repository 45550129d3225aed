"""A user's own files in a project: which stages depend on them, and how they get there."""

import json
import shutil
from pathlib import Path

import pytest
from support import OWN, TINY, mlflow_runs, set_options, shell, steps_of

from plyground.pipelines.kinds import load_pipeline
from plyground.pipelines.layout import CODE, Layout
from plyground.pipelines.params_file import params_for_pipeline, read_params
from plyground.pipelines.run import run_pipeline, run_stage

pytestmark = pytest.mark.filterwarnings("ignore:Attribute 'network'")
OWN_PARTS = [
    *("network.kind=nets.py:Tiny", "network.options.width=6", "train.module=learn.py:Plain"),
    *("train.callbacks=[learn.py:CountSteps]", "evaluate.opponents=[play.py:first, 'policy:evaluator=play.py:Centre']"),
]


@pytest.fixture
def files(empty_project):
    for name in ("nets.py", "learn.py", "play.py"):
        shutil.copy(OWN, name)


def edit(name):
    Path(name).write_text(Path(name).read_text() + "EDITED = True\n")


@pytest.mark.slow
def test_a_run_of_own_parts_goes_on_and_an_edit_changes_only_the_stages_that_use_the_file(files, empty_project):
    def params(*overrides):
        return params_for_pipeline("main", "default", [*TINY, *OWN_PARTS, "selfplay.precision=auto", *overrides])

    run_pipeline(params("generations=1"), Path())
    first = Path("models/connect4/g01/model.json").stat().st_mtime_ns
    run_pipeline(params(), Path())
    assert Path("models/connect4/g01/model.json").stat().st_mtime_ns == first
    assert run_pipeline(params(), Path()) == 0
    client, (run,) = mlflow_runs(empty_project)
    assert run.info.run_name.startswith("Tiny-")
    assert run.data.params["network.options.width"] == "6"
    for name in ("steps", "mine", "train_policy_loss", "seen_value_loss"):
        assert steps_of(client, run, f"train/{name}") == [1, 2]

    def changed_listings(*overrides):
        folder = Layout(Path(), "connect4").path(CODE)
        before = {path: path.read_text() for path in folder.glob("*.txt")}
        run_stage(params(*overrides), Path(), "prepare")
        return {path.stem for path, text in before.items() if path.read_text() != text} - {"track", "experiment"}

    users = {"nets.py": {"initialise", "train"}, "learn.py": {"train"}, "play.py": {"baselines", "evaluate"}}
    for name, stages in users.items():
        edit(name)
        assert changed_listings() == stages
    assert changed_listings("network.options.width=7") == users["nets.py"]


@pytest.mark.parametrize(("pipeline", "stages"), [("go", {"clone", "reinforce", "distil"}), ("chess", {"train"})])
def test_every_stage_that_trains_depends_on_the_networks_file(pipeline, stages):
    declared = load_pipeline(pipeline)
    params = declared.params.parse({"network": {"kind": f"{OWN}:Tiny"}}, "test")
    trains = [one for one in declared.stages if any(output.kind == "model" for output in one.all_outputs())]
    assert {one.command for one in trains if params.network.kind.digest in one.depends_on(params)} == stages


def test_init_copies_the_files_into_the_project(files, cli):
    Path("my models").mkdir()
    Path("nets.py").rename("my models/nets.py")
    assert cli("init", "lab", *set_options(*OWN_PARTS, "network.kind=my models/nets.py:Tiny"))[0] == 0
    assert read_params(Path("lab/params.yaml")).network.kind == "nets.py:Tiny"
    assert set(shell("lab", "git", "ls-files", "*.py").split()) == {"nets.py", "learn.py", "play.py"}
    assert shell("lab", "git", "status", "--short") == ""
    assert "always_changed" in Path("lab/dvc.yaml").read_text()


@pytest.mark.parametrize(
    ("override", "message"),
    [
        (f"network.kind={OWN}:TooFewMoves", "logits of shape"),
        (f"evaluate.opponents=[{OWN}:always_zero]", "an illegal move"),
        ("network.kind=nowhere.py:Tiny", "nowhere.py, which does not exist"),
        ("network.kind=own", "FILE.py:NAME"),
    ],
    ids=["shape", "move", "file", "own"],
)
def test_a_mistake_stops_a_run_before_it_writes_anything(cli, tmp_path, monkeypatch, override, message):
    monkeypatch.chdir(tmp_path)
    status, _, error = cli("run", "--set", override)
    assert (status, error.count("\n")) == (2, 1)
    assert message in error
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_a_grid_compares_own_networks_and_options_and_an_edit_starts_a_new_one(files, cli):
    def grid(*options):
        study = "sweep.training={generations: 1, compute: 3000, games: 2, opponent: 'play.py:first'}"
        return cli("sweep", "--json", "--grid", *options, "--seeds", 1, *set_options(*TINY, study, *OWN_PARTS[1:2]))

    options = ("network.kind=resnet,nets.py:Tiny", "network.options.width=3")
    status, output, error = grid(*options)
    assert status == 0, error
    found = json.loads(output)
    assert {row["setting"]["network.kind"] for row in found["settings"]} == {"resnet", "nets.py:Tiny"}
    edit("nets.py")
    assert json.loads(grid(*options)[1])["study"] != found["study"]
    assert "logits of shape" in grid("network.kind=resnet,nets.py:TooFewMoves")[2]

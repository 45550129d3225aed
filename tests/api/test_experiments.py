import json
import sys
from pathlib import Path

import optuna
import pytest
from support import TINY, mlflow_runs, set_options, shell, steps_of

import plyground
from plyground.api.experiments import experiment_params


@pytest.mark.slow
def test_runs_are_pruned_resumed_and_compared_in_one_store(empty_project, cli):
    def objective(trial):
        def report(metrics):
            trial.report(metrics["evaluate/elo"], metrics["generation"])
            raise optuna.TrialPruned

        plyground.learn("connect4", settings=TINY, out="runs/a", on_generation=report)

    study = optuna.create_study()
    study.optimize(objective, n_trials=1)
    client, (pruned,) = mlflow_runs(empty_project)
    assert (study.trials[0].state.name, pruned.info.status, pruned.info.run_name) == ("PRUNED", "KILLED", "a")
    assert not Path("runs/a/models/connect4/g02").exists()

    written = Path("runs/a/models/connect4/g01/model.json").stat().st_mtime_ns
    seen = []
    a = plyground.learn("connect4", settings=TINY, out="runs/a", on_generation=seen.append)
    assert Path("runs/a/models/connect4/g01/model.json").stat().st_mtime_ns == written
    assert a.metrics["generation"].tolist() == [row["generation"] for row in seen] == [1, 2]
    assert a.metrics["evaluate/elo"][0] == study.trials[0].intermediate_values[1]
    assert (a.run_id, a.report.is_file()) == (pruned.info.run_id, True)
    assert steps_of(client, pruned, "train/validation_value_loss") == [1, 2]

    b = plyground.learn("connect4", settings=[*TINY, ("selfplay.c_puct", 1.5), ("generations", 1)], measure=False)
    assert (b.folder.parent, b.report, list(b.folder.rglob("crossover.json"))) == (Path("runs"), None, [])
    assert [run.info.status for run in mlflow_runs(empty_project)[1]] == ["FINISHED"] * 2
    assert b.player("policy").model.info.network.channels == 8
    assert "<td>1</td>" in b._repr_html_()

    found = plyground.compare([a, b], games=4, settings=TINY)
    assert {run["params"]["selfplay.c_puct"] for run in found["runs"]} == {"1.2", "1.5"}
    assert json.loads(cli("compare", "runs/a", b.folder, "--games", 4, "--json", *set_options(*TINY))[1]) == found


def test_settings_start_from_the_preset_or_the_project_or_the_game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("params.yaml").write_text("game: connect4\nseed: 7\nworkers: 5\ntracking: {experiment: mine}\n")
    own, other = (experiment_params(game, None, None, 1) for game in ("connect4", "othello6"))
    assert (own.seed, own.workers, other.seed, other.network.kind) == (7, 1, 1, "patterns")
    assert own.network.kind == "resnet"  # what a params.yaml that names no kind has always meant
    quick = experiment_params("othello6", "quick", {"selfplay": {"games": 50}}, None)
    assert (quick.game, quick.last_generation, quick.selfplay.games, quick.workers) == ("othello6", 2, 50, 5)
    assert quick.tracking.experiment == "mine"
    with pytest.raises(plyground.UserError, match="settings: unknown key 'selfplay"):
        plyground.learn("connect4", settings={"selfplay.gmes": 5})
    with pytest.raises(plyground.UserError, match="A preset is a name"):
        plyground.learn("connect4", {"generations": 1})
    assert [path.name for path in tmp_path.iterdir()] == ["params.yaml"]


def test_the_public_names_load_no_heavy_library(tmp_path):
    heavy = {"torch", "mlflow", "optuna", "pandas", "matplotlib", "pyspiel"}
    script = f"import sys; from plyground import *; print({heavy} & set(sys.modules))"
    assert shell(tmp_path, sys.executable, "-c", script) == "set()\n"
    assert dir(plyground) == sorted(plyground.api.__all__)

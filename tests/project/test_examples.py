"""The tutorial, the guides' code and `examples/`, as they are written but with tiny presets and matches."""

import io
import re
import runpy
import shlex
import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from support import CLOBBER, REPOSITORY, TICTACTOE, TINY_STUDY, code_blocks, mlflow_runs, shell

import plyground
from plyground.pipelines import params_file

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:Attribute 'network'")]
EXAMPLES = REPOSITORY / "examples"
NUMBER = r"[-+]?\d+([.,]\d+)*(e-\d+)?"
PRINTS = {
    "optuna_objective.py": r"\{'c_puct': [\d.]+\} [-+]\d+ Elo",
    "own_callback.py": r"train/gradient_norm\n0 +1 +\d",
    "own_evaluator.py": "wins",
    "own_loss.py": r"evaluate/elo\n0 +1 +\d",
    "own_module.py": r"evaluate/elo\n0 +1 ",
    "own_network.py": "wins",
    "own_player.py": "wins",
    "python_game.py": "wins",
}


@pytest.fixture(autouse=True)
def tiny_presets(tmp_path_factory, monkeypatch):
    """Make the presets that the docs use tiny. Returns the folder of the presets."""
    folder = shutil.copytree(params_file.PRESETS, tmp_path_factory.mktemp("tiny") / "presets")
    changes = dict(change.split("=", 1) for change in TINY_STUDY)
    changes |= {"evaluate.opponents": "['rollout:sims=2', 'rollout:sims=10']", "evaluate.extra_rungs": "0"}
    tiny = {key: params_file.parse_yaml(value, key) for key, value in changes.items()}
    presets = params_file.presets() | dict.fromkeys(("quick", "python"), tiny | {"generations": 1})
    (folder / "main.yaml").write_text(params_file.as_text(presets))
    monkeypatch.setattr(params_file, "PRESETS", folder)
    return folder


def shrunk(code):
    return re.sub(r"(games=|--games )\d+", r"\g<1>20", code).replace("n_trials=4", "n_trials=1")


def run_blocks(page):
    """Run a page's Python from top to bottom, and return the names that it defines."""
    names = {"__name__": "__main__"}
    for block in code_blocks(page, "python"):
        exec(shrunk(block), names)
    return names


@pytest.fixture
def terminal(cli, monkeypatch):
    """Run lines of commands, and return what they print. `play` gets one move, and `ui` starts no server."""
    monkeypatch.setattr("plyground.tracking.store.Store.serve", lambda *_: 0)

    def run(commands, move):
        printed = ""
        for line in shrunk(commands).splitlines():
            program, *arguments = shlex.split(line, comments=True)
            monkeypatch.setattr("sys.stdin", io.StringIO(f"{move}\nquit\n"))
            if program == "cd":
                monkeypatch.chdir(*arguments)
            elif program == "plyground":
                status, output, error = cli(*arguments)
                assert status == 0, line + error
                printed += output + error
            else:
                printed += shell(Path(), program, *arguments)
        return printed

    return run


def without_figures(text):
    return " ".join(re.sub(NUMBER, "N", text).split())


def test_the_tutorials_commands_print_lines_like_those_that_it_shows(terminal, empty_store, tmp_path, monkeypatch):
    (tmp_path / "plyground").mkdir()
    monkeypatch.chdir(tmp_path / "plyground")
    shutil.copytree(empty_store, tmp_path / "lab" / "mlruns")
    install, *steps = code_blocks("docs/tutorial.md", "sh")
    assert install.splitlines()[-1] in (REPOSITORY / "docs" / "setup.md").read_text()
    printed = without_figures(terminal("".join(steps), move="4"))
    for line in "".join(code_blocks("docs/tutorial.md", "text")).splitlines():
        assert without_figures(line.partition(" (win probability")[0].partition(" done, ")[0]) in printed
    runs = {run.info.run_name: run for run in mlflow_runs(tmp_path / "lab")[1]}
    assert [runs[name].data.params["selfplay.simulations"] for name in ("deep", "shallow")] == ["8", "4"]


def test_every_example_is_listed_and_run():
    files = {path.name for path in EXAMPLES.glob("*.*")} - {"README.md", ".ipynb_checkpoints"}
    assert files == set(re.findall(r"^\| \[(.+?)\]", (EXAMPLES / "README.md").read_text(), re.MULTILINE))
    assert files == {*PRINTS, TICTACTOE.name, "tour.ipynb"}  # many tests play tic-tac-toe


@pytest.mark.parametrize("name", PRINTS)
def test_an_example_runs(name, empty_project, capsys):
    Path(name).write_text(shrunk((EXAMPLES / name).read_text()))
    runpy.run_path(str(empty_project / name), run_name="__main__")
    assert re.search(PRINTS[name], capsys.readouterr().out)


def test_the_notebook_is_stored_without_outputs_and_runs_in_a_kernel(tiny_presets, empty_project):
    notebook = nbformat.read(EXAMPLES / "tour.ipynb", as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in cells)
    for cell in cells:
        cell.source = shrunk(cell.source)
    shrink = f"from plyground.pipelines import params_file as f; f.PRESETS = f.Path({str(tiny_presets)!r})"
    notebook.cells.insert(0, nbformat.v4.new_code_cell(shrink))
    NotebookClient(notebook, timeout=1800, startup_timeout=300).execute()
    shown = [output.data for cell in cells for output in cell.outputs if "data" in output]
    html = [data["text/html"] for data in shown if "text/html" in data]
    assert len(html) == 6  # a board, an analysis, records, their frame, a run and a match
    assert "<svg" in html[1]
    assert sum("image/png" in data for data in shown) == 1


def test_the_readmes_python_runs(empty_project):
    names = run_blocks("README.md")
    assert (names["analysis"].move, names["run"].settings["selfplay.c_puct"]) == ("4", 1.5)


def test_the_library_page_runs(empty_project):
    names = run_blocks("docs/library.md")
    assert names["planes"].shape[1:] == names["position"].planes().shape
    assert names["found"].trials.shape[0] == 5
    assert {"a", "b", names["found"].name} < {run.info.run_name for run in mlflow_runs(empty_project)[1]}


def test_the_network_and_the_loss_of_the_own_code_page_train(tmp_path):
    names = run_blocks("docs/your-own-code.md")
    records = plyground.selfplay("connect4", "rollout:sims=10", games=20)
    settings = {"train.loss": names["mine"]}
    model = plyground.train(records, tmp_path / "tiny", network=names["Tiny"], preset="quick", settings=settings)
    assert plyground.analyse("connect4", f"policy:model={model}").move in records.game.move_names


def test_the_commands_for_a_game_in_plain_python_train_and_play_it(terminal, empty_project):
    Path("games").mkdir()
    shutil.copy(CLOBBER, "games/clobber.py")
    printed = terminal(code_blocks("docs/add-a-game.md", "")[0], move="a1b1")
    assert "clobber keeps the game contract" in printed
    assert printed.count("O plays") == 2


def test_the_openspiel_bot_of_the_games_page_beats_a_random_one(capsys):
    pytest.importorskip("pyspiel")
    run_blocks("docs/add-a-game.md")
    assert capsys.readouterr().out == "[1.0, -1.0]\n"

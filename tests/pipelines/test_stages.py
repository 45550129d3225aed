"""Declared stages: what is derived from them, and which code each depends on."""

from dataclasses import replace
from pathlib import Path

import pytest
from ruamel.yaml import YAML
from support import TICTACTOE

import plyground
from plyground.pipelines import alphazero, fingerprints
from plyground.pipelines.dvc_yaml import dvc_yaml
from plyground.pipelines.kinds import load_pipeline
from plyground.pipelines.layout import Layout
from plyground.pipelines.params import Params
from plyground.pipelines.prepare import _code_lines
from plyground.pipelines.run import _in_order, run_stage
from plyground.pipelines.stage import stage

WATCHED = ("initialise", "selfplay", "train", "evaluate", "crossover", "report")


@stage(settings=["seed"], inputs=["models/${game}/best"], outputs=["reports/${game}/seed.txt"])
def note_seed(params, layout):
    """Write the seed down."""
    (layout.root / "seed.txt").write_text(str(params.seed))


def test_a_new_stage_needs_only_its_row(tmp_path, monkeypatch):
    longer = replace(alphazero.ALPHAZERO, stages=[note_seed, *alphazero.ALPHAZERO.stages])
    monkeypatch.setattr(alphazero, "ALPHAZERO", longer)
    assert YAML().load(dvc_yaml(longer, "src"))["stages"]["note_seed"] == {
        "desc": "Write the seed down.",
        "cmd": "plyground stage note_seed",
        "deps": ["data/${game}/code/note_seed.txt", "models/${game}/best"],
        "params": ["game", "seed"],
        "outs": ["reports/${game}/seed.txt"],
    }
    order = [step.stage.command for step in _in_order(list(longer.steps(Params(), Layout(tmp_path, "connect4"))))]
    assert order[order.index("note_seed") - 1] == "choose"
    run_stage(Params(seed=7), tmp_path, "note_seed")
    assert (tmp_path / "seed.txt").read_text() == "7"


@pytest.mark.parametrize(("name", "argument", "cause"), [("trian", None, "'train'"), ("train", "g99", "g01, g02")])
def test_a_wrong_stage_or_argument_is_named(tmp_path, name, argument, cause):
    with pytest.raises(plyground.UserError, match=cause):
        run_stage(Params(), tmp_path, name, argument)


@pytest.fixture
def stages_changed_by(monkeypatch):
    """Pretend that a source file was edited, and return the stages whose listings change."""
    read = Path.read_bytes

    def listings(params):
        fingerprints._module.cache_clear()
        stages = load_pipeline(getattr(params, "pipeline", "main")).stages
        return {one.command: _code_lines(one, params) for one in stages if one.command in (*WATCHED, "clone")}

    def changed(file, old, new, params=None):
        path = fingerprints.PACKAGE / file
        assert old.encode() in read(path)
        before = listings(params or Params())
        with monkeypatch.context() as patch:
            edited = read(path).replace(old.encode(), new.encode(), 1)
            patch.setattr(Path, "read_bytes", lambda other: edited if other == path else read(other))
            after = listings(params or Params())
        fingerprints._module.cache_clear()
        return {name for name in before if before[name] != after[name]}

    return changed


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("search/mcts.py", "\n\n\n", "\n\n# A comment.\n", set()),
        ("learning/alphazero.py", "Train on from", "Carry on from", set()),
        ("pipelines/alphazero.py", "simulations a second", "simulations each second", set()),
        ("learning/settings.py", "class PpoSettings(OptimiserSettings):", "class PpoSettings(Settings):", set()),
        ("networks/transformer.py", "nn.ReLU()", "nn.GELU()", set()),
        ("players/kinds.py", '"random":', '"other": None, "random":', set()),
        ("games/othello.py", "+ 20", "+ 21", set()),
        ("learning/optimiser.py", "WARM_UP_SHARE = ", "WARM_UP_SHARE = 2 * ", {"train"}),
        ("learning/settings.py", "return min(generation,", "return max(generation,", {"train"}),
        ("pipelines/alphazero.py", "SAMPLE_GAMES = 4", "SAMPLE_GAMES = 5", {"selfplay"}),
        ("networks/resnet.py", "nn.ReLU()", "nn.GELU()", set(WATCHED)),
        ("search/mcts.py", "sqrt(parent_visits)", "parent_visits", {"selfplay", "evaluate", "crossover"}),
        ("reports/alphazero.py", "## Health", "## Check-up", {"report"}),
        ("games/connect4.py", "return True, -1", "return True, 1", set(WATCHED)),
    ],
)
def test_an_edit_reruns_only_the_stages_that_run_the_code(stages_changed_by, file, old, new, expected):
    assert stages_changed_by(file, old, new) == expected


def test_a_kind_counts_once_the_parameters_name_it(stages_changed_by):
    params = Params.parse({"network": {"kind": "transformer"}}, "test")
    assert {"initialise", "train"} <= stages_changed_by("networks/transformer.py", "nn.ReLU()", "nn.GELU()", params)


def test_ppos_settings_do_not_retrain_gos_cloning(stages_changed_by):
    edit = ("learning/settings.py", "class PpoSettings(OptimiserSettings):", "class PpoSettings(Settings):")
    assert stages_changed_by(*edit, load_pipeline("go").params()) == {"report"}


def test_a_users_game_counts_without_its_comments(tmp_path):
    def listing(text):
        (tmp_path / "tictactoe.py").write_text(text)
        return _code_lines(alphazero.selfplay, Params(game=str(tmp_path / "tictactoe.py")))

    text = TICTACTOE.read_text()
    assert listing(text) == listing(text + "# A comment.\n") != listing(text.replace("max_plies=9", "max_plies=8"))

"""What is decided, and what is refused, before any trial runs."""

from dataclasses import replace

import pytest

from plyground.pipelines.params import Params
from plyground.studies.design import design_study
from plyground.studies.trials import Result


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sweep.play.space.c_putc={low: 1, high: 2}"], "Did you mean 'c_puct'"),
        (["sweep.play.space.c_puct.hihg=3"], "Did you mean 'high'"),
        (["sweep.play.space.c_puct.low=9"], "low must be less than high"),
        (["sweep.play.space.c_puct={low: 0, high: 2}"], "greater than 0"),
        (["sweep.play.space.temperature.scale=log"], "log scale needs"),
        (["sweep.play.space.simulations.low=1.5"], "integer"),
        (["sweep.play.space.proofs={low: 0, high: 1}"], "needs choices"),
        (["sweep.play.space.evaluate.c_puct={choices: [1, 2]}"], "twice"),
        (["sweep.play.space.train.learning_rate={low: 1e-4, high: 1e-2}"], "sweep.training.space"),
        (["sweep.play.space.seed={low: 1, high: 5}"], "--seeds"),
        (["sweep.play.space={}"], "is empty"),
        (["sweep.play.space.seconds={low: 0.01, high: 1}"], "Set evaluate.seconds"),
        (["evaluate.seconds=1", "sweep.play.space.seconds={choices: [null, 1]}"], "no null"),
        (["--grid=evaluate.seconds=1,2"], "all trials must share it"),
        (["sweep.play.opponent=rolout"], "Did you mean 'rollout'"),
        (["sweep.study=training", "sweep.training.space.selfplay.games={low: 8, high: 9}"], "equal compute"),
        (["sweep.study=training", "sweep.training.space.kind={choices: [resnet, mlp]}"], "'mlp'"),
        (["--grid=network.encoding=stones,other"], "no encoding 'other'"),
        (["--grid=c_puct=1,1.0"], "twice"),
        (["--grid=c_puct=2024-13-45,1"], "not valid YAML"),
        (["--grid=c_puct"], "KEY=A,B"),
        (["--grid=c_puct=1,2", "--seeds=9999"], "limit of 10,000"),
        (["--seeds=2"], "after --grid"),
    ],
)
def test_a_bad_space_is_refused_before_any_trial(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    status, _, error = cli("sweep", *(word if word.startswith("--") else f"--set={word}" for word in arguments))
    assert (status, error.count("\n"), list(tmp_path.iterdir())) == (2, 1, [])
    assert message in error


def test_a_report_replaces_nothing_of_the_users(cli, tmp_path):
    (tmp_path / "plots").mkdir()
    status, _, error = cli("sweep", "--out", tmp_path)
    assert (status, "Choose another --out" in error, (tmp_path / "plots").exists()) == (2, True, True)


def test_a_clock_takes_the_place_of_simulations_and_compute():
    timed = design_study(Params(evaluate={"seconds": 0.01}))
    assert list(timed.space) == ["evaluate.c_puct", "evaluate.temperature"]
    assert {"evaluate.seconds", "evaluate.simulations"} & timed.trials.identity().keys() == {"evaluate.seconds"}
    assert "evaluate.seconds" not in design_study(Params()).trials.identity()

    def training(**settings):
        return design_study(Params(sweep={"study": "training", "training": settings}))

    assert training(seconds=5).plan.name == training(seconds=5, compute=999).plan.name != training(seconds=6).plan.name
    assert "compute" not in training(seconds=5).parameters()
    assert "seconds" not in training().parameters() | training().trials.identity()


def test_adopting_a_training_setting_keeps_the_cost_of_a_full_run():
    trials = design_study(Params(sweep={"study": "training"})).trials
    blank = Result(0, "complete", {}, 0, {}, 0, 0, [], {}, None)
    best, current = (
        [replace(blank, setting={"generations": generations}, figures={"games": games})]
        for generations, games in ((8, 300), (4, 100))
    )
    changes = trials.changes(best, current)
    assert changes["generations"] == 2 * Params().last_generation
    assert changes["train.schedule_generations"] == 2 * Params().train.schedule_generations
    assert changes["selfplay.games"] == 1.5 * Params().selfplay.games
    assert "selfplay.games" not in trials.changes(best, [])

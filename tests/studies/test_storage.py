"""Claiming, pruning and taking over trials."""

import socket

import optuna
import pytest
from simulated_studies import simulated_design

from plyground.pipelines.params import Params
from plyground.pipelines.params_file import params_for_command
from plyground.studies.design import design_study
from plyground.studies.storage import Storage, TrialQueue
from plyground.studies.sweep import run_study
from plyground.studies.trials import Outcome
from plyground.system.errors import UserError
from plyground.system.workers import Workers


@pytest.mark.slow
@pytest.mark.parametrize("workers", [2, 20])
def test_bad_trials_are_pruned_but_never_the_current_setting(tmp_path, workers):
    design = simulated_design(Params(sweep={"study": "training", "training": {"trials": 20}}), gain=0.3)
    storage = Storage(tmp_path, None)
    with storage.open():
        results = run_study(design, storage, Workers(workers)).results
    pruned = [result for result in results if result.state == "pruned"]
    assert results[0].state == "complete"
    assert len(pruned) >= 3
    assert all(max(result.curve) in (2, 3) for result in pruned)


def test_a_live_owner_keeps_its_trial_until_it_falls_silent(tmp_path, monkeypatch):
    design, storage = design_study(Params()), Storage(tmp_path, None)
    plan = design.plan._replace(total=2)
    with storage.open():
        ours, theirs = (TrialQueue(storage, plan, design.space, True) for _ in range(2))
        monkeypatch.setattr("plyground.studies.storage.this_process", lambda: {"host": f"not {socket.gethostname()}"})
        held = theirs.claim()
        assert (held.number, ours.claim().number, ours.claim()) == (0, 1, None)
        monkeypatch.setattr("plyground.studies.storage.SECONDS_OF_SILENCE", -1)
        assert ours.claim() == held
        for queue, outcome in ((ours, Outcome(score=0.25)), (theirs, Outcome(score=0.75))):  # it was only slow
            queue.record(0, outcome)
            assert not queue.end_or_continue(0, outcome)
        assert [result.score for result in theirs.results()] == [0.25]


def test_the_current_setting_is_trial_0_even_outside_the_space(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    space = ["sweep.play.space.c_puct.low=2", "sweep.play.space.top_k={low: 1, high: 3}"]
    design, storage = design_study(params_for_command(None, space)), Storage(tmp_path, None)
    with storage.open():
        queue = TrialQueue(storage, design.plan, design.space, True)
        assert queue.claim().setting.items() >= {"evaluate.c_puct": 0.77, "evaluate.top_k": None}.items()
        assert queue.claim().setting["evaluate.c_puct"] >= 2


def proposals(folder, sampler, count=4):
    """Claim and end so many trials of a play study, and return its queue."""
    design, storage = design_study(Params.parse({"sweep": {"sampler": sampler}}, "test")), Storage(folder, None)
    with storage.open():
        queue = TrialQueue(storage, design.plan, design.space, True)
        for _ in range(count):
            number = queue.claim().number
            queue.record(number, Outcome(score=0.5, cost=number))
            queue.end_or_continue(number, Outcome(score=0.5, cost=number))
    return queue


def test_each_sampler_has_a_study_of_its_own_and_repeats_no_trial_on_resuming(tmp_path):
    (tmp_path / "mine.py").write_text("from optuna.samplers import NSGAIISampler as Genetic")
    names = set()
    kinds = {"tpe": "TPE", "gp": "GP", "qmc": "QMC", "random": "Random", f"{tmp_path}/mine.py:Genetic": "NSGAII"}
    for name, kind in [*kinds.items(), (None, "Random")]:
        for _ in range(2):
            queue = proposals(tmp_path, name or optuna.samplers.RandomSampler(seed=0), count=2)
        assert type(queue.study.sampler).__name__ == f"{kind}Sampler"
        assert len({str(result.setting) for result in queue.results()}) == 4
        names.add(queue.plan.name)
    assert len(names) == 6


@pytest.mark.parametrize(("sampler", "cause"), [("tep", "tpe, gp, qmc"), (len, "must be an Optuna sampler")])
def test_a_wrong_sampler_is_named(tmp_path, sampler, cause):
    with pytest.raises(UserError, match=cause):
        proposals(tmp_path, sampler)


def test_a_study_without_names_for_its_objectives_gets_them(tmp_path):
    storage = Storage(tmp_path, None)
    name = design_study(Params()).plan.name
    optuna.create_study(storage=storage.url, study_name=name, directions=["maximize", "minimize"])
    assert {"values_score", "values_simulations"} <= set(proposals(tmp_path, "tpe", 1).study.trials_dataframe())

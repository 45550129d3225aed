"""Claiming, pruning and taking over trials."""

import socket

import pytest
from simulated_studies import simulated_design

from plyground.pipelines.params import Params
from plyground.pipelines.params_file import params_for_command
from plyground.studies.design import design_study
from plyground.studies.storage import Storage, TrialQueue
from plyground.studies.sweep import run_study
from plyground.studies.trials import Outcome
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

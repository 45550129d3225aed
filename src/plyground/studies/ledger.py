"""One Optuna study, as a list of trials that processes claim, report on and finish.

A trial whose process died is claimed again under its own number, with its own setting and seed. So a study that
was killed ends with no trial failed, stuck or repeated.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from statistics import median

import optuna
from optuna.exceptions import UpdateFinishedTrialError
from optuna.pruners import BasePruner
from optuna.samplers import TPESampler
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, Trial, TrialState

from plyground.studies import ownership
from plyground.studies.ownership import HEARTBEAT, OWNER
from plyground.studies.space import Distributions, Setting, contains
from plyground.studies.storage import Storage
from plyground.studies.trials import CHECKPOINTS, Attempt, Outcome, Plan, Result
from plyground.system.seeds import derive_seed

RANDOM_TRIALS = 8
FEWEST_RIVALS = 3
STATES = {TrialState.COMPLETE: "complete", TrialState.PRUNED: "pruned", TrialState.FAIL: "failed"}


class BelowMedian(BasePruner):
    """From half-way on. Optuna's own median counts only finished trials, so prunes none of those started together."""

    def prune(self, study: optuna.Study, trial: FrozenTrial) -> bool:
        step = trial.last_step or 0
        curves = (
            other.intermediate_values for other in study.get_trials(deepcopy=False) if other.number != trial.number
        )
        rivals = [curve[step] for curve in curves if step in curve]
        return (
            step >= CHECKPOINTS // 2
            and len(rivals) >= FEWEST_RIVALS
            and trial.intermediate_values[step] < median(rivals)
        )


class Ledger:
    def __init__(self, storage: Storage, plan: Plan, space: Distributions, cost_is_an_objective: bool) -> None:
        self.storage, self.plan, self.space, self.objectives = storage, plan, space, 1 + cost_is_an_objective
        self.mine: dict[int, Trial] = {}
        self.watch = ownership.Watch()
        with storage.exclusive():
            self.study = optuna.create_study(
                storage=storage.backend,
                study_name=plan.name,
                directions=[StudyDirection.MAXIMIZE, StudyDirection.MINIMIZE][: self.objectives],
                pruner=BelowMedian(),
                load_if_exists=True,
            )
        self.study_id = storage.backend.get_study_id_from_name(plan.name)

    def results(self) -> list[Result]:
        """The finished trials. Any beyond the plan are those of a longer study, and are left out."""
        return [_result(trial) for trial in self._trials()[: self.plan.total] if trial.state.is_finished()]

    def claim(self) -> Attempt | None:
        """An abandoned trial, or else a new one, or None if other processes have all that are left."""
        with self.storage.exclusive():
            started = [trial for trial in self._trials() if trial.state != TrialState.WAITING]
            for trial in started[: self.plan.total]:
                if (
                    trial.state == TrialState.RUNNING
                    and trial.number not in self.mine
                    and self.watch.is_abandoned(trial)
                ):
                    return self._take(trial.number)
            return self._take(self.study.ask().number) if len(started) < self.plan.total else None

    def record(self, number: int, outcome: Outcome) -> None:
        trial, figures = self.mine[number], ("score", "cost", "samples", "figures", "failure")
        is_new = outcome.checkpoint not in self._trials()[number].intermediate_values
        with suppress(UpdateFinishedTrialError):  # this process was silent so long that another did the trial
            trial.set_user_attr("outcome", {name: getattr(outcome, name) for name in figures})
            if self.objectives == 1 and is_new and not outcome.failure:
                trial.report(outcome.score, outcome.checkpoint)

    def settle(self, number: int, outcome: Outcome) -> bool:
        """End a recorded trial if it is over or should be pruned. Return whether it goes on."""
        values = None
        if outcome.failure:
            state = TrialState.FAIL
        elif outcome.checkpoint == CHECKPOINTS:
            state, values = TrialState.COMPLETE, [outcome.score, outcome.cost][: self.objectives]
        elif number >= len(self.plan.fixed) and self.mine[number].should_prune():
            state = TrialState.PRUNED
        else:
            return True
        with suppress(UpdateFinishedTrialError):
            self.study.tell(self.mine.pop(number), values, state, skip_if_finished=True)
        return False

    @contextmanager
    def heartbeats(self) -> Iterator[None]:
        def beat() -> None:
            while not stop.wait(ownership.SECONDS_BETWEEN_HEARTBEATS):
                for number in list(self.mine):
                    with suppress(Exception):  # it has just finished, or the main thread will meet the same fault
                        self.storage.backend.set_trial_user_attr(self._id(number), HEARTBEAT, time.time())

        stop = threading.Event()
        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            stop.set()

    def _take(self, number: int) -> Attempt:
        """Seeds come from the trial's number: one seed for the sampler would repeat its first trials on resuming."""
        seed = derive_seed(self.plan.name, number) % 2**32
        self.study.sampler = TPESampler(n_startup_trials=RANDOM_TRIALS, seed=seed)
        trial = self.mine[number] = Trial(self.study, self._id(number))
        if "setting" not in trial.user_attrs:
            setting, seed = self.plan.fixed[number] if number < len(self.plan.fixed) else (self._propose(trial), seed)
            for key, distribution in self.space.items():
                if key not in trial.params and contains(distribution, setting[key]):  # the current one may lie outside
                    value = distribution.to_internal_repr(setting[key])
                    self.storage.backend.set_trial_param(self._id(number), key, value, distribution)
            trial.set_user_attr("seed", seed)
            trial.set_user_attr("setting", setting)
        trial.set_user_attr(HEARTBEAT, time.time())
        trial.set_user_attr(OWNER, ownership.this_process())
        return Attempt(number, trial.user_attrs["setting"], trial.user_attrs["seed"])

    def _propose(self, trial: Trial) -> Setting:
        """To three figures, which is what a person would write in `params.yaml`."""
        setting: Setting = {}
        for key, distribution in self.space.items():
            match distribution:
                case optuna.distributions.IntDistribution(low=low, high=high, log=log):
                    setting[key] = trial.suggest_int(key, low, high, log=log)
                case optuna.distributions.FloatDistribution(low=low, high=high, log=log):
                    value = float(f"{trial.suggest_float(key, low, high, log=log):.3g}")
                    setting[key] = min(max(value, low), high)
                case optuna.distributions.CategoricalDistribution(choices=choices):
                    setting[key] = trial.suggest_categorical(key, choices)
        return setting

    def _trials(self) -> list[FrozenTrial]:
        return self.study.get_trials(deepcopy=False)

    def _id(self, number: int) -> int:
        return self.storage.backend.get_trial_id_from_study_id_trial_number(self.study_id, number)


def _result(trial: FrozenTrial) -> Result:
    stopped = {"score": 0.0, "cost": 0.0, "samples": [], "figures": {}, "failure": "It was stopped from outside."}
    attributes = trial.user_attrs
    outcome, curve = attributes.get("outcome", stopped), dict(sorted(trial.intermediate_values.items()))
    return Result(trial.number, STATES[trial.state], attributes["setting"], attributes["seed"], curve, **outcome)

"""Optuna's database, and a study in it as a queue of trials that several processes can share.

A trial whose process died is claimed again under its own number, with its own setting and seed. So a study that
was killed ends with no trial failed, stuck or repeated.
"""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from typing import Any

import optuna
import psutil
from filelock import FileLock
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.exceptions import StorageInternalError, UpdateFinishedTrialError
from optuna.pruners import BasePruner
from optuna.storages import RDBStorage
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, Trial, TrialState
from sqlalchemy import create_engine, text
from sqlalchemy.exc import SQLAlchemyError

from plyground.studies.samplers import allow_experimental, make_sampler
from plyground.studies.space import Distributions, Setting, contains
from plyground.studies.trials import CHECKPOINTS, Outcome, Plan, Result, RunningTrial
from plyground.system.databases import check_database, engine_options, place_of, sqlite_url
from plyground.system.errors import UserError
from plyground.system.seeds import derive_seed

DATABASE = "optuna.db"
ADVISORY_LOCK = int.from_bytes(b"plyg")
DIRECTIONS = (StudyDirection.MAXIMIZE, StudyDirection.MINIMIZE)
"""Of the score and the cost. A play study has both objectives, and a training study only the first."""
MIN_TRIALS_FOR_MEDIAN = 3
STATES = {TrialState.COMPLETE: "complete", TrialState.PRUNED: "pruned", TrialState.FAIL: "failed"}
OWNER = "owner"
HEARTBEAT = "heartbeat"
SECONDS_BETWEEN_HEARTBEATS = 10
SECONDS_OF_SILENCE = 60  # after which a trial counts as abandoned


class Storage:
    """The database at `url`, or else an SQLite file in `folder`."""

    def __init__(self, folder: Path, url: str | None) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.url = url or sqlite_url((folder / DATABASE).resolve())
        self.lock = FileLock(folder / "optuna.lock")

    @contextmanager
    def open(self) -> Iterator[None]:
        """Connect. A failure of the database, now or later in the block, becomes a UserError."""
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        try:
            check_database(self.url)
            with self.exclusive():  # two first connections would both create the tables
                self.backend = RDBStorage(self.url, engine_options(self.url))
            yield
            self.backend.engine.dispose()
        except (SQLAlchemyError, StorageInternalError) as error:
            cause = str(getattr(error.__cause__, "orig", error.__cause__ or error)).splitlines()[0][:200]
            raise UserError(
                f"Optuna's storage {place_of(self.url)} failed: {cause}. Finished trials are kept; check sweep.storage "
                "and run again."
            ) from None

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Lock out other processes: on this machine, and with PostgreSQL on any. Killing the holder frees the lock."""
        with self.lock:
            if not self.url.startswith("postgresql"):
                yield
                return
            engine = create_engine(self.url, **engine_options(self.url))
            try:
                with engine.begin() as transaction:
                    transaction.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": ADVISORY_LOCK})
                    yield
            finally:
                engine.dispose()


class MedianPruner(BasePruner):
    """Prunes a trial that scores below the others' median, from half-way on.

    Optuna's own counts only finished trials, and so prunes none of those that started together.
    """

    def prune(self, study: optuna.Study, trial: FrozenTrial) -> bool:
        step = trial.last_step or 0
        trials = study.get_trials(deepcopy=False)
        curves = [other.intermediate_values for other in trials if other.number != trial.number]
        others = [curve[step] for curve in curves if step in curve]
        return (
            step >= CHECKPOINTS // 2
            and len(others) >= MIN_TRIALS_FOR_MEDIAN
            and trial.intermediate_values[step] < median(others)
        )


class TrialQueue:
    """One Optuna study, whose trials a process claims, records at each checkpoint and ends."""

    def __init__(
        self, storage: Storage, plan: Plan, space: Distributions, cost_is_an_objective: bool, cost: str = "simulations"
    ) -> None:
        self.storage = storage
        self.plan = plan
        self.space = space
        self.objectives = 2 if cost_is_an_objective else 1
        self.claimed: dict[int, Trial] = {}
        self.heartbeat_seen_at: dict[tuple[int, Any], float] = {}
        with storage.exclusive():
            self.study = optuna.create_study(
                storage=storage.backend,
                study_name=plan.name,
                directions=DIRECTIONS[: self.objectives],
                pruner=MedianPruner(),
                load_if_exists=True,
            )
            if self.study.metric_names is None:
                with allow_experimental():
                    self.study.set_metric_names(["score", cost][: self.objectives])
        if len(self._trials()) > len(plan.fixed):  # a user's seeded sampler would repeat its first proposals
            make_sampler(plan.sampler, seed=0).reseed_rng()
        self.study_id = storage.backend.get_study_id_from_name(plan.name)

    def results(self) -> list[Result]:
        """The finished trials. Any beyond the plan are those of a longer study, and are left out."""
        return [_result(trial) for trial in self._trials()[: self.plan.total] if trial.state.is_finished()]

    def claim(self) -> RunningTrial | None:
        """An abandoned trial, or else a new one, or None if other processes have all that are left."""
        with self.storage.exclusive():
            started = [trial for trial in self._trials() if trial.state != TrialState.WAITING]
            for trial in started[: self.plan.total]:
                if trial.state == TrialState.RUNNING and trial.number not in self.claimed and self._is_abandoned(trial):
                    return self._take(trial.number)
            if len(started) >= self.plan.total:
                return None
            self._seed_sampler(len(started))  # some samplers prepare a trial as it is created
            return self._take(self.study.ask().number)

    def record(self, number: int, outcome: Outcome) -> None:
        """Store a claimed trial's outcome at a checkpoint."""
        trial = self.claimed[number]
        figures = ("score", "cost", "samples", "figures", "failure")
        is_new = outcome.checkpoint not in self._trials()[number].intermediate_values
        with suppress(UpdateFinishedTrialError):  # this process was silent so long that another did the trial
            trial.set_user_attr("outcome", {name: getattr(outcome, name) for name in figures})
            if self.objectives == 1 and is_new and not outcome.failure:
                trial.report(outcome.score, outcome.checkpoint)

    def end_or_continue(self, number: int, outcome: Outcome) -> bool:
        """End a recorded trial if it is over or should be pruned. Returns whether it continues."""
        values = None
        if outcome.failure:
            state = TrialState.FAIL
        elif outcome.checkpoint == CHECKPOINTS:
            state = TrialState.COMPLETE
            values = [outcome.score, outcome.cost][: self.objectives]
        elif number >= len(self.plan.fixed) and self.claimed[number].should_prune():
            state = TrialState.PRUNED
        else:
            return True
        with suppress(UpdateFinishedTrialError):
            self.study.tell(self.claimed.pop(number), values, state, skip_if_finished=True)
        return False

    @contextmanager
    def heartbeats(self) -> Iterator[None]:
        """Within the block, a thread keeps showing that the claimed trials are still being worked on."""

        def beat() -> None:
            while not stop.wait(SECONDS_BETWEEN_HEARTBEATS):
                for number in list(self.claimed):
                    with suppress(Exception):  # it has just finished, or the main thread will meet the same fault
                        self.storage.backend.set_trial_user_attr(self._id(number), HEARTBEAT, time.time())

        stop = threading.Event()
        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            stop.set()

    def _is_abandoned(self, trial: FrozenTrial) -> bool:
        """Whether its owner is dead or has sent no heartbeat for long, by our clock: machines' clocks may differ."""
        owner = trial.user_attrs.get(OWNER)
        if owner is None or (owner["host"] == socket.gethostname() and not _is_alive(owner)):
            return True
        since = self.heartbeat_seen_at.setdefault((trial.number, trial.user_attrs.get(HEARTBEAT)), time.monotonic())
        return time.monotonic() - since > SECONDS_OF_SILENCE

    def _seed_sampler(self, number: int) -> int:
        """Seed the sampler by a trial's number, and return the seed. One seed would repeat trials on resuming."""
        seed = derive_seed(self.plan.name, number) % 2**32
        self.study.sampler = make_sampler(self.plan.sampler, seed)
        return seed

    def _take(self, number: int) -> RunningTrial:
        """Own a trial, and give it a setting unless it has one."""
        seed = self._seed_sampler(number)
        trial = Trial(self.study, self._id(number))
        self.claimed[number] = trial
        if "setting" not in trial.user_attrs:
            if number < len(self.plan.fixed):
                setting, seed = self.plan.fixed[number]
            else:
                setting = self._propose(trial)
            for key, distribution in self.space.items():
                if key not in trial.params and contains(distribution, setting[key]):  # the current one may lie outside
                    value = distribution.to_internal_repr(setting[key])
                    self.storage.backend.set_trial_param(self._id(number), key, value, distribution)
            trial.set_user_attr("seed", seed)
            trial.set_user_attr("setting", setting)
        trial.set_user_attr(HEARTBEAT, time.time())
        trial.set_user_attr(OWNER, this_process())
        return RunningTrial(number, trial.user_attrs["setting"], trial.user_attrs["seed"])

    def _propose(self, trial: Trial) -> Setting:
        """The sampler's next setting, rounded to the three figures that a person would write in `params.yaml`."""
        setting: Setting = {}
        for key, distribution in self.space.items():
            match distribution:
                case IntDistribution(low=low, high=high, log=log):
                    setting[key] = trial.suggest_int(key, low, high, log=log)
                case FloatDistribution(low=low, high=high, log=log):
                    value = float(f"{trial.suggest_float(key, low, high, log=log):.3g}")
                    setting[key] = min(max(value, low), high)
                case CategoricalDistribution(choices=choices):
                    setting[key] = trial.suggest_categorical(key, choices)
        return setting

    def _trials(self) -> list[FrozenTrial]:
        return self.study.get_trials(deepcopy=False)

    def _id(self, number: int) -> int:
        return self.storage.backend.get_trial_id_from_study_id_trial_number(self.study_id, number)


def _result(trial: FrozenTrial) -> Result:
    stopped = {"score": 0.0, "cost": 0.0, "samples": [], "figures": {}, "failure": "It was stopped from outside."}
    attributes = trial.user_attrs
    outcome = attributes.get("outcome", stopped)
    curve = dict(sorted(trial.intermediate_values.items()))
    return Result(trial.number, STATES[trial.state], attributes["setting"], attributes["seed"], curve, **outcome)


def this_process() -> dict[str, Any]:
    """What a trial stores about its owner."""
    process = psutil.Process()
    return {"host": socket.gethostname(), "pid": process.pid, "started": process.create_time()}


def _is_alive(owner: dict[str, Any]) -> bool:
    try:
        process = psutil.Process(owner["pid"])
        is_the_same = abs(process.create_time() - owner["started"]) < 5  # process numbers are used again
        return bool(is_the_same and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False

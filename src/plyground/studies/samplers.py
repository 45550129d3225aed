"""The table of Optuna's samplers that `sweep.sampler` can name, and how a user's own is made."""

import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager

from optuna.exceptions import ExperimentalWarning
from optuna.samplers import (
    BaseSampler,
    BruteForceSampler,
    GPSampler,
    GridSampler,
    QMCSampler,
    RandomSampler,
    TPESampler,
)

from plyground.system.errors import UserError
from plyground.system.own_code import CodeName, load

RANDOM_TRIALS = 8  # before a sampler that learns from the trials takes over
SAMPLERS: dict[str, Callable[..., BaseSampler]] = {
    "tpe": lambda seed: TPESampler(n_startup_trials=RANDOM_TRIALS, seed=seed),
    "gp": lambda seed: GPSampler(n_startup_trials=RANDOM_TRIALS, seed=seed),
    "qmc": QMCSampler,
    "random": RandomSampler,
}


def allow_experimental() -> AbstractContextManager[object]:
    """Return a context in which Optuna does not warn that a feature which we chose is experimental."""
    return warnings.catch_warnings(action="ignore", category=ExperimentalWarning)


def make_sampler(name: str, seed: int) -> BaseSampler:
    """Return the sampler for one trial. A user's own is a sampler, or a class or function that takes `seed`."""
    if name in SAMPLERS:
        with allow_experimental():
            return SAMPLERS[name](seed=seed)
    code = load(name)
    if isinstance(code.target, BaseSampler):
        return code.target
    try:
        sampler = code(seed=seed)
    except TypeError:  # it cannot be called like this; a fault inside it would be a UserError
        sampler = None
    if not isinstance(sampler, BaseSampler):
        raise UserError(f"sweep.sampler: {code.name} must be an Optuna sampler, or make one when called with seed=.")
    return sampler


def sampler_identity(name: str) -> list[str]:
    """Check the sampler, and return what it adds to a study's name. The default adds nothing.

    A sampler that is passed as an object counts by its class, because its random state changes as it is used.
    """
    sampler = make_sampler(name, seed=0)
    if isinstance(sampler, GridSampler | BruteForceSampler):  # they stop a study, which only `Study.optimize` allows
        raise UserError(f"sweep.sampler: a study cannot use {type(sampler).__name__}. Give it a grid instead.")
    if name in SAMPLERS:
        return [] if name == "tpe" else [name]
    code_name = CodeName.of(name)
    return [code_name.code.name if code_name.code.target is sampler and not code_name.path else code_name.digest]

"""Can `confirmed` be trusted? Whole studies at their default sizes, with simulated matches in place of real ones.

python benchmarks/simulated_studies.py [--studies N]
"""

import argparse
import json
from contextlib import nullcontext
from dataclasses import dataclass, replace
from math import log2
from types import SimpleNamespace

import numpy as np
import optuna

from plyground.pipelines.params import Params
from plyground.stats.intervals import mean_with_interval
from plyground.studies.design import design_study
from plyground.studies.play_trials import PlayTrials
from plyground.studies.sweep import run_study
from plyground.studies.training_trials import TrainingTrials
from plyground.studies.trials import CHECKPOINTS, Outcome
from plyground.system.console import silence
from plyground.system.workers import Workers

GOOD_C_PUCT = 2.5
"""The gain is planted above this: in about a quarter of each default space, and not at the current setting."""
SEED_SPREAD = 0.03
"""The standard deviation, between training seeds, of a model's true score."""


@dataclass(frozen=True)
class SimulatedPlay(PlayTrials):
    gain: float = 0.0

    def advance(self, attempts, plan, workers):
        outcomes = []
        for number, setting, seed, _ in attempts:
            simulations = setting["evaluate.simulations"]
            chance = 0.5 + 0.06 * log2(simulations / 32) + self.gain * (setting["evaluate.c_puct"] > GOOD_C_PUCT)
            pairs = np.random.default_rng([seed, number]).binomial(2, chance, plan.games // 2) / 2
            outcomes.append(Outcome(score=float(pairs.mean()), cost=simulations, samples=pairs.tolist()))
        return outcomes


@dataclass(frozen=True)
class SimulatedTraining(TrainingTrials):
    gain: float = 0.0

    def advance(self, attempts, plan, workers):
        outcomes = []
        for number, setting, seed, carried in attempts:
            luck = np.random.default_rng([seed, number]).normal(0, SEED_SPREAD)
            chance = 0.5 + luck + self.gain * (setting["selfplay.c_puct"] > GOOD_C_PUCT)
            step = (carried or 0) + 1 if plan.watched else CHECKPOINTS
            rng = np.random.default_rng([seed, number, step])
            score = rng.binomial(plan.games, chance * step / CHECKPOINTS) / plan.games
            outcomes.append(Outcome(step, score, 1.0, [score], carried=step))
        return outcomes


def simulated_design(params: Params, gain: float):
    design = design_study(params)
    simulated = SimulatedPlay if design.kind == "play" else SimulatedTraining
    return replace(design, trials=simulated(**vars(design.trials), gain=gain))


def confirmations(kind: str, gain: float, studies: int) -> list[bool]:
    """For each study, whether it confirmed a setting. Where there is a gain, only one that has it counts."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    design, verdicts = simulated_design(Params(sweep={"study": kind}), gain), []
    for number in range(studies):
        storage = SimpleNamespace(backend=optuna.storages.InMemoryStorage(), exclusive=nullcontext)
        plan = design.plan._replace(name=f"{kind}-{gain}-{number}", fixed=[(design.current, number)])
        with silence():
            findings = run_study(replace(design, plan=plan), storage, Workers(2))
        c_puct = next(value for key, value in findings.best.setting.items() if key.endswith("c_puct"))
        verdicts.append(findings.confirmed and (gain == 0 or c_puct > GOOD_C_PUCT))
    return verdicts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200)
    arguments = parser.parse_args()
    for kind in ("play", "training"):
        for gain in (0.0, 0.1):
            share = mean_with_interval(confirmations(kind, gain, arguments.studies))
            print(json.dumps({"study": kind, "gain": gain, **share.as_dict("confirmed")}), flush=True)

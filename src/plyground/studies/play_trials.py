"""A play study's trial: one trained model, with a setting for its search, in a match against a fixed opponent."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from plyground.arena.match import Match, play_matches
from plyground.models.folder import Model
from plyground.players.kinds import network_player
from plyground.players.player import Player
from plyground.stages.fingerprints import sources_of
from plyground.stages.params import Params
from plyground.stats.elo import IMAGINED_GAMES, fit_logistic
from plyground.studies.space import SEARCH_KEYS, Setting, setting_of, with_setting
from plyground.studies.trials import Attempt, Outcome, Plan, Result, Trials
from plyground.system.workers import Workers

SIMULATIONS = "evaluate.simulations"


@dataclass(frozen=True)
class PlayTrials(Trials):
    cost_name = "simulations a move"
    cost_is_an_objective = True

    params: Params
    model: Model
    opponent: Player

    def advance(self, attempts: Sequence[Attempt], plan: Plan, workers: Workers) -> list[Outcome]:
        searches = [with_setting(self.params, attempt.setting).evaluate for attempt in attempts]
        matches = [
            Match(
                (network_player(self.opponent.game, self.model, search, self.params.device), self.opponent),
                plan.games,
                attempt.seed,
            )
            for attempt, search in zip(attempts, searches, strict=True)
        ]
        return [
            Outcome(
                score=result.score,
                cost=search.simulations,
                samples=result.pair_scores,
                figures={"independent_pairs": result.independent_pairs},
            )
            for search, result in zip(searches, play_matches(matches, workers, "Trials"), strict=True)
        ]

    def identity(self) -> dict[str, Any]:
        code = sources_of("play_trials", self.opponent.game, "studies")
        return {"model": self.model.digest, "code": code, **setting_of(self.params, ["seed", *SEARCH_KEYS])}

    def parameters(self, result: Result) -> dict[str, Any]:
        return setting_of(self.params, SEARCH_KEYS) | result.setting | {"model": self.params.sweep.play.model}

    def player(self, setting: Setting) -> str:
        values = with_setting(self.params, setting).evaluate.spec().model_dump(exclude={"model", "device", "seconds"})
        options = ",".join(f"{key}={value}".lower() for key, value in values.items() if key != "top_k" or value)
        return f"mcts:model={self.params.sweep.play.model},{options}"

    def merits(self, results: Sequence[Result]) -> list[float]:
        """The score above what is usual at the trial's cost. By score alone, the dearest trials would win."""
        scores, costs = np.array([result.score for result in results]), np.log2([result.cost for result in results])
        if len(set(costs)) > 1:
            design, pairs = np.column_stack([np.ones(len(costs)), costs]), np.array([len(r.samples) for r in results])
            curve, _ = fit_logistic(design, scores * pairs + IMAGINED_GAMES / 2, pairs + IMAGINED_GAMES)
            scores -= 1 / (1 + np.exp(-design @ curve))
        return list(scores)

    def at_equal_cost(self, setting: Setting, current: Setting) -> Setting:
        return {key: current[key] if key == SIMULATIONS else value for key, value in setting.items()}

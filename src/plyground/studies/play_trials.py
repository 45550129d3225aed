"""A play study's trial: one trained model, with a setting for its search, in a match against a fixed opponent."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from plyground.arena.match import Match, play_matches
from plyground.models.folder import Model
from plyground.pipelines.fingerprints import fingerprint
from plyground.pipelines.params import Params
from plyground.players.mcts import network_player
from plyground.players.player import Player
from plyground.stats.elo import PRIOR_DRAWS, fit_logistic
from plyground.studies.space import SEARCH_KEYS, SECONDS, SIMULATIONS, Setting, values_in_use, with_setting
from plyground.studies.trials import CHECKPOINTS, Outcome, Plan, Result, RunningTrial, Trials
from plyground.system.workers import Workers


@dataclass(frozen=True)
class PlayTrials(Trials):
    cost_is_an_objective = True

    params: Params
    model: Model
    opponent: Player

    @property
    def cost_name(self) -> str:
        return "seconds a move" if self.params.evaluate.seconds else "simulations a move"

    def advance(self, attempts: Sequence[RunningTrial], plan: Plan, workers: Workers) -> list[Outcome]:
        searches = [with_setting(self.params, trial.setting).evaluate for trial in attempts]
        matches = []
        for trial, search in zip(attempts, searches, strict=True):
            player = network_player(self.opponent.game, self.model, search, self.params.device)
            matches.append(Match((player, self.opponent), plan.games, trial.seed))
        outcomes = []
        for search, result in zip(searches, play_matches(matches, workers, "Trials"), strict=True):
            figures: dict[str, float] = {"independent_pairs": result.independent_pairs}
            cost = search.seconds or search.simulations
            outcomes.append(Outcome(CHECKPOINTS, result.score, cost, result.pair_scores, figures))
        return outcomes

    def identity(self) -> dict[str, Any]:
        code = fingerprint([f"{__name__}:PlayTrials"], self.opponent.game, self.params.sweep.play.opponent)
        return {"model": self.model.digest, "code": code, **values_in_use(self.params, ["seed", *SEARCH_KEYS])}

    def parameters(self, result: Result) -> dict[str, Any]:
        return values_in_use(self.params, SEARCH_KEYS) | result.setting | {"model": self.params.sweep.play.model}

    def player(self, setting: Setting) -> str:
        spec = with_setting(self.params, setting).evaluate.spec()
        unset = {key for key in ("sims", "seconds", "top_k") if getattr(spec, key) is None}
        values = spec.model_dump(exclude={"model", "device", *unset})
        options = ",".join(f"{key}={value}".lower() for key, value in values.items())
        return f"mcts:model={self.params.sweep.play.model},{options}"

    def selection_scores(self, results: Sequence[Result]) -> list[float]:
        """Each score, less a logistic fit of score to cost. By score alone, the costliest trials would win."""
        scores = np.array([result.score for result in results])
        costs = np.log2([result.cost for result in results])
        if len(set(costs)) > 1:
            design = np.column_stack([np.ones(len(costs)), costs])
            pairs = np.array([len(result.samples) for result in results])
            curve, _ = fit_logistic(design, scores * pairs + PRIOR_DRAWS / 2, pairs + PRIOR_DRAWS)
            scores -= 1 / (1 + np.exp(-design @ curve))
        return list(scores)

    def at_equal_cost(self, setting: Setting, current: Setting) -> Setting:
        return {key: current[key] if key in (SIMULATIONS, SECONDS) else value for key, value in setting.items()}

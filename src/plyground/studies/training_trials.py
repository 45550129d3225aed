"""A training study's trial: the pipeline's own stages, for a few generations, on one core.

It runs in a scratch folder, whose files are sent with the task, so that any worker can resume it from a checkpoint.
"""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from plyground.arena.match import play_match
from plyground.games.registry import BUILT_IN
from plyground.models.evaluators import search_for
from plyground.models.folder import load_model
from plyground.networks.kinds import KINDS as NETWORK_KINDS
from plyground.pipelines.alphazero import initialise, selfplay, train
from plyground.pipelines.fingerprints import fingerprint
from plyground.pipelines.layout import Layout
from plyground.pipelines.params import Params
from plyground.pipelines.prepare import own_code_in
from plyground.players.mcts import network_player
from plyground.players.player import Player
from plyground.self_play.selfplay import ComputeBudget
from plyground.studies.space import LOOP_KEYS, SEARCH_KEYS, Setting, setting_of, with_code_names, with_setting
from plyground.studies.trials import CHECKPOINTS, Outcome, Plan, Result, RunningTrial, Trials
from plyground.system.console import silence
from plyground.system.errors import UserError
from plyground.system.files import read_json
from plyground.system.seeds import derive_seed
from plyground.system.workers import Workers

RUN_KEYS = [*LOOP_KEYS, *SEARCH_KEYS, "generations", "seed"]
SCHEDULE = "train.schedule_generations"
CACHE_MEGABYTES = 64  # a hit costs no compute, so all the machines of a study must have the same cache
MAX_OVERSPEND = 1.1


class Checkpoint(NamedTuple):
    """What a trial needs to go on: its scratch folder's files, and what it has spent."""

    generation: int
    files: dict[str, bytes]
    totals: dict[str, float]


@dataclass(frozen=True)
class TrainingTrials(Trials):
    cost_name = "CPU seconds"

    params: Params
    opponent: Player
    compute: int | None
    """A trial's network evaluations plus training samples. Without it, each generation plays `selfplay.games`."""

    @property
    def generations(self) -> int:
        return min(self.params.sweep.training.generations, self.params.last_generation)

    def short_run(self, setting: Setting, seed: int) -> Params:
        """A trial's parameters: few generations on one core, with the learning rate's schedule shrunk to match."""
        generations = setting.get("generations", self.generations)
        schedule = round(self.params.train.schedule_generations * generations / self.params.last_generation)
        short = {"generations": generations, SCHEDULE: max(1, schedule), "seed": seed}
        one_core = {"workers": 1, "cluster": None, "train.devices": 1, "cache_megabytes": CACHE_MEGABYTES}
        return with_setting(self.params, short | setting | one_core)

    def advance(self, attempts: Sequence[RunningTrial], plan: Plan, workers: Workers) -> list[Outcome]:
        tasks = [trial._replace(setting=with_code_names(trial.setting)) for trial in attempts]
        return list(workers.map(partial(self._to_next_checkpoint, plan.games, plan.watched), tasks))

    def identity(self) -> dict[str, Any]:
        kinds = [*NETWORK_KINDS, self.params.sweep.training.opponent]  # a trial may choose any network
        code = fingerprint([f"{__name__}:TrainingTrials"], self.opponent.game, kinds)
        if own_code := own_code_in(self.params, "network", "train"):
            code["own"] = own_code
        keys = [key for key in RUN_KEYS if key != "selfplay.games"]
        return {"compute": self.compute, "code": code, **setting_of(self.short_run({}, self.params.seed), keys)}

    def parameters(self, result: Result) -> dict[str, Any]:
        own_keys = [key for key in self.params.flat() if key.startswith(("network.", "train.")) and key not in RUN_KEYS]
        values = setting_of(self.short_run({}, result.seed), [*RUN_KEYS, *own_keys])
        return values | ({"selfplay.games": f"compute {self.compute}"} if self.compute else {}) | result.setting

    def changes(self, best: Sequence[Result], current: Sequence[Result]) -> Setting:
        """The best setting for a full run of today's cost: games and generations change as the trials' did.

        If the current setting was not measured, the ratio of games is unknown, and they are left alone.
        """
        changes = dict(best[0].setting)
        longer = changes.get("generations", self.generations) / self.generations
        if "generations" in changes:
            changes["generations"] = max(1, round(self.params.last_generation * longer))
            changes.setdefault(SCHEDULE, max(1, round(self.params.train.schedule_generations * longer)))
        if self.compute and current:
            games = fmean(result.figures["games"] for result in best)
            usual = fmean(result.figures["games"] for result in current)
            changes["selfplay.games"] = max(4, round(self.params.selfplay.games * games / usual / longer))
        return changes

    def _to_next_checkpoint(self, games: int, watched: bool, trial: RunningTrial) -> Outcome:
        with TemporaryDirectory() as scratch, silence():
            try:
                return self._advance_in(Layout(Path(scratch), self.opponent.game.name), games, watched, trial)
            except UserError as error:  # training diverged, say, which is a finding about the setting
                return Outcome(failure=str(error))

    def _advance_in(self, layout: Layout, games: int, watched: bool, trial: RunningTrial) -> Outcome:
        game = self.opponent.game
        generation, files, totals = trial.carried or Checkpoint(0, {"game.py": game.code}, {})
        for name, content in files.items():
            (layout.root / name).parent.mkdir(parents=True, exist_ok=True)
            (layout.root / name).write_bytes(content)
        here = {"game": game.name if game.name in BUILT_IN else str(layout.root / "game.py")}
        params = self.short_run(trial.setting | here, trial.seed)
        if generation == 0:
            initialise(params, layout)

        def checkpoint(number: int) -> int:
            return number * CHECKPOINTS // params.last_generation

        target = checkpoint(generation) + 1 if watched else CHECKPOINTS
        spent = Counter(totals)
        while checkpoint(generation) < target:
            generation += 1
            spent.update(self._one_generation(params, layout, generation, spent["compute"]))
            if self.compute and spent["compute"] > MAX_OVERSPEND * self.compute + params.train.batch_size:
                raise UserError("Even its fewest games cost more than sweep.training.compute. Raise that.")
        model = load_model(layout.model(generation), game)
        players = (network_player(game, model, params.evaluate, params.device), self.opponent)
        score = play_match(players, games, derive_seed(trial.seed, "trial", generation), Workers(1)).score
        paths = (path for path in layout.root.rglob("*") if path.is_file())
        files = {path.relative_to(layout.root).as_posix(): path.read_bytes() for path in paths}
        carried = Checkpoint(generation, files, dict(spent)) if generation < params.last_generation else None
        return Outcome(checkpoint(generation), score, spent["seconds"], [score], dict(spent), model, carried)

    def _one_generation(self, params: Params, layout: Layout, generation: int, spent: float) -> dict[str, float]:
        """Play and train, and return the cost. What one generation over- or underspends, the next makes up."""
        budget = None
        if self.compute:
            samples = params.train.samples_per_position * (1 - params.train.validation_share)
            budget = ComputeBudget(self.compute * generation / params.last_generation - spent, samples)
        search_for.cache_clear()  # evaluations left from an earlier task would be free
        started = time.process_time()
        selfplay(params, layout, generation, budget)
        train(params, layout, generation)
        played = read_json(layout.figures(generation, "selfplay.json"))
        trained = read_json(layout.figures(generation, "train.json"))
        return {
            "games": played["games"],
            "compute": played["evaluations"] + trained["samples"],
            "seconds": time.process_time() - started,
        }

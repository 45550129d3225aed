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
from plyground.self_play.selfplay import MIN_GAMES, ComputeBudget
from plyground.studies.space import LOOP_KEYS, SEARCH_KEYS, Setting, values_in_use, with_code_names, with_setting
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
TIMED_STEPS = 32  # of training, to learn its speed before the first generation


class Checkpoint(NamedTuple):
    """What a trial needs to go on: its scratch folder's files, and what it has spent."""

    generation: int
    files: dict[str, bytes]
    totals: dict[str, float]
    seconds_per_sample: float = 0.0
    """On a clock: the CPU time that followed the last generation's games, divided by its training samples."""


class Stopwatch:
    """Measures this process's CPU time, and remembers its `latest` reading."""

    def __init__(self) -> None:
        self.started = time.process_time()
        self.latest = 0.0

    def read(self) -> float:
        self.latest = time.process_time() - self.started
        return self.latest


@dataclass(frozen=True)
class TrainingTrials(Trials):
    params: Params
    opponent: Player
    compute: int | None
    """A trial's network evaluations plus training samples."""
    seconds: float | None = None
    """Or else its CPU seconds of self-play plus training. With neither, each generation plays `selfplay.games`."""

    @property
    def cost_name(self) -> str:
        return "CPU seconds"

    @property
    def budget(self) -> dict[str, float | None]:
        return {"seconds": self.seconds} if self.seconds else {"compute": self.compute}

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
        return {**self.budget, "code": code, **values_in_use(self.short_run({}, self.params.seed), keys)}

    def parameters(self, result: Result) -> dict[str, Any]:
        own_keys = [key for key in self.params.flat() if key.startswith(("network.", "train.")) and key not in RUN_KEYS]
        values = values_in_use(self.short_run({}, result.seed), [*RUN_KEYS, *own_keys])
        ((unit, amount),) = self.budget.items()
        return values | ({"selfplay.games": f"{unit} {amount}"} if amount else {}) | result.setting

    def changes(self, best: Sequence[Result], current: Sequence[Result]) -> Setting:
        """The best setting for a full run of today's cost: games and generations change as the trials' did.

        If the current setting was not measured, the ratio of games is unknown, and they are left alone.
        """
        changes = dict(best[0].setting)
        longer = changes.get("generations", self.generations) / self.generations
        if "generations" in changes:
            changes["generations"] = max(1, round(self.params.last_generation * longer))
            changes.setdefault(SCHEDULE, max(1, round(self.params.train.schedule_generations * longer)))
        if (self.compute or self.seconds) and current:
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
        generation, files, totals, seconds_per_sample = trial.carried or Checkpoint(0, {"game.py": game.code}, {})
        for name, content in files.items():
            (layout.root / name).parent.mkdir(parents=True, exist_ok=True)
            (layout.root / name).write_bytes(content)
        here = {"game": game.name if game.name in BUILT_IN else str(layout.root / "game.py")}
        params = self.short_run(trial.setting | here, trial.seed)
        if generation == 0:
            initialise(params, layout)
        if self.seconds:
            _rehearse(params, layout, generation + 1, steps=1)  # this process may not have run this setting yet
            seconds_per_sample = seconds_per_sample or _time_a_sample(params, layout, generation + 1)

        def checkpoint(number: int) -> int:
            return number * CHECKPOINTS // params.last_generation

        target = checkpoint(generation) + 1 if watched else CHECKPOINTS
        spent = Counter(totals)
        while checkpoint(generation) < target:
            generation += 1
            cost, seconds_per_sample = self._one_generation(params, layout, generation, spent, seconds_per_sample)
            spent.update(cost)
            if self.compute and spent["compute"] > MAX_OVERSPEND * self.compute + params.train.batch_size:
                raise UserError("Even its fewest games cost more than sweep.training.compute. Raise that.")
            if self.seconds and spent["seconds"] > MAX_OVERSPEND * self.seconds and cost["games"] == MIN_GAMES:
                raise UserError("Even its fewest games cost more than sweep.training.seconds. Raise that.")
        model = load_model(layout.model(generation), game)
        players = (network_player(game, model, params.evaluate, params.device), self.opponent)
        score = play_match(players, games, derive_seed(trial.seed, "trial", generation), Workers(1)).score
        paths = (path for path in layout.root.rglob("*") if path.is_file())
        files = {path.relative_to(layout.root).as_posix(): path.read_bytes() for path in paths}
        is_over = generation == params.last_generation
        carried = None if is_over else Checkpoint(generation, files, dict(spent), seconds_per_sample)
        return Outcome(checkpoint(generation), score, spent["seconds"], [score], dict(spent), model, carried)

    def _one_generation(
        self, params: Params, layout: Layout, generation: int, spent: Counter[str], seconds_per_sample: float
    ) -> tuple[dict[str, float], float]:
        """Play and train. Return the cost, and the seconds a sample that the next generation should expect.

        What one generation over- or underspends, the next makes up.
        """
        search_for.cache_clear()  # evaluations left from an earlier task would be free
        stopwatch = Stopwatch()
        share = generation / params.last_generation
        samples = params.train.samples_per_position * (1 - params.train.validation_share)
        budget = None
        if self.seconds:
            budget = ComputeBudget(
                self.seconds * share - spent["seconds"], samples * seconds_per_sample, stopwatch.read
            )
        elif self.compute:
            budget = ComputeBudget(self.compute * share - spent["compute"], samples)
        selfplay(params, layout, generation, budget)
        until_last_game = stopwatch.latest
        train(params, layout, generation)
        seconds = stopwatch.read()
        played = read_json(layout.figures(generation, "selfplay.json"))
        trained = read_json(layout.figures(generation, "train.json"))
        cost = {"games": played["games"], "compute": played["evaluations"] + trained["samples"], "seconds": seconds}
        return cost, (seconds - until_last_game) / trained["samples"]


def _rehearse(params: Params, layout: Layout, generation: int, steps: int) -> float:
    """Play a few games and train for about so many steps. Return the CPU seconds of the training.

    This imports and compiles all that a generation needs, off the clock. The real generation replaces its files.
    """
    brief = with_setting(params, {"selfplay.games": MIN_GAMES, "selfplay.simulations": 1, "polish.simulations": 1})
    selfplay(brief, layout, generation)
    positions = MIN_GAMES * read_json(layout.figures(generation, "selfplay.json"))["game_length"]
    length = {"samples_per_position": steps * params.train.batch_size / positions}
    stopwatch = Stopwatch()
    train(brief.model_copy(update={"train": brief.train.model_copy(update=length)}), layout, generation)
    return stopwatch.read()


def _time_a_sample(params: Params, layout: Layout, generation: int) -> float:
    """The CPU seconds that one more sample adds to training."""
    seconds = []
    samples = []
    for steps in (1, TIMED_STEPS):
        seconds.append(_rehearse(params, layout, generation, steps))
        samples.append(read_json(layout.figures(generation, "train.json"))["samples"])
    return max(0.0, (seconds[1] - seconds[0]) / float(samples[1] - samples[0]))

"""What each technique is worth: short runs of Connect Four on one core each, with one thing changed.

python benchmarks/ablation.py RESULTS.jsonl [--seconds 60] [--seeds 3] [--only NAME...]

Every run gets the same CPU seconds of self-play and training, and plays as many games as fit. It is measured by its
errors on the solved positions that ship with the game. Runs that are in RESULTS already are not made again.
"""

import argparse
import json
import time
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import torch

import plyground
from plyground.console import silence
from plyground.play.ground_truth import error_rate
from plyground.records.solved import read_solved
from plyground.stages import initialise, selfplay, train
from plyground.stages.layout import Layout
from plyground.stages.params import Params
from plyground.studies.space import with_setting
from plyground.studies.uncertainty import Mean
from plyground.workers import Workers

GAME = plyground.game("connect4")
GENERATIONS, FIRST_GAMES_A_SECOND = 6, 2
SHORT_RUN = {"generations": GENERATIONS, "train.schedule_generations": GENERATIONS, "workers": 1, "device": "cpu"}
CHANGES = {
    "the defaults": {},
    "int8 self-play": {"selfplay.precision": "int8"},
    "no evaluation cache": {"cache_megabytes": 0},
    "tree reuse": {"selfplay.reuse_tree": True},
    "Gumbel search": {"selfplay.search": "gumbel"},
    "playout caps": {"selfplay.simulations": 32, "selfplay.quick_share": 0.5, "selfplay.quick_simulations": 8},
    "no proofs": {"selfplay.proofs": False},
    "no random openings": {"selfplay.random_opening_share": 0},
    "the outcome alone as value target": {"train.search_value_share": 0},
    "repeats not merged": {"train.merge_repeats": False},
    "a window that does not grow": {"train.window_growth": 0},
    "one sample for each position": {"train.samples_per_position": 1},
    "Muon": {"train.optimiser": "muon", "train.learning_rate": 0.02, "train.final_learning_rate": 0.005},
}


def learn(params: Params, layout: Layout, seconds: float) -> dict[str, float]:
    """Each generation's games are as many as the last one's cost says will fill its share of the time left."""
    initialise.run(params, layout)
    started, games, played = time.process_time(), FIRST_GAMES_A_SECOND * seconds, 0
    for generation in range(1, params.last_generation + 1):
        sized, begun = with_setting(params, {"selfplay.games": max(4, round(games))}), time.process_time()
        selfplay.run(sized, layout, generation)
        train.run(sized, layout, generation)
        played, now = played + sized.selfplay.games, time.process_time()
        games *= (seconds - (now - started)) / max(1, params.last_generation - generation) / (now - begun)
    return {"seconds": time.process_time() - started, "games": played}


def one_run(seconds: float, task: tuple[dict, int]) -> dict:
    change, seed = task
    torch.set_num_threads(1)
    params, table = (
        with_setting(Params(), SHORT_RUN | change | {"seed": seed}),
        read_solved(GAME.solved_positions, GAME),
    )
    with TemporaryDirectory() as scratch, silence():
        layout = Layout(Path(scratch), GAME.name)
        learn(with_setting(params, {"generations": 1}), layout, 0)  # imports and compiling are off the clock
        figures, model = learn(params, layout, seconds), layout.model(params.last_generation)
        for name, player in (("alone", f"policy:model={model}"), ("searching", f"mcts:model={model},sims=64")):
            figures[name] = 100 * error_rate(plyground.player(GAME, player), table, Workers(1)).value
    return {"change": change, "seed": seed, "budget": seconds, **figures}


def table_row(name: str, runs: list[dict], defaults: list[dict]) -> str:
    cells = [name, f"{fmean(run['games'] for run in runs):,.0f}", f"{fmean(run['seconds'] for run in runs):.0f}"]
    for way in ("alone", "searching"):
        ours, usual = (Mean.of([run[way] for run in some], 1e-6) for some in (runs, defaults))
        value, low, high = (ours if runs == defaults else ours.minus(usual)).as_dict("error").values()
        sign = "" if runs == defaults else "+"
        cells.append(f"{value:{sign}.1f}" + ("" if low is None else f" ({low:{sign}.1f} to {high:{sign}.1f})"))
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=CHANGES, default=CHANGES)
    arguments = parser.parse_args()
    arguments.results.touch()

    def runs_of(change: dict) -> list[dict]:
        runs = map(json.loads, arguments.results.read_text().splitlines())
        return [run for run in runs if (run["change"], run["budget"]) == (change, arguments.seconds)]

    rows = {name: CHANGES[name] for name in ("the defaults", *arguments.only)}
    tasks = [(change, seed) for change in rows.values() for seed in range(len(runs_of(change)), arguments.seeds)]
    with Workers(0) as workers, arguments.results.open("a", buffering=1) as results:
        for run in workers.map(partial(one_run, arguments.seconds), tasks):
            print(json.dumps(run), file=results)
    print("| Change | Games | Seconds | Errors alone, % | With 64 simulations |\n|---|---|---|---|---|")
    print("\n".join(table_row(name, runs_of(change), runs_of({})) for name, change in rows.items()))

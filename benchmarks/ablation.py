"""What each technique is worth: short runs of Connect Four on one core each, with one thing changed.

python benchmarks/ablation.py RESULTS.jsonl [--seconds 25] [--seeds 3] [--only NAME...] [--set KEY=VALUE]...

Every run gets the same seconds of self-play and training, and plays as many games as fit. Starting a stage is off the
clock, because it would weigh far more here than in a real run. A run is measured by its errors on the solved positions
that ship with the game. Runs that are in RESULTS already are not made again.
"""

import argparse
import json
from functools import partial
from pathlib import Path
from statistics import fmean, variance
from tempfile import TemporaryDirectory

import torch
import yaml

import plyground
from plyground.arena.analysis import error_rate
from plyground.pipelines.alphazero import initialise, selfplay, train
from plyground.pipelines.layout import Layout
from plyground.pipelines.params import Params
from plyground.records.position_files import read_solved
from plyground.stats.intervals import Mean
from plyground.studies.space import with_setting
from plyground.system.console import silence
from plyground.system.files import read_json
from plyground.system.workers import Workers

GAME = plyground.game("connect4")
GENERATIONS, FIRST_GAMES_A_SECOND, SIMULATIONS = 6, 12, 32
BASE = {
    "generations": GENERATIONS,
    "network.blocks": 2,
    "network.channels": 16,
    "selfplay.precision": "int8",
    "selfplay.simulations": 16,
    "selfplay.reuse_tree": False,
    "train.samples_per_position": 3,
    "train.window_growth": 0.5,
    "train.search_value_share": 0.2,
    "train.value_loss_weight": 1,
    "train.optimiser": "muon",
    "train.learning_rate": 0.02,
    "train.final_learning_rate": 0.005,
    "train.schedule_generations": GENERATIONS,
    "workers": 1,
    "device": "cpu",
}
CHANGES = {
    "none": {},
    "AdamW": {"train.optimiser": "adamw", "train.learning_rate": 0.008, "train.final_learning_rate": 0.002},
    "no threat planes": {"network.encoding": "stones"},
    "Gumbel search": {"selfplay.search": "gumbel"},
    "tree reuse": {"selfplay.reuse_tree": True},
    "32 simulations": {"selfplay.simulations": 32},
    "playout caps": {"selfplay.simulations": 32, "selfplay.quick_share": 0.5, "selfplay.quick_simulations": 8},
    "float32 self-play": {"selfplay.precision": "float32"},
    "no evaluation cache": {"cache_megabytes": 0},
    "no proofs": {"selfplay.proofs": False},
    "no random openings": {"selfplay.random_opening_share": 0},
    "the outcome alone as value target": {"train.search_value_share": 0},
    "repeats not merged": {"train.merge_repeats": False},
    "a window that does not grow": {"train.window_growth": 0},
    "one sample for each position": {"train.samples_per_position": 1},
    "six samples for each position": {"train.samples_per_position": 6},
}


def learn(params: Params, layout: Layout, seconds: float) -> dict[str, float]:
    """Each generation's games are as many as the last one's cost says will fill its share of the time left."""
    initialise(params, layout)
    games, played, spent = FIRST_GAMES_A_SECOND * seconds, 0, 0.0
    for generation in range(1, GENERATIONS + 1):
        sized = with_setting(params, {"selfplay.games": max(4, round(games))})
        selfplay(sized, layout, generation)
        train(sized, layout, generation)
        playing, training = (read_json(layout.figures(generation, name)) for name in ("selfplay.json", "train.json"))
        cost = sized.selfplay.games / playing["games_per_second"] + training["samples"] / training["samples_per_second"]
        played, spent = played + sized.selfplay.games, spent + cost
        games *= (seconds - spent) / max(1, GENERATIONS - generation) / cost
    return {"seconds": spent, "games": played}


def one_run(seconds: float, base: dict, task: tuple[dict, int]) -> dict:
    change, seed = task
    torch.set_num_threads(1)
    params, table = (
        with_setting(Params(), BASE | base | change | {"seed": seed}),
        read_solved(GAME.solved_positions, GAME),
    )
    with TemporaryDirectory() as scratch, silence():
        layout = Layout(Path(scratch), GAME.name)
        figures, model = learn(params, layout, seconds), layout.model(GENERATIONS)
        players = {"alone": f"policy:model={model}", "searching": f"mcts:model={model},sims={SIMULATIONS}"}
        for name, player in players.items():
            figures[name] = 100 * error_rate(plyground.player(GAME, player), table, Workers(1)).value
    return {"base": base, "change": change, "seed": seed, "budget": seconds, **figures}


def column(errors: list[list[float]]) -> list[str]:
    """The first row's mean, and how the others differ from it. The rows pool their spread over seeds."""
    freedom = sum(len(row) - 1 for row in errors)
    spread = sum(variance(row) * (len(row) - 1) for row in errors) / freedom
    base, *others = errors
    means = [Mean(fmean(row) - fmean(base), spread / len(row) + spread / len(base), freedom) for row in others]
    first = "{:.1f} ({:.1f} to {:.1f})".format(*Mean(fmean(base), spread / len(base), freedom).as_dict("").values())
    return [first, *("{:+.1f} ({:+.1f} to {:+.1f})".format(*mean.as_dict("").values()) for mean in means)]


def table(rows: dict[str, list[dict]]) -> str:
    games = [f"{fmean(run['games'] for run in runs):,.0f}" for runs in rows.values()]
    errors = [column([[run[way] for run in runs] for runs in rows.values()]) for way in ("alone", "searching")]
    heading = ["Change", "Games", "Errors of the network alone, %", f"With {SIMULATIONS} simulations"]
    lines = [heading, ["---"] * len(heading), *zip(rows, games, *errors, strict=True)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--seconds", type=float, default=25)
    parser.add_argument("--seeds", type=int, choices=range(2, 21), default=3, help="the first row gets twice as many")
    parser.add_argument("--only", nargs="+", choices=CHANGES, default=CHANGES)
    parser.add_argument("--workers", type=int, default=0, help="runs at once; 0 is one a core")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="for every row")
    arguments = parser.parse_args()
    base = {key: yaml.safe_load(value) for key, value in (setting.split("=", 1) for setting in arguments.set)}
    arguments.results.touch()

    def runs_of(change: dict) -> list[dict]:
        runs = map(json.loads, arguments.results.read_text().splitlines())
        return [run for run in runs if (run["base"], run["change"], run["budget"]) == (base, change, arguments.seconds)]

    changes = {name: CHANGES[name] for name in ("none", *arguments.only)}
    tasks = [
        (change, seed)
        for turn in range(arguments.seeds)  # seed by seed, so that a drift in the machine's speed favours no row
        for change in changes.values()
        for seed in ([turn] if change else [turn, turn + 100])
        if seed not in {run["seed"] for run in runs_of(change)}
    ]
    with Workers(arguments.workers) as workers, arguments.results.open("a", buffering=1) as results:
        for run in workers.map(partial(one_run, arguments.seconds, base), tasks):
            print(json.dumps(run), file=results)
    print(table({name: runs_of(change) for name, change in changes.items()}))

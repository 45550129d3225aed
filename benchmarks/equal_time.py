"""A Connect Four model against the shipped `long`, with the same time for a move. Run it on an idle machine.

python benchmarks/equal_time.py MODEL [--solved FILE...] [--games 400]

The time, T, is what `long` takes for 600 simulations in an opening, one position at a time.
"""

import argparse
import json
import time
from pathlib import Path
from statistics import fmean

import numpy as np

import plyground
from plyground.arena.analysis import error_rate
from plyground.arena.openings import distinct_openings
from plyground.models.folder import find_model, load_model
from plyground.records.position_files import read_solved
from plyground.self_play.selfplay import SelfPlay, self_play
from plyground.self_play.settings import SelfPlaySettings
from plyground.stats.intervals import mean_with_interval
from plyground.system.seeds import derive_seed
from plyground.system.workers import Workers

GAME = plyground.game("connect4")


def seconds_of_long() -> float:
    player = plyground.player(GAME, "mcts:model=long,sims=600")
    player.warm_up()
    openings = distinct_openings(GAME, 8, 50, np.random.default_rng(0))
    started = time.perf_counter()
    for opening in openings:
        player.decide(opening)
    return (time.perf_counter() - started) / len(openings)


def selfplay_speed(name: str) -> float:
    """Simulations a second on one core, with the self-play settings of the preset `resnet`."""
    job = SelfPlay(GAME, load_model(find_model(GAME, name), GAME), SelfPlaySettings(games=500), seed=0)
    return self_play(job, Workers(1))[1]["simulations_per_second"]


def errors(player: str, files: list[Path]) -> dict[str, float]:
    tables = {path.stem: read_solved(path, GAME) for path in files}
    with Workers(0) as workers:
        rates = {name: error_rate(plyground.player(GAME, player), one, workers).value for name, one in tables.items()}
    wrong = round(sum(rate * len(tables[name]) for name, rate in rates.items()))
    pooled = mean_with_interval([1] * wrong + [0] * (sum(map(len, tables.values())) - wrong))
    return {**rates, "mean": fmean(rates.values()), **pooled.as_dict("pooled")}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--solved", type=Path, nargs="+", help="tables of solved positions, such as the Pons sets")
    parser.add_argument("--games", type=int, default=400, help="0 plays none")
    arguments = parser.parse_args()
    seconds = round(seconds_of_long(), 4)
    speeds = {name: selfplay_speed(name) for name in (arguments.model, "long")}
    print(json.dumps({"T": seconds, "selfplay_simulations_per_second": speeds}), flush=True)
    ours, theirs = (f"mcts:model={name},seconds={seconds}" for name in (arguments.model, "long"))
    if arguments.solved:
        print(json.dumps(errors(ours, arguments.solved)), flush=True)
    if arguments.games:
        result = plyground.match(GAME, ours, theirs, arguments.games, derive_seed("equal time"), workers=0)
        print(json.dumps(result.as_dict()))

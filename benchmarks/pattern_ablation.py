"""Other ways to spend a pattern network's time: short runs of Connect Four, each with one thing changed.

python benchmarks/pattern_ablation.py RESULTS.jsonl [--seconds 30] [--seeds 2]

Every run gets the same CPU seconds on one core, and plays as many games as fit. The first row is the default preset.
The table is that of `ablation.py`. Runs that are in RESULTS already are not made again.
"""

import argparse
import json
import time
from functools import reduce
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from ablation import GAME, SIMULATIONS, table
from pytorch_lightning.callbacks import EMAWeightAveraging

from plyground.arena.analysis import error_rate
from plyground.games.position import Position
from plyground.learning.alphazero import train
from plyground.learning.export import random_model
from plyground.models.evaluators import new_evaluator
from plyground.networks.kinds import NetworkSettings
from plyground.pipelines.params_file import params_for_command
from plyground.players.kinds import player_with
from plyground.records.position_files import read_solved
from plyground.records.record import AGREEMENT, GameRecord
from plyground.records.replay import plies_of, replay
from plyground.records.shards import write_shards
from plyground.search.alphabeta.driver import DRAW_WINDOW, AlphaBeta
from plyground.self_play.any_player import play_itself
from plyground.self_play.selfplay import SelfPlay, self_play
from plyground.system.console import silence
from plyground.system.seeds import derive_seed
from plyground.system.workers import Workers

GENERATIONS = 5
FIRST_GAMES = 150
SOLVED_FROM_PLY = 26
TEACHER = NetworkSettings(blocks=2, channels=16)


class WeightAverage(EMAWeightAveraging):
    def __init__(self) -> None:
        super().__init__(use_buffers=False, decay=0.9)


def by_mcts(job: SelfPlay) -> list[GameRecord]:
    return self_play(job, Workers(1))[0]


def by_alpha_beta(job: SelfPlay) -> list[GameRecord]:
    """The policy target is the move that a search of four plies plays."""
    return play_itself(player_with(GAME, "alphabeta:depth=4", job.model), job.settings, job.seed, Workers(1))


def with_solved_endings(job: SelfPlay) -> list[GameRecord]:
    """A game that lasts long enough is cut short, and gets the result of perfect play from there."""
    solver = AlphaBeta(GAME)
    records = by_mcts(job)
    for record in records:
        if len(record.moves) > SOLVED_FROM_PLY:
            for column in (record.moves, record.policy_moves, record.policy_visits, record.weights, record.values):
                del column[SOLVED_FROM_PLY:]
            position = reduce(Position.after, record.moves, GAME.position())
            record.finish_with(int(np.sign(solver.score(position, GAME.max_plies, DRAW_WINDOW))))
            record.ending = AGREEMENT
    return records


def label_with_teacher(teacher, records: list[GameRecord]) -> None:
    """Move each search value halfway to the teacher's."""
    planes = replay(GAME, teacher.info.encoding, plies_of(GAME, records)).planes.astype(np.float32)
    evaluate = new_evaluator(GAME, teacher, "cpu")
    batches = np.array_split(planes.reshape(-1, *teacher.info.input_shape), len(planes) // 128 + 1)
    values = np.concatenate([evaluate(batch)[1] for batch in batches]).tolist()
    plies = [(record, ply) for record in records for ply in range(len(record.moves))]
    for (record, ply), value in zip(plies, values, strict=True):
        if record.values[ply] is not None:
            record.values[ply] = (record.values[ply] + value) / 2


CHANGES = {
    "none": {},
    "30 simulations": {"settings": {"selfplay.simulations": 30}},
    "400 simulations": {"settings": {"selfplay.simulations": 400}},
    "ten samples for each position": {"settings": {"train.samples_per_position": 10}},
    "alpha-beta self-play": {"play": by_alpha_beta},
    "solved endings": {"play": with_solved_endings},
    "a convolutional teacher": {"has_teacher": True},
    "weight averaging": {"settings": {"train.callbacks": [WeightAverage]}},
}


def learn(seconds: float, seed: int, generations: int, settings=None, play=by_mcts, has_teacher=False) -> dict:
    """Each generation's games are as many as the last one's cost says will fill its share of the time left."""
    params = params_for_command("default", {"train.schedule_generations": generations} | (settings or {}))
    one_pass = params.train.model_copy(update={"samples_per_position": 1, "batch_size": 128})
    model = random_model(GAME, params.network, seed)
    teacher = random_model(GAME, TEACHER, seed)
    games = FIRST_GAMES
    figures = {"games": 0, "seconds": 0.0}
    with TemporaryDirectory() as scratch, silence():
        folders = []
        for generation in range(1, generations + 1):
            started = time.process_time()
            folders.append(Path(scratch, str(generation)))
            sized = params.selfplay.model_copy(update={"games": games})
            records = play(SelfPlay(GAME, model, sized, derive_seed(seed, generation), generation))
            write_shards(folders[-1], GAME, records)
            if has_teacher:
                teacher, _ = train(GAME, teacher, folders, one_pass, seed + generation, "cpu")
                label_with_teacher(teacher, records)
                write_shards(folders[-1], GAME, records)
            model, _ = train(GAME, model, folders, params.train, seed + generation, "cpu")
            cost = time.process_time() - started
            figures["games"] += games
            figures["seconds"] += cost
            games = max(4, round(games * (seconds - figures["seconds"]) / max(1, generations - generation) / cost))
    solved = read_solved(GAME.solved_positions, GAME)
    for way, player in {"alone": "policy", "searching": f"mcts:sims={SIMULATIONS}"}.items():
        figures[way] = 100 * error_rate(player_with(GAME, player, model), solved, Workers(1)).value
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--seeds", type=int, choices=range(2, 21), default=2, help="the first row gets twice as many")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    arguments.results.touch()
    runs = [json.loads(line) for line in arguments.results.read_text().splitlines()]
    runs = [run for run in runs if run["budget"] == arguments.seconds]
    for name, change in CHANGES.items():
        seeds = set(range(arguments.seeds * (1 if change else 2)))
        seeds -= {run["seed"] for run in runs if run["change"] == name}
        if seeds:
            learn(0, 0, 1, **change)  # imports and compiling are off the clock
        for seed in sorted(seeds):
            figures = learn(arguments.seconds, seed, GENERATIONS, **change)
            runs.append({"change": name, "seed": seed, "budget": arguments.seconds, **figures})
            with arguments.results.open("a") as results:
                print(json.dumps(runs[-1]), file=results)
    print(table({name: [run for run in runs if run["change"] == name] for name in CHANGES}))

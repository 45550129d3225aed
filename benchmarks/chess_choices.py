"""Short runs that each change one thing: the policy head, the history planes, or whose move is the target.

python benchmarks/chess_choices.py LABELLED_RECORDS PUZZLES.csv --out DIR

Every network is the same small one, trained on the same number of samples from the same seed. Each plays the
unchanged one under alpha-beta to depth 2, and tries the puzzles at that depth.
"""

import argparse
import json
from functools import partial
from pathlib import Path

import torch

import plyground
from plyground.arena.puzzles import puzzle_accuracy
from plyground.formats.puzzles import read_puzzles
from plyground.learning.accuracy import top_1_accuracy
from plyground.learning.export import random_model
from plyground.learning.supervised import train_on_records
from plyground.models.folder import load_model
from plyground.pipelines.training_job import training_job
from plyground.records.dataset import GameStream
from plyground.system.workers import Workers

CHESS = plyground.game("chess")
CHANGES = {
    "unchanged": [],
    "value_only": ["network.policy=false"],
    "history": ["network.encoding=history"],
    "played_moves": ["train.target=played"],
}


def train(arguments: argparse.Namespace, name: str) -> dict[str, float]:
    torch.set_num_threads(1)
    overrides = ["network={blocks: 2, channels: 32}", f"train.samples={arguments.samples}", *arguments.set]
    job, out = training_job(CHESS, None, "hybrid", overrides + CHANGES[name]), arguments.out / name
    parent = random_model(CHESS, job.network, job.seed)
    best = train_on_records(CHESS, parent, [arguments.records], job.train, job.seed, "cpu", out)["best"]
    figures = {"value_error": best["validation_value_loss"]}
    for target in ("engine", "played") if job.network.policy else ():
        stream = GameStream(
            CHESS, parent.info.encoding, [arguments.records], job.train.validation_share, 0, target == "played", True
        )
        games = [game for games in stream.held_out().values() for game in games][:150]
        figures |= top_1_accuracy(load_model(out, CHESS), games, stream.examples).as_dict(f"predicts_{target}")
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path)
    parser.add_argument("puzzles", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--samples", type=int, default=250_000)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--set", action="append", default=[])
    arguments = parser.parse_args()
    puzzles = read_puzzles(CHESS, arguments.puzzles, 1000)
    players = {name: f"alphabeta:model={arguments.out / name},depth=2" for name in CHANGES}
    with Workers(0) as workers:
        for name, figures in zip(CHANGES, list(workers.map(partial(train, arguments), list(CHANGES))), strict=True):
            solved = puzzle_accuracy(plyground.player(CHESS, players[name]), puzzles, 0, workers)
            figures |= {key: solved[key] for key in solved if key.startswith("accuracy")}
            if name != "unchanged":
                match = plyground.match(CHESS, players[name], players["unchanged"], arguments.games, workers=0)
                figures |= match.interval.as_dict("score")
            print(name, json.dumps({key: round(figure, 4) for key, figure in figures.items()}), flush=True)

"""How fast and how deep the shipped chess models search, on one core.

python benchmarks/chess_search.py RECORDS

The positions are those after move 20 in games spread over a folder of records.
"""

import argparse
import json
import time
from functools import reduce
from pathlib import Path
from statistics import fmean, median

import plyground
from plyground.games.position import START, Position
from plyground.models.evaluators import rounding_errors
from plyground.models.onnx import OnnxEvaluator
from plyground.records.shards import read_shard, shards_in

CHESS = plyground.game("chess")
PLAYERS = (
    "alphabeta:model=nnue,depth=12",
    "minimax:depth=12",
    "alphabeta:model=hybrid,depth=6",
    "alphabeta:model=hybrid,depth=6,policy=off",
    "alphabeta:model=hybrid,depth=6,precision=float32",
    "mcts:model=resnet,sims=1000,top_k=10",
    "mcts:model=resnet,sims=1000,top_k=10,precision=float32",
)


def middlegames(folder: Path, count: int) -> list[Position]:
    shards = shards_in(folder)
    games = [game for shard in shards for game in read_shard(shard, CHESS, slice(8 * count // len(shards) + 1))]
    long = [game for game in games if game.start == START and len(game.moves) > 50]
    return [reduce(Position.after, game.moves[:40], CHESS.position()) for game in long[:: len(long) // count][:count]]


def measure(text: str, positions: list[Position]) -> dict[str, float]:
    player, seconds, details = plyground.player(CHESS, text), [], []
    player.decide(CHESS.position(), 0)
    for position in positions:
        started = time.perf_counter()
        details.append(player.decide(position, 0).details)
        seconds.append(time.perf_counter() - started)
    means = {key: fmean(one[key] for one in details) for key in details[0]}
    work = means.get("nodes") or means["simulations"]
    return {"median_seconds": median(seconds), "most_seconds": max(seconds), "a_second": work / fmean(seconds), **means}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path)
    parser.add_argument("--positions", type=int, default=40)
    arguments = parser.parse_args()
    positions = middlegames(arguments.records, arguments.positions)
    for text in PLAYERS:
        print(text, json.dumps({key: round(figure, 3) for key, figure in measure(text, positions).items()}), flush=True)
    for name in ("hybrid", "resnet"):
        model = plyground.player(CHESS, f"policy:model={name}").model
        value, policy = rounding_errors(CHESS, model, OnnxEvaluator(model, int8=True))
        print(f"{name} in int8: the value differs by {value:.3f}, and {policy:.1%} of the policy moves")

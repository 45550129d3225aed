"""A model's final examination, with proofs on and off: matches on fresh seeds, and error rates on solved sets.

python benchmarks/strength.py GAME [--model M] [--against OPPONENT LIMIT]... [--solved FILE...] [--proofs on]

A LIMIT is a number of simulations, where 0 is the network alone, or the seconds for a move, as in 0.1s.
"""

import argparse
import json
from pathlib import Path
from statistics import fmean

import plyground
from plyground.arena.analysis import error_rate
from plyground.records.position_files import read_solved
from plyground.stats.intervals import mean_with_interval
from plyground.system.seeds import derive_seed
from plyground.system.workers import Workers

MATCHES = {"rollout:sims=10000": "32", "minimax:depth=4": "100"}  # each opponent, and our limit against it
SOLVED_SIMULATIONS = 600


def matches(game: str, model: str, opponents: dict[str, str], games: int, switches: list[str]) -> None:
    for opponent, limit in opponents.items():
        key = f"seconds={limit[:-1]}" if limit.endswith("s") else f"sims={limit}"
        searching = [f"mcts:model={model},{key},proofs={proofs}" for proofs in switches]
        for player in searching if limit != "0" else [f"policy:model={model}"]:
            result = plyground.match(game, player, opponent, games, derive_seed("examination", opponent), workers=0)
            print(json.dumps({"player": player, "opponent": opponent} | result.as_dict()), flush=True)


def error_rates(game: str, model: str, files: list[Path], switches: list[str]) -> None:
    tables = {path.stem: read_solved(path, plyground.game(game)) for path in files}
    players = {f"proofs {on}": f"mcts:model={model},sims={SOLVED_SIMULATIONS},proofs={on}" for on in switches}
    with Workers(0) as workers:
        for label, spec in (players | {"network alone": f"policy:model={model}"}).items():
            player = plyground.player(game, spec)
            rates = {name: error_rate(player, table, workers).value for name, table in tables.items()}
            errors = round(sum(rate * len(tables[name]) for name, rate in rates.items()))
            pooled = mean_with_interval([1] * errors + [0] * (sum(map(len, tables.values())) - errors))
            print(json.dumps({"player": label, **rates, "mean": fmean(rates.values()), **pooled.as_dict("pooled")}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game")
    parser.add_argument("--model", default="default")
    parser.add_argument("--against", nargs=2, action="append", metavar=("OPPONENT", "LIMIT"))
    parser.add_argument("--games", type=int, default=400, help="for each match; 0 plays none")
    parser.add_argument("--solved", type=Path, nargs="+", help="tables of solved positions, such as the Pons sets")
    parser.add_argument("--proofs", nargs="+", choices=("on", "off"), default=["on", "off"])
    arguments = parser.parse_args()
    if arguments.games:
        opponents = dict(arguments.against or MATCHES)
        matches(arguments.game, arguments.model, opponents, arguments.games, arguments.proofs)
    if arguments.solved:
        error_rates(arguments.game, arguments.model, arguments.solved, arguments.proofs)

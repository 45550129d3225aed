"""Plyground's self-play and plain MCTS beside their peers, on one core, taking turns in one run.

python benchmarks/speed.py [--model FOLDER] [--plain GAME...]
"""

import argparse
import json
import statistics
import time
from pathlib import Path

import psutil

import plyground
from plyground.arena.speed import ROLLOUTS, rollout_speed
from plyground.models.evaluators import search_for
from plyground.models.folder import find_model, load_model
from plyground.self_play.selfplay import SelfPlay, self_play
from plyground.self_play.settings import SelfPlaySettings
from plyground.system.workers import Workers

SIMULATIONS = 64
SECONDS = 3.0
SELFPLAY = {"plyground": {}, "plyground, no tree reuse": {"reuse_tree": False}}
"""The peer searches each move afresh. With reuse, only the simulations that a search adds are counted."""
OPENSPIEL_NAMES = {"connect4": "connect_four", "othello8": "othello", "go9": "go(board_size=9,komi=6.5)"}


def our_selfplay(game, model, games: int, **changes) -> dict[str, float]:
    """Simulations and searched moves a second, and the share of the time that is spent in the network."""
    search_for.cache_clear()  # start from an empty evaluation cache, as each generation does
    settings = SelfPlaySettings(games=games, simulations=SIMULATIONS, **changes)
    records, figures = self_play(SelfPlay(game, model, settings, seed=0), Workers(1))
    return {
        "simulations": figures["simulations_per_second"],
        "moves": figures["games_per_second"] * statistics.fmean(record.lessons for record in records),
        "network share": figures["network_share"],
    }


def openspiel_rollouts(name: str) -> float:
    """Simulations a second in whole games of OpenSpiel's C++ bot against itself."""
    import pyspiel
    from baseline import openspiel_bot

    game = pyspiel.load_game(OPENSPIEL_NAMES[name])
    bot = openspiel_bot(game, ROLLOUTS, seed=0)
    started, simulations = time.perf_counter(), 0
    while time.perf_counter() - started < SECONDS:
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(bot.step(state))
            simulations += ROLLOUTS
    return simulations / (time.perf_counter() - started)


def one_round(game, model, peer, games: int, plain: list[str]) -> dict[str, float]:
    peers = peer.simulations_per_second()
    figures = {"simulations/pgx + mctx": peers, "moves/pgx + mctx": peers / SIMULATIONS}
    for name, changes in SELFPLAY.items():
        figures |= {f"{what}/{name}": value for what, value in our_selfplay(game, model, games, **changes).items()}
    for name in plain:
        figures[f"rollout/{name}/plyground"] = rollout_speed(plyground.game(name), SECONDS, 0)
        figures[f"rollout/{name}/OpenSpiel"] = openspiel_rollouts(name)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="a Connect Four resnet; the shipped v1 by default")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--games", type=int, default=1000, help="self-play games a round")
    parser.add_argument("--plain", nargs="*", default=[*OPENSPIEL_NAMES], help="the games of plain MCTS")
    arguments = parser.parse_args()
    process = psutil.Process()
    process.cpu_affinity(process.cpu_affinity()[:1])  # before JAX starts its threads
    from pgx_selfplay import PgxSelfPlay

    game = plyground.game("connect4")
    model = load_model(arguments.model or find_model(game, "v1"), game)
    peer = PgxSelfPlay(model.info, SIMULATIONS)
    rounds = [one_round(game, model, peer, arguments.games, arguments.plain) for _ in range(arguments.rounds)]
    for name in rounds[0]:
        figures = [round(measured[name], 3) for measured in rounds]
        print(json.dumps({"what": name, "median": statistics.median(figures), "rounds": figures}))


if __name__ == "__main__":
    main()

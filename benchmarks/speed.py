"""Plyground's self-play and plain MCTS beside their peers, on one core, taking turns in one run.

python benchmarks/speed.py [--model FOLDER]
"""

import argparse
import json
import statistics
import time
from pathlib import Path

import psutil

import plyground
from plyground.models.evaluators import search_for
from plyground.models.model import find_model, load_model
from plyground.play.selfplay import SelfPlay, self_play
from plyground.play.selfplay_settings import SelfPlaySettings
from plyground.play.speed import ROLLOUTS, rollout_speed
from plyground.workers import Workers

SIMULATIONS = 64
SECONDS = 3.0
OPENSPIEL_NAMES = {"connect4": "connect_four", "othello8": "othello", "go9": "go(board_size=9,komi=6.5)"}


def our_selfplay(game, model, games: int, **changes) -> float:
    search_for.cache_clear()  # start from an empty evaluation cache, as each generation does
    settings = SelfPlaySettings(games=games, simulations=SIMULATIONS, **changes)
    return self_play(SelfPlay(game, model, settings, seed=0), Workers(1))[1]["simulations_per_second"]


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="a Connect Four resnet; the shipped one by default")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--games", type=int, default=1000, help="self-play games a round")
    arguments = parser.parse_args()
    process = psutil.Process()
    process.cpu_affinity(process.cpu_affinity()[:1])  # before JAX starts its threads
    from pgx_selfplay import PgxSelfPlay

    game = plyground.game("connect4")
    model = load_model(arguments.model or find_model(game, "default"), game)
    peer = PgxSelfPlay(model.info, SIMULATIONS)
    measurements = {
        "selfplay/plyground": lambda: our_selfplay(game, model, arguments.games),
        "selfplay/plyground, no random openings": lambda: our_selfplay(
            game, model, arguments.games, random_opening_share=0
        ),
        "selfplay/pgx + mctx": peer.simulations_per_second,
    }
    for name in OPENSPIEL_NAMES:
        measurements[f"rollout/{name}/plyground"] = lambda name=name: rollout_speed(plyground.game(name), SECONDS, 0)
        measurements[f"rollout/{name}/OpenSpiel"] = lambda name=name: openspiel_rollouts(name)
    rounds = [{name: round(measure()) for name, measure in measurements.items()} for _ in range(arguments.rounds)]
    for name in measurements:
        speeds = [measured[name] for measured in rounds]
        print(json.dumps({"what": name, "simulations_per_second": statistics.median(speeds), "rounds": speeds}))


if __name__ == "__main__":
    main()

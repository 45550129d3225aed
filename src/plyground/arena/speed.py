"""How fast self-play and plain MCTS run on this machine."""

import time
from functools import partial

from plyground.games.game import Game
from plyground.games.position import start_position
from plyground.models.folder import Model
from plyground.players.rollout import RolloutPlayer, RolloutSpec
from plyground.self_play.selfplay import SelfPlay, self_play
from plyground.self_play.settings import SelfPlaySettings
from plyground.system.workers import Workers

ROLLOUTS = 1000


def measure_speed(game: Game, model: Model, settings: SelfPlaySettings, workers: Workers) -> dict[str, float]:
    """Return both speeds, timed over whole games. Starting the workers and compiling the rollouts are not timed."""
    rollout_speed(game, 0.0, 0)
    rollouts = sum(workers.map(partial(rollout_speed, game, 2.0), range(workers.count)))
    _, selfplay = self_play(SelfPlay(game, model, settings, seed=0), workers, label="Self-play")
    return {
        "selfplay_sims_per_second": selfplay["simulations_per_second"],
        "rollout_sims_per_second": rollouts,
        "network_share": selfplay["network_share"],
        "evaluations_per_simulation": selfplay["evaluations_per_simulation"],
        "games_per_second": selfplay["games_per_second"],
        "workers": workers.count,
    }


def rollout_speed(game: Game, seconds: float, seed: int) -> float:
    """Return the simulations a second of plain MCTS, playing itself for whole games and for at least `seconds`."""
    player = RolloutPlayer(game, RolloutSpec(sims=ROLLOUTS))
    player.decide(start_position(game))
    started = time.perf_counter()
    simulations = 0
    while simulations == 0 or time.perf_counter() - started < seconds:
        position = start_position(game)
        while not position.finished:
            decision = player.decide(position, seed + simulations)
            simulations += int(decision.details["simulations"])
            position = position.after(decision.move)
    return simulations / (time.perf_counter() - started)

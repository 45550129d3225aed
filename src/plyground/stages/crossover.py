"""Experiment (ii): how many simulations does the best model need to match plain MCTS?

Proofs are off, as they are in plain MCTS, so the difference between the two sides is the network.
"""

from dataclasses import asdict
from typing import Any

from plyground.arena.crossover import climb, fit_crossover
from plyground.arena.match import MatchResult, play_match
from plyground.games.game import Game
from plyground.games.registry import load_game
from plyground.models.devices import resolve_device
from plyground.models.folder import Model, load_model
from plyground.players.kinds import network_player
from plyground.players.player import MctsPlayer, Player, RolloutPlayer
from plyground.players.specs import RolloutSpec
from plyground.stages.layout import Layout
from plyground.stages.opponents import openings_of
from plyground.stages.params import Params
from plyground.system.console import say
from plyground.system.files import write_json
from plyground.system.seeds import derive_seed, generator
from plyground.system.workers import Workers


def run(params: Params, layout: Layout) -> None:
    game = load_game(params.game)
    model = load_model(layout.best_model, game)
    with params.match_pool() as workers:
        ladders = [_ladder(params, game, model, count, workers) for count in sorted(set(params.crossover.rollouts))]
        timed = [_equal_time(params, game, model, seconds, workers) for seconds in params.crossover.seconds]
    write_json(layout.crossover, {"ladders": ladders, "equal_time": timed})


def _ladder(params: Params, game: Game, model: Model, rollouts: int, workers: Workers) -> dict[str, Any]:
    def play(simulations: int) -> MatchResult:
        settings = params.evaluate.model_copy(update={"simulations": simulations, "proofs": False})
        players = (
            network_player(game, model, settings, params.device),
            RolloutPlayer(game, RolloutSpec(sims=rollouts)),
        )
        return _play(params, players, f"sims={simulations} against {rollouts:,} rollouts", workers)

    ladder = climb(play, params.crossover.max_simulations)
    crossover = fit_crossover(ladder, generator(params.seed, rollouts))
    rungs = [{"simulations": simulations} | result.as_dict() for simulations, result in ladder.items()]
    return {"rollouts": rollouts, **asdict(crossover), "rungs": rungs}


def _equal_time(params: Params, game: Game, model: Model, seconds: float, workers: Workers) -> dict[str, Any]:
    spec = params.evaluate.spec().model_copy(update={"sims": None, "seconds": seconds, "proofs": False})
    players = (
        MctsPlayer(game, spec, model, resolve_device(params.device)),
        RolloutPlayer(game, RolloutSpec(seconds=seconds)),
    )
    return {"seconds": seconds} | _play(params, players, f"{seconds:g} s a move each", workers).as_dict()


def _play(params: Params, players: tuple[Player, Player], label: str, workers: Workers) -> MatchResult:
    seed = derive_seed(params.seed, label)
    openings = openings_of(params, players[0].game)
    result = play_match(players, params.crossover.games, seed, workers, label=label, openings=openings)
    say(f"{label}: {result.score:.0%}")
    return result

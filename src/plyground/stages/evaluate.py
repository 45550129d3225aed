"""Measuring one generation: matches against the fixed opponents, its Elo, and its error rate."""

from typing import Any

from plyground.console import say
from plyground.files import read_json, write_json
from plyground.games.registry import load_game
from plyground.models.model import load_model
from plyground.play.factory import NETWORK_ALONE, make_player, network_player
from plyground.play.ground_truth import error_rate
from plyground.play.matches import play_match
from plyground.play.ratings import Pairing, fit_ratings
from plyground.play.seeds import derive_seed
from plyground.records.solved import read_solved
from plyground.stages.layout import Layout
from plyground.stages.params import Params, generation_name


def run(params: Params, layout: Layout, generation: int) -> None:
    game, settings, name = load_game(params.game), params.evaluate, generation_name(generation)
    model = load_model(layout.model(generation), game)
    player = network_player(game, model, settings)
    solved = read_solved(layout.solved, game) if layout.solved.read_bytes().strip() else []
    seed = derive_seed(params.seed, "evaluate", generation)
    results: dict[str, Any] = {
        "generation": generation,
        "model": model.digest,
        "simulations": settings.simulations,
    }
    with params.pool() as workers:
        matches = {
            opponent: play_match(
                (player, make_player(game, opponent)),
                settings.games,
                seed,
                workers,
                label=f"{name} against {opponent}",
            )
            for opponent in settings.opponents
        }
        if solved:
            results["solved_positions"] = len(solved)
            results |= error_rate(network_player(game, model, NETWORK_ALONE), solved, workers).as_dict("network_error")
            results |= error_rate(player, solved, workers).as_dict("search_error")
    pairings = [Pairing(**pairing) for pairing in read_json(layout.baselines)]
    pairings += [Pairing(name, opponent, match.games, match.score) for opponent, match in matches.items()]
    ratings = fit_ratings(pairings, anchor=settings.opponents[0])
    results |= ratings[name].as_dict("elo")
    results |= {
        "proofs": settings.proofs,
        "matches": {opponent: match.as_dict() for opponent, match in matches.items()},
    }
    write_json(layout.figures(generation, "evaluation.json"), results)
    scores = ", ".join(f"{match.score:.0%} against {opponent}" for opponent, match in matches.items())
    errors = f"; {results['search_error']:.1%} errors" if solved else ""
    say(f"{name}: Elo {results['elo']:+.0f}; {scores}{errors}")

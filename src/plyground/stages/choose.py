"""Choosing `best`.

The highest of a dozen noisy ratings is mostly luck. So the last generation keeps the title unless the
highest-rated earlier one beats it clearly, on fresh openings.
"""

from plyground.arena.match import play_match
from plyground.games.registry import load_game
from plyground.models.folder import load_model, results_beside
from plyground.players.kinds import network_player
from plyground.stages.layout import Layout
from plyground.stages.opponents import openings_of
from plyground.stages.params import Params, generation_name
from plyground.system.console import say
from plyground.system.files import read_json, write_json
from plyground.system.seeds import derive_seed


def run(params: Params, layout: Layout) -> None:
    game = load_game(params.game)
    *earlier, last = read_json(layout.improvement)
    rival = max(earlier, key=lambda evaluation: evaluation["elo"])
    holder, challenger = (
        network_player(game, load_model(layout.model(entry["generation"]), game), params.evaluate, params.device)
        for entry in (last, rival)
    )
    with params.match_pool() as workers:
        seed = derive_seed(params.seed, "choose")
        playoff = play_match(
            (holder, challenger),
            params.choose.games,
            seed,
            workers,
            label="Play-off",
            openings=openings_of(params, game),
        )
    best = rival if playoff.interval.high < 0.5 else last
    load_model(layout.model(best["generation"]), game).save(layout.best_model)
    sides = {"last": last["generation"], "rival": rival["generation"]}
    write_json(results_beside(layout.best_model), best | {"playoff": sides | playoff.as_dict()})
    say(f"The best model is {generation_name(best['generation'])}")

"""Each opponent plays the next, which puts them all on one Elo scale before any network is measured."""

from itertools import pairwise

from plyground.games.registry import load_game
from plyground.stages.layout import Layout
from plyground.stages.opponents import baseline_match
from plyground.stages.params import Params
from plyground.system.files import write_json


def run(params: Params, layout: Layout) -> None:
    game = load_game(params.game)
    with params.match_pool() as workers:
        pairings = [
            baseline_match(params, game, stronger, weaker, workers)._asdict()
            for weaker, stronger in pairwise(params.evaluate.opponents)
        ]
    write_json(layout.baselines, pairings)

"""Each opponent plays the next, which puts them all on one Elo scale before any network is measured."""

from itertools import pairwise

from plyground.console import say
from plyground.files import write_json
from plyground.games.registry import load_game
from plyground.play.factory import make_player
from plyground.play.matches import play_match
from plyground.play.ratings import Pairing
from plyground.play.seeds import derive_seed
from plyground.stages.layout import Layout
from plyground.stages.params import Params


def run(params: Params, layout: Layout) -> None:
    game = load_game(params.game)
    pairings = []
    with params.pool() as workers:
        for weaker, stronger in pairwise(params.evaluate.opponents):
            players, label = (
                (make_player(game, stronger), make_player(game, weaker)),
                f"{stronger} against {weaker}",
            )
            result = play_match(players, params.evaluate.baseline_games, derive_seed(label), workers, label=label)
            pairings.append(Pairing(stronger, weaker, result.games, result.score)._asdict())
            say(f"{label}: {result.score:.0%}")
    write_json(layout.baselines, pairings)

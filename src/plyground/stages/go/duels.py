"""The methods against each other: a round robin of the bare networks, and challenges for the title, with search."""

from itertools import combinations

from plyground.console import say
from plyground.files import write_json
from plyground.games.registry import load_game
from plyground.models.model import load_model
from plyground.play.factory import NETWORK_ALONE, network_player
from plyground.play.matches import Match, play_match, play_matches
from plyground.play.ratings import Pairing, fit_ratings
from plyground.play.seeds import derive_seed
from plyground.stages.go.layout import CONTENDERS, METHODS, GoLayout
from plyground.stages.go.params import GoParams


def run(params: GoParams, layout: GoLayout) -> None:
    game, settings = load_game(params.game), params.choose
    models = {name: load_model(layout.checkpoint(name), game) for name in ("random", *METHODS)}
    alone = {name: network_player(game, model, NETWORK_ALONE) for name, model in models.items()}
    pairs = [("scratch", "random"), *((later, earlier) for earlier, later in combinations(METHODS, 2))]
    matches = [
        Match((alone[a], alone[b]), settings.round_robin_games, derive_seed(params.seed, "duel", a, b))
        for a, b in pairs
    ]
    champion, challenges = CONTENDERS[0], []
    with params.pool() as workers:
        results = dict(zip(pairs, play_matches(matches, workers, "Round robin"), strict=True))
        for name in CONTENDERS[1:]:
            ours, theirs = (network_player(game, models[side], params.evaluate) for side in (name, champion))
            seed = derive_seed(params.seed, "challenge", name)
            result = play_match((ours, theirs), settings.games, seed, workers, label=f"{name} challenges {champion}")
            challenges.append({"a": name, "b": champion, "won": result.interval.low > 0.5, **result.as_dict()})
            champion = name if challenges[-1]["won"] else champion
    ratings = fit_ratings([Pairing(*pair, one.games, one.score) for pair, one in results.items()], anchor="cloned")
    models[champion].save(layout.best_model)
    duels = {
        "champion": champion,
        "challenges": challenges,
        "round_robin": [{"a": a, "b": b, **result.as_dict()} for (a, b), result in results.items()],
        "ratings": {name: rating.as_dict("elo") for name, rating in ratings.items()},
    }
    write_json(layout.duels, duels)
    say(f"The champion is '{champion}'")

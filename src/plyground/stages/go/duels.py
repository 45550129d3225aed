"""The methods against each other: a round robin of the bare networks, and challenges for the title."""

from itertools import combinations
from typing import Any

from plyground.arena.match import Match, MatchResult, play_matches
from plyground.games.game import Game
from plyground.games.registry import load_game
from plyground.models.folder import Model, load_model
from plyground.players.kinds import NETWORK_ALONE, network_player
from plyground.stages.go.layout import CONTENDERS, METHODS, GoLayout
from plyground.stages.go.params import GoParams
from plyground.stats.elo import fit_ratings
from plyground.system.console import say
from plyground.system.files import write_json
from plyground.system.seeds import derive_seed
from plyground.system.workers import Workers


def run(params: GoParams, layout: GoLayout) -> None:
    game, settings = load_game(params.game), params.choose
    models = {name: load_model(layout.checkpoint(name), game) for name in ("random", *METHODS)}
    alone = {name: network_player(game, model, NETWORK_ALONE, params.device) for name, model in models.items()}
    pairs = [("scratch", "random"), *((later, earlier) for earlier, later in combinations(METHODS, 2))]
    matches = [
        Match((alone[a], alone[b]), settings.round_robin_games, derive_seed(params.seed, "duel", a, b))
        for a, b in pairs
    ]
    champion, challenges = CONTENDERS[0], []
    with params.match_pool() as workers:
        results = dict(zip(pairs, play_matches(matches, workers, "Round robin"), strict=True))
        for name in CONTENDERS[1:]:
            challenges.append(_challenge(game, {side: models[side] for side in (name, champion)}, params, workers))
            champion = name if challenges[-1]["won"] else champion
    ratings = fit_ratings([one.pairing(*pair) for pair, one in results.items()], anchor="cloned")
    models[champion].save(layout.best_model)
    duels = {
        "champion": champion,
        "challenges": challenges,
        "round_robin": [{"a": a, "b": b, **result.as_dict()} for (a, b), result in results.items()],
        "ratings": {name: rating.as_dict("elo") for name, rating in ratings.items()},
    }
    write_json(layout.duels, duels)
    say(f"The champion is '{champion}'")


def _challenge(game: Game, models: dict[str, Model], params: GoParams, workers: Workers) -> dict[str, Any]:
    """Alone and with search, counted together: a champion plays both ways, and PPO can help one and harm the other."""
    (a, ours), (b, theirs) = models.items()
    matches = [
        Match(
            (network_player(game, ours, way, params.device), network_player(game, theirs, way, params.device)),
            params.choose.games,
            derive_seed(params.seed, "challenge", a, half),
        )
        for half, way in enumerate((NETWORK_ALONE, params.evaluate))
    ]
    alone, searching = play_matches(matches, workers, f"{a} challenges {b}")
    whole = MatchResult(alone.played + searching.played)
    halves = {"alone": alone.as_dict(), "searching": searching.as_dict()}
    return {"a": a, "b": b, "won": whole.interval.low > 0.5, **whole.as_dict(), **halves}

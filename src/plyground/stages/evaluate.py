"""Measuring one generation: matches against the fixed opponents, its Elo, and its error rate."""

from typing import Any

from plyground.arena.error_rate import error_rate
from plyground.arena.ladder import OUTGROWN_SCORE, stronger_opponent
from plyground.arena.match import MatchResult, play_match
from plyground.games.registry import load_game
from plyground.models.folder import load_model
from plyground.players.kinds import NETWORK_ALONE, make_player, network_player
from plyground.players.player import Player
from plyground.records.solved import read_solved
from plyground.stages.layout import Layout
from plyground.stages.opponents import added_baseline_match, openings_of
from plyground.stages.params import Params, generation_name
from plyground.stats.elo import Pairing, fit_ratings
from plyground.system.console import say
from plyground.system.files import read_json, write_json
from plyground.system.seeds import derive_seed
from plyground.system.workers import Workers


def run(params: Params, layout: Layout, generation: int) -> None:
    game, settings, name = load_game(params.game), params.evaluate, generation_name(generation)
    model = load_model(layout.model(generation), game)
    player = network_player(game, model, settings, params.device)
    solved = read_solved(layout.solved, game) if layout.solved.read_bytes().strip() else []
    seed = derive_seed(params.seed, "evaluate", generation)
    results: dict[str, Any] = {
        "generation": generation,
        "model": model.digest,
        "simulations": settings.simulations,
    }
    with params.match_pool() as workers:
        matches, pairings = _climb_ladder(params, layout, player, name, seed, workers)
        if solved:
            alone = network_player(game, model, NETWORK_ALONE, params.device)
            results["solved_positions"] = len(solved)
            results |= error_rate(alone, solved, workers).as_dict("network_error")
            results |= error_rate(player, solved, workers).as_dict("search_error")
    pairings += [match.pairing(name, opponent) for opponent, match in matches.items()]
    ratings = fit_ratings(pairings, anchor=settings.opponents[0])
    results |= ratings[name].as_dict("elo")
    results |= {
        "proofs": settings.proofs,
        "added_rungs": len(matches) - len(settings.opponents),
        "matches": {opponent: match.as_dict() for opponent, match in matches.items()},
    }
    write_json(layout.figures(generation, "evaluation.json"), results)
    scores = ", ".join(f"{match.score:.0%} against {opponent}" for opponent, match in matches.items())
    errors = f"; {results['search_error']:.1%} errors" if solved else ""
    say(f"{name}: Elo {results['elo']:+.0f}; {scores}{errors}")


def _climb_ladder(
    params: Params, layout: Layout, player: Player, name: str, seed: int, workers: Workers
) -> tuple[dict[str, MatchResult], list[Pairing]]:
    """Play every opponent, and add a stronger one for as long as the player has outgrown the strongest.

    Return the match against each opponent, and the opponents' results against each other.
    """
    game, settings = player.game, params.evaluate
    openings = openings_of(params, game)

    def play(opponent: str) -> MatchResult:
        players = (player, make_player(game, opponent, device=params.device))
        return play_match(players, settings.games, seed, workers, label=f"{name} against {opponent}", openings=openings)

    matches = {opponent: play(opponent) for opponent in settings.opponents}
    baselines = [Pairing(**pairing) for pairing in read_json(layout.baselines)]
    top = settings.opponents[-1]
    for _ in range(settings.extra_rungs):
        stronger = stronger_opponent(top)
        if matches[top].score <= OUTGROWN_SCORE or stronger is None or stronger in matches:
            break
        baselines.append(added_baseline_match(params, layout, game, stronger, top, workers))
        matches[stronger] = play(stronger)
        top = stronger
    return matches, baselines

"""The model's rating, with the book off."""

from plyground.arena.gauntlet import rate
from plyground.arena.saving import save_matches
from plyground.games.registry import load_game
from plyground.models.folder import load_model
from plyground.players.kinds import make_player
from plyground.stages.chess.layout import ChessLayout
from plyground.stages.chess.params import ChessParams
from plyground.system.console import say
from plyground.system.files import write_json, write_text


def run(params: ChessParams, layout: ChessLayout) -> None:
    game, settings = load_game(params.game), params.elo
    if settings.games == 0:
        write_text(layout.rated_games, "")
        write_json(layout.found("elo"), {})
        return
    model = load_model(layout.best_model, game)
    players = {settings.player: params.player_of(game, model)} | {
        text: make_player(game, text, device=params.device) for text in settings.via
    }
    with params.match_pool() as workers:
        gauntlet = rate(game, players, params.engine(), settings, params.seed, workers)
    save_matches(layout.rated_games, game, gauntlet.results)
    write_json(layout.found("elo"), gauntlet.as_dict() | {"model": model.digest})
    say(gauntlet.summary())

"""Stockfish's games against itself."""

from plyground.games.registry import load_game
from plyground.self_play.labelling import play_labelled_games
from plyground.stages.chess.layout import ChessLayout
from plyground.stages.chess.params import ChessParams
from plyground.system.files import write_json


def run(params: ChessParams, layout: ChessLayout) -> None:
    game, settings, out = load_game(params.game), params.generate, layout.games("generate")
    games = positions = 0
    if settings.games:
        with params.pool() as workers:
            games, positions = play_labelled_games(
                game, params.engine(settings.depth), settings, params.seed, out, workers
            )
    else:
        layout.emptied("generate")
    write_json(layout.found("generate"), {"games": games, "positions": positions})

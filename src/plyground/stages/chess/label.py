"""Stockfish's best move and evaluation for the user's games."""

from plyground.games.registry import load_game
from plyground.self_play.labelling import label_records
from plyground.stages.chess.layout import ChessLayout
from plyground.stages.chess.params import ChessParams
from plyground.system.files import write_json


def run(params: ChessParams, layout: ChessLayout) -> None:
    game, engine, out = load_game(params.game), params.engine(params.label.depth), layout.games("label")
    games = positions = 0
    if params.label.games and layout.with_games("games"):
        with params.pool() as workers:
            games, positions = label_records(game, engine, layout.games("games"), out, workers, params.label.games)
    else:
        layout.emptied("label")
    write_json(layout.found("label"), {"games": games, "positions": positions})

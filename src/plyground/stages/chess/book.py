"""The opening book: of the user's games if there are any, or else of Stockfish's."""

from plyground.files import write_json
from plyground.games.registry import load_game
from plyground.play.book import build_book
from plyground.stages.chess.layout import ChessLayout
from plyground.stages.chess.params import ChessParams


def run(params: ChessParams, layout: ChessLayout) -> None:
    folders = layout.with_games("games", "generate")[:1]
    write_json(layout.found("book"), build_book(load_game(params.game), folders, params.book, layout.book))

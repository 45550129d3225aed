"""The opening book: of the user's games if there are any, or else of Stockfish's."""

from plyground.formats.books import build_book
from plyground.games.registry import load_game
from plyground.stages.chess.layout import ChessLayout
from plyground.stages.chess.params import ChessParams
from plyground.system.files import write_json


def run(params: ChessParams, layout: ChessLayout) -> None:
    folders = layout.with_games("games", "generate")[:1]
    write_json(layout.found("book"), build_book(load_game(params.game), folders, params.book, layout.book))

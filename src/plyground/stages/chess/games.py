"""The user's games and labels, as records."""

from plyground.formats.importing import Tally, import_some
from plyground.games.registry import load_game
from plyground.stages.chess.layout import ChessLayout
from plyground.stages.chess.params import ChessParams
from plyground.system.files import atomic, write_json


def run(params: ChessParams, layout: ChessLayout) -> None:
    if params.data.files:
        with params.pool() as workers, atomic(layout.games("games")) as folder:
            tally = import_some(load_game(params.game), params.data.files, folder, params.data, workers)
    else:
        layout.emptied("games")
        tally = Tally()
    write_json(layout.found("games"), vars(tally))

"""The user's games and labels, as records."""

from plyground.files import write_json
from plyground.games.registry import load_game
from plyground.importers.importing import Tally, import_some
from plyground.stages.chess.layout import ChessLayout
from plyground.stages.chess.params import ChessParams


def run(params: ChessParams, layout: ChessLayout) -> None:
    out, tally = layout.emptied("games"), Tally()
    if params.data.files:
        with params.pool() as workers:
            tally = import_some(load_game(params.game), params.data.files, out, params.data, workers)
    write_json(layout.found("games"), vars(tally))

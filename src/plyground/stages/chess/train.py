"""Training a new network, or fine-tuning the parent."""

from plyground.games.registry import load_game
from plyground.learning.export import random_model
from plyground.learning.supervised import train_on_records
from plyground.learning.trainer import limit_threads
from plyground.models.devices import resolve_device
from plyground.stages.chess.layout import ChessLayout
from plyground.stages.chess.params import ChessParams
from plyground.stages.chess.prepare import parent_of
from plyground.system.files import write_json


def run(params: ChessParams, layout: ChessLayout) -> None:
    game, device = load_game(params.game), resolve_device(params.device)
    limit_threads(params.workers)
    parent = parent_of(params) or random_model(game, params.network, params.seed)
    folders = layout.with_games("generate", "label" if params.label.games else "games")
    figures = train_on_records(game, parent, folders, params.train, params.seed, device, layout.best_model)
    write_json(layout.found("train"), figures)

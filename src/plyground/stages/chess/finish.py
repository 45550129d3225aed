"""Completing the MLflow run: the rating, the book, the report, and the model in the registry."""

from plyground.models.folder import results_beside
from plyground.stages.chess.layout import ChessLayout
from plyground.stages.chess.params import ChessParams
from plyground.stages.chess.track import mirrored
from plyground.stages.finish import log_report, register, sent_in_full


def run(params: ChessParams, layout: ChessLayout) -> None:
    kind, _, options = params.elo.player.partition(":")
    player = f"{kind}:" + ",".join(filter(None, [options, f"model={layout.best_model.as_posix()}"]))
    with sent_in_full(layout, f"{player},book={layout.book.as_posix()}"):
        with mirrored(params, layout) as mirror:
            more_files = [results_beside(layout.best_model), layout.rated_games, layout.book]
            log_report(mirror, layout, layout.best_model.name, more_files)
        register(params, layout, mirror, layout.best_model.name)

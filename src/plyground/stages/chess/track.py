"""Mirroring the training curve and the model into MLflow."""

from collections.abc import Iterator
from contextlib import contextmanager

from plyground.stages.chess.layout import ChessLayout
from plyground.stages.chess.params import ChessParams
from plyground.stages.track import attached, send_or_warn
from plyground.system.files import read_json
from plyground.tracking.mirror import Mirror


def run(params: ChessParams, layout: ChessLayout) -> None:
    send_or_warn(mirrored(params, layout), layout.receipts / "train.txt")


@contextmanager
def mirrored(params: ChessParams, layout: ChessLayout) -> Iterator[Mirror]:
    figures = read_json(layout.found("train"))
    with attached(params, layout, {layout.best_model.name: figures["model"]}) as mirror:
        mirror.log_curve("train", figures["curve"])
        mirror.log_model(layout.best_model, figures["model"])
        yield mirror

"""Running one of the chess pipeline's stages by name."""

import importlib
from pathlib import Path

from plyground.stages.chess.layout import ChessLayout
from plyground.stages.chess.params import ChessParams
from plyground.system.errors import UserError, excerpt, suggest

STAGES = ("prepare", "games", "generate", "label", "train", "track", "book", "elo", "report", "finish")


def run_stage(params: ChessParams, root: Path, stage: str, argument: str | None = None) -> None:
    if stage not in STAGES:
        raise UserError(f"Unknown stage {excerpt(stage)}. {suggest(stage, STAGES)}")
    importlib.import_module(f"plyground.stages.chess.{stage}").run(params, ChessLayout(root, params.game))

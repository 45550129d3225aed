"""Running one of the Go pipeline's stages by name."""

import importlib
from pathlib import Path

from plyground.stages.go.layout import EXAMS, TRAINING_STAGES, GoLayout
from plyground.stages.go.params import GoParams
from plyground.system.errors import UserError, excerpt, suggest

STAGES: dict[str, tuple[str, ...]] = {
    "prepare": (),
    "games": (),
    "clone": (),
    "reinforce": ("ppo", "interleaved", "scratch"),
    "distil": (),
    "track": TRAINING_STAGES,
    "duels": (),
    "ladder": EXAMS,
    "report": (),
    "finish": (),
}
"""Each stage's module, and the arguments of which it takes one."""


def run_stage(params: GoParams, root: Path, stage: str, argument: str | None = None) -> None:
    if stage not in STAGES:
        raise UserError(f"Unknown stage {excerpt(stage)}. {suggest(stage, STAGES)}")
    if STAGES[stage] and argument not in STAGES[stage]:
        raise UserError(f"The stage '{stage}' needs an argument. {suggest('', STAGES[stage])}")
    arguments = [argument] if STAGES[stage] else []
    importlib.import_module(f"plyground.stages.go.{stage}").run(params, GoLayout(root, params.game), *arguments)

"""Running one stage by name. A stage's module is imported only when it runs, because torch and MLflow are slow to."""

import importlib
from pathlib import Path

from plyground.games.registry import load_game
from plyground.stages.clock import timed
from plyground.stages.layout import Layout
from plyground.stages.params import Params, generation_name
from plyground.system.errors import UserError, excerpt, suggest

GENERATION_STAGES = ("selfplay", "train", "evaluate", "track")
STAGES = (
    "prepare",
    "initialise",
    "solve",
    "baselines",
    *GENERATION_STAGES,
    "improvement",
    "choose",
    "crossover",
    "report",
    "finish",
)


def run_stage(params: Params, root: Path, stage: str, generation: str | None = None) -> None:
    if stage not in STAGES:
        raise UserError(f"Unknown stage {excerpt(stage)}. {suggest(stage, STAGES)}")
    numbers = {generation_name(number): number for number in range(stage != "evaluate", params.last_generation + 1)}
    if stage in GENERATION_STAGES and generation not in numbers:
        raise UserError(f"The stage '{stage}' needs a generation. {suggest('', numbers)}")
    layout = Layout(root, load_game(params.game).name)
    if stage in GENERATION_STAGES:
        number = numbers[str(generation)]
        with timed(layout.data / "clock.json", stage, number, params.last_generation):
            importlib.import_module(f"plyground.stages.{stage}").run(params, layout, number)
    else:
        importlib.import_module(f"plyground.stages.{stage}").run(params, layout)

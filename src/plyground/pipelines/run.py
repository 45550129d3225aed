"""Running one stage, as `plyground stage` does for DVC, or a whole pipeline without DVC, as `plyground run` does."""

import json
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from plyground.games.registry import load_game
from plyground.pipelines.dvc_project import DvcProject
from plyground.pipelines.kinds import pipeline_of
from plyground.pipelines.layout import DATA, Layout
from plyground.pipelines.params import PipelineParams
from plyground.pipelines.params_file import read_project_params
from plyground.pipelines.stage import GENERATIONS, Step
from plyground.pipelines.store import drop_receipts_of_lost_store
from plyground.pipelines.track import measured
from plyground.system.console import duration, say
from plyground.system.errors import UserError, excerpt, suggest
from plyground.system.files import digest, digest_path, read_json, write_json

SECONDS_BETWEEN_STAGES = 1.5  # starting Python, and DVC's bookkeeping


def run_stage(
    params: PipelineParams, root: Path, stage: str, argument: str | None = None, project: Path | None = None
) -> None:
    """Run one stage. A generation's name, such as g03, reaches the stage's function as its number."""
    layout = Layout(root, load_game(params.game).name, project)
    step = _find_step(params, layout, stage, argument)
    arguments = [int(word[1:]) if re.fullmatch(r"g\d+", word) else word for word in step.arguments[1:]]
    clock = layout.path(DATA) / "clock.json"  # stages are separate processes, so their latest times are kept in a file
    seconds = read_json(clock) if clock.exists() else {}
    if stage == "selfplay":
        _say_time_left(int(step.argument[1:]), len(getattr(params, GENERATIONS)), sum(seconds.values()))
    started = time.monotonic()
    with measured(step, params, layout):
        step.stage(params, layout, *arguments)
    if step.stage.each == GENERATIONS:
        write_json(clock, seconds | {stage: time.monotonic() - started + SECONDS_BETWEEN_STAGES})


def _find_step(params: PipelineParams, layout: Layout, stage: str, argument: str | None) -> Step:
    steps = list(pipeline_of(params).steps(params, layout))
    by_argument = {step.argument: step for step in steps if step.stage.command == stage}
    if not by_argument:
        commands = dict.fromkeys(step.stage.command for step in steps)
        raise UserError(f"Unknown stage {excerpt(stage)}. {suggest(stage, commands)}")
    step = by_argument.get(argument or "", by_argument.get(""))
    if step is None:
        raise UserError(f"The stage '{stage}' needs an argument. {suggest('', by_argument)}")
    return step


def _say_time_left(generation: int, generations: int, seconds_each: float) -> None:
    left = (generations - generation + 1) * seconds_each
    forecast = f": about {duration(left)} left before the experiments" if generation > 1 and left else ""
    say(f"Generation {generation} of {generations}{forecast}")


def run_pipeline(params: PipelineParams, root: Path) -> int:
    """Run every stage that is not finished, and return how many had to run."""
    return sum(had_to_run for _, had_to_run in run_steps(params, Layout(root, load_game(params.game).name)))


def run_steps(params: PipelineParams, layout: Layout) -> Iterator[tuple[Step, bool]]:
    """Finish the steps in order, and yield each with whether it had to run.

    A step is finished if its parameters, inputs and outputs are as it last left them, so a stopped run resumes.
    In a DVC project it also counts if `dvc repro` finished it, and DVC is told of the steps that finish here.
    """
    root = layout.root
    run_stage(params, root, "prepare", None, layout.project)
    drop_receipts_of_lost_store(params, root, layout.project)
    journal = layout.path(DATA) / "finished.json"
    finished = read_json(journal) if journal.exists() else {}
    dvc = DvcProject.open(root)
    dvcs_params = _project_params(root) if dvc else None
    for step in _in_order(list(pipeline_of(params).steps(params, layout))):
        if step.arguments == ("prepare",):
            continue
        name = " ".join(step.arguments)
        is_dvcs_step = type(dvcs_params) is type(params) and _values(step, dvcs_params) == _values(step, params)
        had_to_run = False
        if not (dvc and is_dvcs_step and dvc.is_finished(step.arguments)):
            had_to_run = finished.get(name) != _stamp(step, params)
            if had_to_run:
                run_stage(params, root, step.stage.command, step.argument, layout.project)
            if dvc and is_dvcs_step:
                dvc.commit(step.arguments)
        finished[name] = _stamp(step, params)
        write_json(journal, finished)
        yield step, had_to_run


def _project_params(root: Path) -> PipelineParams | None:
    """The parameters that `dvc repro` would use, or None if it could not run."""
    try:
        return read_project_params(root)
    except UserError:
        return None


def _values(step: Step, params: PipelineParams) -> dict[str, Any]:
    """The parameters that the step reads."""
    flat = params.flat()
    return {key: flat[key] for key in flat if key in step.settings or key.split(".")[0] in step.settings}


def _stamp(step: Step, params: PipelineParams) -> str:
    return digest(json.dumps(_values(step, params)), *map(digest_path, [*step.inputs, *step.outputs]))


def _in_order(steps: list[Step]) -> list[Step]:
    """The steps in DVC's order: as listed, but each after the steps that make its inputs."""
    makers: dict[Path, list[Step]] = {}
    for step in steps:
        for path in step.written_paths():
            makers.setdefault(path, []).append(step)
    ordered: dict[tuple[str, ...], Step] = {}

    def visit(step: Step) -> None:
        if step.arguments not in ordered:
            for path in step.inputs:
                for maker in makers.get(path, []):
                    visit(maker)
            ordered[step.arguments] = step

    for step in steps:
        visit(step)
    return list(ordered.values())

"""`plyground run`: the stages of `dvc.yaml` in one process, without git or DVC.

A stage is skipped if its parameters, inputs and outputs are as it last left them, so a stopped run resumes.
In a DVC project it also skips what `dvc repro` has finished, and tells DVC what it has finished itself.
"""

import importlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from plyground.games.registry import load_game
from plyground.stages.dvc_project import DvcProject
from plyground.stages.layout import Layout
from plyground.stages.params import PipelineParams
from plyground.stages.params_file import pipeline_of, read_document, read_project_params
from plyground.stages.store import drop_receipts_of_lost_store
from plyground.system.errors import UserError
from plyground.system.files import digest, digest_path, read_json, write_json


class Step(NamedTuple):
    arguments: tuple[str, ...]
    """The stage and, if it has one, its argument."""
    params: list[str]
    inputs: list[Path]
    outputs: list[Path]


def run_stage(params: PipelineParams, root: Path, stage: str, argument: str | None = None) -> None:
    importlib.import_module(f"{pipeline_of(params).package}.dispatch").run_stage(params, root, stage, argument)


def run_pipeline(params: PipelineParams, root: Path) -> int:
    """Return how many stages had to run."""
    layout = Layout(root, load_game(params.game).name)
    run_stage(params, root, "prepare")
    drop_receipts_of_lost_store(params, root)
    journal = layout.data / "finished.json"
    finished = read_json(journal) if journal.exists() else {}
    dvc = DvcProject.open(root)
    dvcs_params = _project_params(root) if dvc else None
    ran = 0
    for step in _in_order(list(_steps(params, layout))):
        if step.arguments == ("prepare",):
            continue
        name = " ".join(step.arguments)
        is_dvcs_step = type(dvcs_params) is type(params) and _values(step, dvcs_params) == _values(step, params)
        if not (dvc and is_dvcs_step and dvc.is_finished(step.arguments)):
            if finished.get(name) != _stamp(step, params):
                run_stage(params, root, *step.arguments)
                ran += 1
            if dvc and is_dvcs_step:
                dvc.commit(step.arguments)
        finished[name] = _stamp(step, params)
        write_json(journal, finished)
    return ran


def _project_params(root: Path) -> PipelineParams | None:
    """The parameters that `dvc repro` would use, or None if it could not run."""
    try:
        return read_project_params(root)
    except UserError:
        return None


def _values(step: Step, params: PipelineParams) -> dict[str, Any]:
    """The parameters that the step reads."""
    flat = params.flat()
    return {key: flat[key] for key in flat if key in step.params or key.split(".")[0] in step.params}


def _stamp(step: Step, params: PipelineParams) -> str:
    return digest(json.dumps(_values(step, params)), *map(digest_path, step.inputs + step.outputs))


def _steps(params: PipelineParams, layout: Layout) -> Iterator[Step]:
    for stage in read_document(pipeline_of(params).templates / "pipeline.yaml")["stages"].values():
        if isinstance(items := stage.get("foreach"), list):
            yield from (_step(stage["do"], layout, item=item) for item in items)
        elif items:
            yield from (_step(stage["do"], layout, *pair) for pair in getattr(params, items.strip("${}")).items())
        else:
            yield _step(stage, layout)


def _step(stage: dict[str, Any], layout: Layout, key: str = "", item: str = "") -> Step:
    def fill(text: str) -> str:
        return text.replace("${game}", layout.game).replace("${key}", key).replace("${item}", item)

    outputs = [out if isinstance(out, str) else next(iter(out)) for out in [*stage["outs"], *stage.get("metrics", [])]]
    return Step(
        arguments=tuple(fill(stage["cmd"]).split()[2:]),
        params=[fill(key) for key in stage.get("params", [])],
        inputs=[layout.root / fill(path) for path in stage["deps"]],
        outputs=[layout.root / fill(path) for path in outputs],
    )


def _in_order(steps: list[Step]) -> list[Step]:
    """Depth-first in file order, as DVC goes."""
    makers: dict[Path, list[Step]] = {}
    for step in steps:
        for path in (path for output in step.outputs for path in (output, *output.parents)):
            makers.setdefault(path, []).append(step)
    ordered: dict[tuple[str, ...], Step] = {}

    def visit(step: Step) -> None:
        if step.arguments not in ordered:
            for maker in (maker for path in step.inputs for maker in makers.get(path, [])):
                visit(maker)
            ordered[step.arguments] = step

    for step in steps:
        visit(step)
    return list(ordered.values())

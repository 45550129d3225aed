"""Writing a pipeline's `dvc.yaml` from the declarations of its stages."""

import inspect
import re
from collections.abc import Iterable
from typing import Any

from ruamel.yaml.comments import CommentedSeq

from plyground.pipelines.layout import PLOTS, fill_in
from plyground.pipelines.params_file import as_text
from plyground.pipelines.stage import GENERATIONS, Output, Pipeline, Stage

HEADER = """\
# {description}
#
# `plyground dvc-yaml` writes this file from the stages that Plyground declares.
# DVC runs them depth-first in this order. A stage depends on its code through a file that `prepare` writes.
# `source` is the folder of the Plyground package; change it if that moves.

"""
RECEIPT_OPTIONS = {"cache": False, "persist": True}
"""Either keeps DVC from restoring a receipt without filling the store: `persist` also after `dvc commit`."""


def dvc_yaml(pipeline: Pipeline, source: str) -> str:
    """The file's text. `source` is the folder of the package, as seen from the project."""
    game = pipeline.only_game or "${game}"
    plots = [
        {title: {"x": x, "y": {f"{fill_in(PLOTS, game=game)}/{name}.csv": _on_one_line(columns)}}}
        for title, (name, x, columns) in pipeline.plots.items()
    ]
    stages = {stage.name or stage.command: _entry(pipeline, stage, game) for stage in pipeline.stages}
    document = {"vars": [{"source": source}], "stages": stages, "plots": plots}
    return HEADER.format(description=pipeline.description) + _spaced(as_text(document))


def sweep_dvc_yaml() -> str:
    """The text of the `dvc.yaml` that runs a study. Its two stages are calls of `plyground sweep`."""
    command = "plyground sweep --project ${project} --set sweep.study=${study}"
    plan = {
        "desc": "Check the search space, and write down all that decides the study, which lies outside this project.",
        "cmd": f"{command} --plan plan.json",
        "always_changed": True,
        "outs": ["plan.json"],
    }
    sweep = {
        "desc": "Run the trials and the confirmation, and write the report. A stopped study resumes.",
        "cmd": f"{command} --out report",
        "deps": ["plan.json"],
        "outs": ["report/report.md", "report/plots", "report/best.yaml"],
        "metrics": ["report/result.json"],
    }
    header = (
        "# A study as a DVC pipeline. This folder is a DVC project of its own, so the main one does not run it.\n\n"
    )
    return header + _spaced(as_text({"stages": {"plan": plan, "sweep": sweep}}))


def _entry(pipeline: Pipeline, stage: Stage, game: str) -> dict[str, Any]:
    """One stage. In DVC's `foreach`, a map's entry is `${key}: ${item}`, and a list's is `${item}`."""
    key = stage.argument
    if stage.each:
        key = "${key}" if stage.each == GENERATIONS else "${item}"

    def fill(text: str) -> str:
        return fill_in(text, game=game, key=key, parent="${item}")

    def written(output: Output) -> Any:
        return {fill(output.path): dict(RECEIPT_OPTIONS)} if output.kind == "receipt" else fill(output.path)

    entry = {
        "desc": (inspect.getdoc(stage.function) or "").partition("\n")[0],
        "cmd": f"plyground stage {stage.command} {key}".strip(),
        "always_changed": stage.command == "prepare" and bool(pipeline.only_game),  # engines lie outside the project
        "deps": [fill(path) for path in stage.all_inputs()],
        "params": _on_one_line(map(fill, pipeline.settings_of(stage))),
        "outs": [written(output) for output in stage.all_outputs() if output.kind != "metrics"],
        "metrics": [written(output) for output in stage.all_outputs() if output.kind == "metrics"],
    }
    entry = {name: value for name, value in entry.items() if value}
    if stage.each:
        return {"foreach": "${generations}" if stage.each == GENERATIONS else _on_one_line(stage.each), "do": entry}
    return entry


def _on_one_line(words: Iterable[str]) -> CommentedSeq:
    sequence = CommentedSeq(words)
    sequence.fa.set_flow_style()
    return sequence


def _spaced(text: str) -> str:
    """The YAML with a blank line before each top-level key, and between stages."""
    return re.sub(r"(?<!^stages:)\n(?=(  )?\w+:$)", "\n\n", text, flags=re.MULTILINE)

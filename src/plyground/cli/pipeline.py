"""Commands that make and run a project."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from plyground.console import say
from plyground.errors import UserError


class Pipeline(StrEnum):
    MAIN = "main"


PRESETS = "default, quick, textbook, long, connect4, othello6 or othello8."
PipelineName = Annotated[Pipeline, Option("--pipeline", case_sensitive=False, help="Which pipeline.")]
Overrides = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a parameter, such as selfplay.games=500."),
]


def init(
    folder: Annotated[Path, Argument(metavar="DIR")],
    pipeline: PipelineName = Pipeline.MAIN,
    preset: Annotated[str, Option(help=PRESETS)] = "default",
    overrides: Overrides = None,
) -> None:
    """Write a git and DVC project, ready for `dvc repro`."""
    from plyground.stages.project import create_project

    create_project(folder, preset, overrides or [])
    say(f"Made {folder}. Go there and run 'dvc repro'.")


def run(
    pipeline: PipelineName = Pipeline.MAIN,
    preset: Annotated[str | None, Option(help=PRESETS)] = None,
    overrides: Overrides = None,
) -> None:
    """Run every stage here, without git or DVC.

    The parameters are the preset's, or else those of params.yaml, or else the defaults. A stopped run resumes.
    """
    from plyground.stages.params import Params
    from plyground.stages.params_file import apply_overrides, preset_document, read_document
    from plyground.stages.runner import run_pipeline

    path = Path("params.yaml")
    document = read_document(path) if path.exists() else None
    if preset or document is None:
        document = preset_document(preset or "default", document)
    apply_overrides(document, overrides or [])
    origin = " or ".join([str(path)] * path.exists() + ["--set"] * bool(overrides))
    if not run_pipeline(Params.parse(document, origin), Path()):
        say("Every stage is up to date.")


def preset(name: Annotated[str, Argument(help=PRESETS)]) -> None:
    """Rewrite params.yaml with a preset, keeping a backup."""
    from plyground.stages.project import switch_preset

    switch_preset(Path(), name)


def ready() -> None:
    """Check params.yaml, and mend what stops DVC after a crash."""
    from plyground.stages.project import make_ready

    make_ready(Path())


def ui(port: Annotated[int, Option(min=1, max=65535)] = 5000) -> None:
    """Open this project's runs in MLflow, on 127.0.0.1."""
    from plyground.stages.store import project_store

    store = project_store(Path())
    if store.uri.startswith("http"):
        raise UserError("This project's runs are on an MLflow server. Open the address in tracking.uri instead.")
    say(f"Starting MLflow at http://127.0.0.1:{port} (Ctrl-C stops it)")
    raise Exit(store.serve(port))


def stage(name: str, generation: Annotated[str | None, Argument()] = None) -> None:
    """Run one stage of dvc.yaml, such as `selfplay g01`."""
    if "DVC_STAGE" in os.environ:
        _exit_with_dvc()
    from plyground.stages.dispatch import run_stage
    from plyground.stages.params_file import read_project_params

    run_stage(read_project_params(Path()), Path(), name, generation)


def _exit_with_dvc() -> None:
    """A killed DVC would leave its stage running, to write over the files of the next run."""
    import psutil

    from plyground.workers import exit_with

    for ancestor in psutil.Process().parents()[:4]:  # a shell and, on Windows, launchers stand between
        try:
            if any(Path(word).stem == "dvc" for word in ancestor.cmdline()[:3]):
                exit_with(ancestor)
                return
        except psutil.Error:
            return

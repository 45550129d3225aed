"""Commands that make and run a project."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from plyground.cli.options import PRESETS, Overrides, PresetName
from plyground.cli.under_dvc import follow_dvc
from plyground.system.console import say


class Pipeline(StrEnum):
    MAIN = "main"
    GO = "go"
    CHESS = "chess"


PipelineName = Annotated[Pipeline | None, Option("--pipeline", case_sensitive=False, help="Which pipeline.")]


def init(
    folder: Annotated[Path, Argument(metavar="DIR")],
    pipeline: PipelineName = Pipeline.MAIN,
    preset: Annotated[str, Option(help=PRESETS)] = "default",
    overrides: Overrides = None,
) -> None:
    """Write a git and DVC project, ready for `dvc repro`."""
    from plyground.pipelines.project import create_project

    create_project(folder, preset, overrides or [], pipeline or Pipeline.MAIN)
    say(f"Made {folder}. Go there and run 'dvc repro'.")


def run(pipeline: PipelineName = None, preset: PresetName = None, overrides: Overrides = None) -> None:
    """Run every stage here, without git or DVC.

    The parameters are the preset's, or else those of params.yaml, or else the defaults. A stopped run resumes.
    """
    from plyground.pipelines.params_file import params_for_pipeline
    from plyground.pipelines.run import run_pipeline

    if not run_pipeline(params_for_pipeline(pipeline, preset, overrides or []), Path()):
        say("Every stage is up to date.")


def preset(name: Annotated[str, Argument(help=PRESETS)]) -> None:
    """Rewrite params.yaml with a preset, keeping a backup."""
    from plyground.pipelines.project import switch_preset

    switch_preset(Path(), name)


def apply(file: Annotated[Path, Argument(help="Such as a study's best.yaml.")]) -> None:
    """Merge a file of parameters into params.yaml, keeping a backup."""
    from plyground.pipelines.project import apply_file

    apply_file(Path(), file)


def ready() -> None:
    """Check params.yaml, and repair whatever stops DVC after a crash or an upgrade."""
    from plyground.pipelines.project import make_ready

    make_ready(Path())


def dvc_yaml() -> None:
    """Rewrite dvc.yaml from the stages that this Plyground declares, keeping a backup."""
    from plyground.pipelines.project import rewrite_dvc_yaml

    rewrite_dvc_yaml(Path())


def ui(
    port: Annotated[int | None, Option(min=1, max=65535, help="By default 5000, or the next free one.")] = None,
) -> None:
    """Serve MLflow on 127.0.0.1, and print the address of this project's table of runs."""
    from plyground.pipelines.store import project_experiment, project_store
    from plyground.tracking.ui import serve_ui

    raise Exit(serve_ui(project_store(), port, project_experiment))


def stage(name: str, argument: Annotated[str | None, Argument()] = None) -> None:
    """Run one stage of dvc.yaml, such as `selfplay g01`."""
    follow_dvc(Path())
    from plyground.pipelines.params_file import read_project_params
    from plyground.pipelines.run import run_stage

    run_stage(read_project_params(Path()), Path(), name, argument)

"""Declaring a stage and a pipeline.

A stage is a function, with the settings that it reads, its inputs and its outputs. A pipeline is a list of stages.
`dvc.yaml`, the order of `plyground run` and what MLflow records are all derived from these declarations.

Paths are relative to the project. In them `${game}` is the game's name, `${key}` is the stage's argument, and
`${parent}` is the generation before that argument.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from plyground.pipelines.layout import LISTING, Layout, fill_in
from plyground.pipelines.params import PipelineParams

GENERATIONS = "generations"
"""For `each`: the stage runs once for every generation in the parameters."""
ALL_SETTINGS = "*"
"""For `settings`: every section that decides a result."""

Points = dict[int, dict[str, float]]
"""MLflow metrics, by step and then by name."""


class Output(NamedTuple):
    """A file or folder that a stage writes, and what MLflow keeps of it. A bare path is an output that it ignores."""

    path: str
    kind: Literal["file", "model", "metrics", "receipt"] = "file"
    """A model is logged under its folder's name. DVC shows metrics, and does not cache receipts."""
    artifacts: str | None = None
    """The folder of the MLflow run into which it is copied."""
    points: Callable[[Any, str], Points] | None = None
    """For a JSON file: turns its content and the stage's argument into MLflow metrics."""
    dataset: Literal["training", "evaluation"] | None = None
    """For data that MLflow lists among the run's datasets: what it is used for."""


@dataclass(frozen=True)
class Stage:
    """Calling a stage calls its function, which takes the parameters, the layout and any argument."""

    function: Callable[..., None]
    settings: Sequence[str] = ()
    """The sections, or dotted keys, of the parameters that it reads."""
    inputs: Sequence[str] = ()
    outputs: Sequence[str | Output] = ()
    each: str | Sequence[str] = ()
    """`GENERATIONS`, or a list of arguments, to run once for each."""
    argument: str = ""
    """The argument of a stage that runs once."""
    name: str = ""
    """Its name in `dvc.yaml`, if that is not its function's."""
    depends_on: Callable[[Any], str] | None = None
    """Given the parameters, lines of text that change when a user's file or an outside engine does."""
    learns: bool = False
    """Whether it makes games or models. Those are not made again when Plyground is upgraded."""

    def __call__(self, *arguments: Any, **options: Any) -> None:
        self.function(*arguments, **options)

    @property
    def __wrapped__(self) -> Callable[..., None]:
        return self.function

    @property
    def command(self) -> str:
        """The word after `plyground stage`."""
        return self.function.__name__

    def variant(self, **changes: Any) -> "Stage":
        """The same function, declared with other inputs, outputs or arguments."""
        return replace(self, **changes)

    def all_inputs(self) -> list[str]:
        """Its inputs, after the listing of its code. `prepare` writes the listings, and so has none itself."""
        listing = [] if self.command == "prepare" else [fill_in(LISTING, key=self.command)]
        return [*listing, *self.inputs]

    def all_outputs(self) -> list[Output]:
        return [Output(output) if isinstance(output, str) else output for output in self.outputs]


def stage(**declaration: Any) -> Callable[[Callable[..., None]], Stage]:
    """A decorator that makes a function a `Stage`. Its docstring's first line describes it in `dvc.yaml`."""
    return lambda function: Stage(function, **declaration)


class Step(NamedTuple):
    """One run of a stage, with its placeholders filled in."""

    stage: Stage
    argument: str
    settings: list[str]
    inputs: list[Path]
    outputs: dict[Path, Output]

    @property
    def arguments(self) -> tuple[str, ...]:
        """The words after `plyground stage`."""
        return (self.stage.command, self.argument) if self.argument else (self.stage.command,)

    def written_paths(self) -> set[Path]:
        """Its outputs, and the folders that hold them."""
        return {path for output in self.outputs for path in (output, *output.parents)}

    def reads_from(self, other: "Step") -> bool:
        return not other.written_paths().isdisjoint(self.inputs)


@dataclass(frozen=True)
class Pipeline:
    description: str
    params: type[PipelineParams]
    stages: Sequence[Stage]
    """DVC runs them depth-first in this order: a stage that is listed early runs as soon as its inputs are made."""
    kept_keys: Sequence[str] = ()
    """Besides the machine's settings, a preset leaves these as they are unless it names them."""
    plots: Mapping[str, tuple[str, str, Sequence[str]]] = field(default_factory=dict)
    """For `dvc plots show`, by title: the name of one of the report's plots, its x column and its y columns."""

    @property
    def only_game(self) -> str | None:
        """The game of a pipeline that is made for one. Its `params.yaml` has no `game`."""
        return str(self.params.model_fields["game"].default) if "pipeline" in self.params.model_fields else None

    def settings_of(self, stage: Stage) -> list[str]:
        """The keys of the parameters that a stage depends on."""
        keys = [] if self.only_game or stage.command == "prepare" else ["game"]
        for key in stage.settings:
            keys += self.params.result_sections() if key == ALL_SETTINGS else [key]
        return keys

    def steps(self, params: PipelineParams, layout: Layout) -> Iterator[Step]:
        """Every run of every stage, in the order of the list."""
        for stage in self.stages:
            if stage.each == GENERATIONS:
                parents: dict[str, str] = getattr(params, GENERATIONS)
            else:
                parents = dict.fromkeys(stage.each or [stage.argument], "")
            for key, parent in parents.items():
                yield Step(
                    stage,
                    key,
                    settings=[fill_in(setting, key=key) for setting in self.settings_of(stage)],
                    inputs=[layout.path(path, key, parent) for path in stage.all_inputs()],
                    outputs={layout.path(output.path, key): output for output in stage.all_outputs()},
                )

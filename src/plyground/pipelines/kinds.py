"""The table of pipelines. Each is imported only when it is used."""

from pkgutil import resolve_name
from typing import cast

from plyground.pipelines.params import PipelineParams
from plyground.pipelines.stage import Pipeline

MAIN = "main"
PIPELINES = {
    MAIN: "plyground.pipelines.alphazero:ALPHAZERO",
    "go": "plyground.pipelines.go:GO",
    "chess": "plyground.pipelines.chess:CHESS",
}


def load_pipeline(name: str) -> Pipeline:
    return cast(Pipeline, resolve_name(PIPELINES[name]))


def pipeline_of(params: PipelineParams) -> Pipeline:
    """The pipeline that these parameters are for. The main one's have no `pipeline` key."""
    return load_pipeline(getattr(params, "pipeline", MAIN))

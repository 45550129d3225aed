"""The MLflow store that a project's runs went to, and the models in it. MLflow is imported only if needed."""

from pathlib import Path
from typing import TYPE_CHECKING

from plyground.games.contract import Game
from plyground.models.model import find_model
from plyground.stages.layout import store_folder
from plyground.stages.params import Params, PipelineParams
from plyground.stages.params_file import PARAMS, read_params

if TYPE_CHECKING:
    from plyground.tracking.store import Store

MODEL_URIS = ("models:/", "runs:/")


def project_store(params: PipelineParams | None = None) -> "Store":
    """That of the project in the current folder."""
    from plyground.tracking.store import Store

    params = params or (read_params(Path(PARAMS)) if Path(PARAMS).exists() else Params())
    return Store(store_folder(Path()), params.tracking.uri)


def locate_model(game: Game, name: str, params: PipelineParams | None = None) -> Path:
    """The folder of a shipped model's name, a path or an MLflow URI."""
    if not name.startswith(MODEL_URIS):
        return find_model(game, name)
    from plyground.tracking.download import download_model

    return download_model(project_store(params), name)

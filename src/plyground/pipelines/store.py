"""The MLflow store that a project's runs went to, and the models in it. MLflow is imported only if needed."""

from pathlib import Path
from typing import TYPE_CHECKING

from plyground.games.game import Game
from plyground.games.registry import load_game
from plyground.models.folder import find_model
from plyground.pipelines.layout import store_folder
from plyground.pipelines.params import Params, PipelineParams
from plyground.pipelines.params_file import PARAMS, read_params
from plyground.system.files import remove
from plyground.tracking.settings import DATABASE

if TYPE_CHECKING:
    from plyground.tracking.store import Store

MODEL_URIS = ("models:/", "runs:/")


def project_store(params: PipelineParams | None = None) -> "Store":
    """The MLflow store of the project in the current folder."""
    from plyground.tracking.store import Store

    return Store(store_folder(Path()), (params or _project_params()).tracking.uri)


def project_experiment() -> str:
    """The name of the MLflow experiment to which the project in the current folder sends its runs."""
    params = _project_params()
    return params.tracking.experiment or load_game(params.game).name


def _project_params() -> PipelineParams:
    return read_params(Path(PARAMS)) if Path(PARAMS).exists() else Params()


def drop_receipts_of_lost_store(params: PipelineParams, root: Path, project: Path | None = None) -> None:
    """If only the database was deleted, delete the receipts too, so that the stages which fill it run again."""
    if params.tracking.uri is None and not (store_folder(project or root) / DATABASE).exists():
        remove(root / "mlruns" / "receipts")


def locate_model(game: Game, name: str, params: PipelineParams | None = None) -> Path:
    """The folder of a shipped model's name, a path or an MLflow URI."""
    if not name.startswith(MODEL_URIS):
        return find_model(game, name)
    from plyground.tracking.runs import download_model

    return download_model(project_store(params), name)

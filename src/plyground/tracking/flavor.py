"""A model folder as an MLflow model, which `mlflow.pyfunc.load_model` and `mlflow models serve` can load.

The folder keeps its own files, and gains an `MLmodel` file that names this module as its loader. Nothing is pickled.
"""

from importlib.metadata import version
from pathlib import Path
from threading import Lock
from typing import Any

import pandas as pd
from mlflow import pyfunc
from mlflow.models import Model, ModelSignature
from mlflow.types.schema import ColSpec, DataType, Map, ParamSchema, ParamSpec, Schema

from plyground.arena.analysis import analyse
from plyground.games.position import START, Position
from plyground.games.registry import game_named
from plyground.models.folder import INFO, ModelInfo, load_model
from plyground.players.kinds import player_with
from plyground.players.mcts import MctsSpec
from plyground.players.player import Decision
from plyground.system.errors import UserError
from plyground.system.files import read_json
from plyground.system.workers import Workers

MLMODEL = "MLmodel"
SIGNATURE = ModelSignature(
    inputs=Schema([ColSpec("string", "position")]),
    outputs=Schema(
        [ColSpec("string", "move", required=False), ColSpec("double", "value"), ColSpec(Map(DataType.double), "policy")]
    ),
    params=ParamSchema([ParamSpec("simulations", "long", MctsSpec.default_sims)]),
)
_searching = Lock()
"""MLflow's server answers requests on several threads, and the players of a model share one search tree."""


def write_flavor(folder: Path) -> None:
    """Fill an empty folder with what MLflow needs beside a model: `MLmodel`, an input example and the requirements."""
    description = Model()
    pyfunc.save_model(
        folder,
        mlflow_model=description,
        loader_module=__name__,
        signature=SIGNATURE,
        input_example=pd.DataFrame({"position": [START]}),
        pip_requirements=[f"plyground>={version('plyground')}"],  # or MLflow would load the model to find them
        uv_project_path=folder,  # or MLflow would copy the uv files of the current folder
    )
    description.model_size_bytes = None  # MLflow has counted only the example
    description.save(folder / MLMODEL)


class PyfuncModel:
    """The model in a folder, with the `predict` method that MLflow calls."""

    def __init__(self, folder: Path) -> None:
        self.game = game_named(ModelInfo.parse(read_json(folder / INFO), str(folder / INFO)).game)
        self.model = load_model(folder, self.game)

    def predict(self, frame: pd.DataFrame, params: dict[str, Any] | None = None) -> pd.DataFrame:
        """Return the `move`, `value` and `policy` for each row's `position`, as the `mcts` player finds them.

        The parameter `simulations` is the length of the search. With 0, the network answers alone.
        A finished game has no move and an empty policy, and its value is its result.
        """
        simulations = int((params or {}).get("simulations", MctsSpec.default_sims))
        player = player_with(self.game, f"mcts:sims={simulations}" if simulations else "policy", self.model)
        texts = frame["position"]
        if len(texts) == 1:  # MLflow turns {"position": [a, b]} into one row that holds the list
            texts = texts.explode(ignore_index=isinstance(texts.iloc[0], list))
        positions = [self._position(text) for text in texts]
        unfinished = [position for position in positions if not position.finished]
        with _searching:
            decisions = analyse(player, unfinished, 0, Workers(1))
            rows = [_row(position, None if position.finished else next(decisions)) for position in positions]
        # As a column of strings, a missing move would be NaN, which JSON cannot hold.
        answers = pd.DataFrame(rows, texts.index, SIGNATURE.outputs.input_names(), dtype=object)
        return answers.astype({"value": float})

    def _position(self, text: object) -> Position:
        if not isinstance(text, str):
            raise UserError(f"A position is text, such as '{START}' or the moves played, but one is {text!r:.60}.")
        return self.game.position(text)


def _row(position: Position, decision: Decision | None) -> tuple[str | None, float | None, dict[str, float]]:
    if decision is None:
        return None, float(position.result), {}
    policy = {position.move_name(move): share for move, share in decision.policy.items()}
    return position.move_name(decision.move), decision.value, policy


def _load_pyfunc(path: str) -> PyfuncModel:
    """Load the model that MLflow has downloaded. MLflow looks for a function of this name."""
    return PyfuncModel(Path(path))

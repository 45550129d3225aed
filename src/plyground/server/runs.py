"""Finding the training runs that can be played: shipped ones, those of a project's folders, and those in MLflow."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from plyground.games.game import Game
from plyground.games.registry import BUILT_IN, game_named, load_game
from plyground.models.folder import INFO, SHIPPED, Model, ModelInfo, load_model, results_beside, shipped_models
from plyground.pipelines.kinds import MAIN, PIPELINES
from plyground.pipelines.store import MODEL_URIS, project_store
from plyground.server.results import Json, ModelResults, summarise_results
from plyground.system.console import say
from plyground.system.errors import UserError, excerpt
from plyground.system.files import digest, read_json

PIPELINE_FOLDERS = (".", *(f"pipelines/{name}" for name in PIPELINES if name != MAIN))


class Checkpoint(NamedTuple):
    name: str
    model: Model
    results: ModelResults


class Run(NamedTuple):
    """The checkpoints of one training run in order, or a single model. `chosen` is the index of the best."""

    game: Game
    name: str
    checkpoints: list[Checkpoint]
    chosen: int = -1
    is_shipped: bool = False

    @property
    def id(self) -> str:
        return digest(*(checkpoint.model.digest for checkpoint in self.checkpoints))

    @property
    def best(self) -> Checkpoint:
        return self.checkpoints[self.chosen]

    @property
    def has_policy(self) -> bool:
        return self.best.model.info.network.has_policy


def shipped_runs() -> list[Run]:
    return [run._replace(is_shipped=True) for name in BUILT_IN for run in _runs_in(SHIPPED / name, "Plyground", ())]


def project_runs(root: Path, name: str = "Your run", games: Sequence[Game] = ()) -> list[Run]:
    """The runs that a project's pipelines have left in their `models` folders.

    Here and below, `games` are those that the user has loaded from files. A model names its game, but never a file.
    """
    runs: list[Run] = []
    for pipeline in (root / folder for folder in PIPELINE_FOLDERS):
        runs += _runs_in(pipeline / "models", name, games)
        for models in sorted(pipeline.glob("models/*/")):
            runs += _runs_in(models, name, games, pipeline / "reports" / models.name / "generations")
    return runs


def named_runs(text: str, games: Sequence[Game] = ()) -> list[Run]:
    """The runs in a project's folder, or in an MLflow run that is given by its name or id."""
    if Path(text).expanduser().is_dir():
        folder = Path(text).expanduser().resolve()
        runs = project_runs(folder, folder.name, games) or [*_runs_in(folder, folder.name, games)]
    elif Path(text).anchor or text.startswith(("./", "../", "~")):
        raise UserError(f"There is no folder {excerpt(text, 200)}.")
    else:
        from plyground.tracking.runs import download_run, find_runs

        store = project_store()
        runs = []
        for tracked in find_runs(store, [text]):
            with download_run(store, tracked.run_id) as files:
                chosen = tracked.model_uri.rpartition("/")[2]
                runs += _runs_in(files / "models", tracked.name, games, files / "generations", files / "report", chosen)
    if not runs:
        advice = "Give a project's folder or an MLflow run's name."
        raise UserError(f"{excerpt(text, 200)} holds no trained model. {advice}")
    return runs


def named_models(text: str, games: Sequence[Game] = ()) -> list[Run]:
    """A run of one checkpoint for a model's folder, an MLflow URI, or each shipped model of this name."""
    if text.startswith(MODEL_URIS):
        from plyground.tracking.runs import download_model

        folders = [download_model(project_store(), text)]
    elif Path(text).expanduser().exists():
        folders = [Path(text).expanduser().resolve()]
    else:
        folders = [folder for name in BUILT_IN if (folder := shipped_models(load_game(name)).get(text.lower()))]
    if not folders:
        raise UserError(f"There is no model {excerpt(text, 200)}. Give a model's folder, or an MLflow URI.")
    found = [_load_checkpoint(folder, _read_results(results_beside(folder)), games) for folder in folders]
    return [Run(game, text if text.startswith(MODEL_URIS) else one.name, [one]) for game, one in found]


def _runs_in(
    models: Path,
    name: str,
    games: Sequence[Game],
    generations: Path | None = None,
    results: Path | None = None,
    best: str = "best",
) -> Iterator[Run]:
    """One run for the folder's sequence of checkpoints, and then one for each model that is not in that."""
    results = results or models
    timeline = {entry["name"]: entry for entry in _read_results(results / "timeline.json") or ()}
    found: dict[str, tuple[Game, Checkpoint]] = {}
    for folder in sorted(path.parent for path in models.glob(f"*/{INFO}") if not path.parent.name.startswith(".")):
        measured = timeline.get(folder.name) or _read_results(results_beside(results / folder.name))
        measured = measured or _read_results((generations or models) / folder.name / "evaluation.json")
        try:
            found[folder.name] = _load_checkpoint(folder, measured, games)
        except UserError as error:
            say(f"Warning: {error} It is left out.")
    checkpoints = {key: checkpoint for key, (_, checkpoint) in found.items()}
    sequence = [checkpoints[key] for key in timeline if key in checkpoints] or _generations(checkpoints)
    digests = [checkpoint.model.digest for checkpoint in sequence]
    if sequence:
        chosen = checkpoints[best].model.digest if best in checkpoints else None
        yield Run(found[sequence[0].name][0], name, sequence, digests.index(chosen) if chosen in digests else -1)
    for key, (game, checkpoint) in found.items():
        if checkpoint.model.digest not in digests and not (sequence and re.fullmatch(r"g\d+", key)):
            yield Run(game, name if key in ("default", "best") else f"{name}: {key}", [checkpoint])


def _generations(checkpoints: dict[str, Checkpoint]) -> list[Checkpoint]:
    """`g00`, `g01` and so on, while each is the child of the last. A shorter run leaves older folders behind."""
    sequence: list[Checkpoint] = []
    while checkpoint := checkpoints.get(f"g{len(sequence):02}"):
        if sequence and checkpoint.model.info.parent != sequence[-1].model.digest:
            break
        sequence.append(checkpoint)
    return sequence


def _load_checkpoint(folder: Path, results: Json, games: Sequence[Game]) -> tuple[Game, Checkpoint]:
    if not (folder / INFO).is_file():
        raise UserError(f"{folder} is not a model folder: it has no {INFO}.")
    name = ModelInfo.parse(read_json(folder / INFO), str(folder / INFO)).game
    game = next((game for game in games if game.name == name), None) or game_named(name)
    model = load_model(folder, game)
    try:
        return game, Checkpoint(folder.name, model, summarise_results(results, model, game))
    except (LookupError, TypeError, AttributeError, ValueError):
        say(f"Warning: the results of {folder} are damaged, so it is shown as not measured.")
        return game, Checkpoint(folder.name, model, ModelResults())


def _read_results(path: Path) -> Any:
    """The file's JSON, or an empty dict if it is missing or damaged."""
    try:
        return read_json(path) if path.is_file() else {}
    except UserError as error:
        say(f"Warning: {error}")
        return {}

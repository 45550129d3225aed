"""Finding the training runs that can be played: shipped ones, those of a project's folders, and those in MLflow."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from plyground.games.game import Game
from plyground.games.registry import BUILT_IN, load_game
from plyground.models.folder import INFO, SHIPPED, Model, ModelInfo, load_model, results_beside, shipped_models
from plyground.server.evidence import Evidence, Row, evidence_in
from plyground.stages.store import MODEL_URIS, project_store
from plyground.system.console import say
from plyground.system.errors import UserError, excerpt
from plyground.system.files import read_json

PIPELINE_FOLDERS = (".", "pipelines/go", "pipelines/chess")


class Checkpoint(NamedTuple):
    name: str
    model: Model
    evidence: Evidence


class Run(NamedTuple):
    game: Game
    name: str
    checkpoints: list[Checkpoint]
    chosen: int = -1
    is_shipped: bool = False


def shipped_runs() -> list[Run]:
    runs = [run for name in BUILT_IN for run in _runs_in(SHIPPED / name, "Plyground")]
    return [run._replace(is_shipped=True) for run in runs]


def project_runs(root: Path, name: str = "Your run") -> list[Run]:
    runs: list[Run] = []
    for pipeline in (root / folder for folder in PIPELINE_FOLDERS):
        runs += _runs_in(pipeline / "models", name)
        for models in sorted(pipeline.glob("models/*/")):
            runs += _runs_in(models, name, pipeline / "reports" / models.name / "generations")
    return runs


def named_runs(text: str) -> list[Run]:
    """A project's folder, or an MLflow run by its name or id."""
    if Path(text).expanduser().is_dir():
        folder = Path(text).expanduser().resolve()
        runs = project_runs(folder, folder.name) or [*_runs_in(folder, folder.name)]
    elif Path(text).anchor or text.startswith(("./", "../", "~")):
        raise UserError(f"There is no folder {excerpt(text, 200)}.")
    else:
        from plyground.tracking.download import download_run
        from plyground.tracking.runs import find_runs

        store, runs = project_store(), []
        for tracked in find_runs(store, [text]):
            with download_run(store, tracked.run_id) as files:
                chosen = tracked.model_uri.rpartition("/")[2]
                runs += _runs_in(files / "models", tracked.name, files / "generations", files / "report", chosen)
    if not runs:
        raise UserError(
            f"{excerpt(text, 200)} holds no trained model. Give a project's folder or an MLflow run's name."
        )
    return runs


def named_models(text: str) -> list[Run]:
    """A model's folder, a shipped model's name or an MLflow URI."""
    if text.startswith(MODEL_URIS):
        from plyground.tracking.download import download_model

        folders = [download_model(project_store(), text)]
    elif Path(text).expanduser().exists():
        folders = [Path(text).expanduser().resolve()]
    else:
        folders = [folder for name in BUILT_IN if (folder := shipped_models(load_game(name)).get(text.lower()))]
    if not folders:
        raise UserError(f"There is no model {excerpt(text, 200)}. Give a model's folder, or an MLflow URI.")
    found = [_read(folder, _results(results_beside(folder))) for folder in folders]
    return [Run(game, text if text.startswith(MODEL_URIS) else one.name, [one]) for game, one in found]


def _runs_in(
    models: Path, name: str, generations: Path | None = None, results: Path | None = None, best: str = "best"
) -> Iterator[Run]:
    """The folder's line of checkpoints, and then each model that is not in it."""
    results = results or models
    timeline = {entry["name"]: entry for entry in _results(results / "timeline.json") or ()}
    found: dict[str, tuple[Game, Checkpoint]] = {}
    for folder in sorted(path.parent for path in models.glob(f"*/{INFO}") if not path.parent.name.startswith(".")):
        measured = timeline.get(folder.name) or _results(results_beside(results / folder.name))
        try:
            found[folder.name] = _read(
                folder, measured or _results((generations or models) / folder.name / "evaluation.json")
            )
        except UserError as error:
            say(f"Warning: {error} It is left out.")
    line = [found[key][1] for key in timeline if key in found] or _generations({key: found[key][1] for key in found})
    digests = [checkpoint.model.digest for checkpoint in line]
    if line:
        chosen = found[best][1].model.digest if best in found else None
        yield Run(found[line[0].name][0], name, line, digests.index(chosen) if chosen in digests else -1)
    for key, (game, checkpoint) in found.items():
        if checkpoint.model.digest not in digests and not (line and re.fullmatch(r"g\d+", key)):
            yield Run(game, name if key in ("default", "best") else f"{name}: {key}", [checkpoint])


def _generations(checkpoints: dict[str, Checkpoint]) -> list[Checkpoint]:
    """Each is the child of the one before. A shorter run leaves a longer one's last folders behind."""
    line: list[Checkpoint] = []
    while (one := checkpoints.get(f"g{len(line):02}")) and (not line or one.model.info.parent == line[-1].model.digest):
        line.append(one)
    return line


def _read(folder: Path, results: Row) -> tuple[Game, Checkpoint]:
    if not (folder / INFO).is_file():
        raise UserError(f"{folder} is not a model folder: it has no {INFO}.")
    game = load_game(ModelInfo.parse(read_json(folder / INFO), str(folder / INFO)).game)
    model = load_model(folder, game)
    try:
        return game, Checkpoint(folder.name, model, evidence_in(results, model, game))
    except (LookupError, TypeError, AttributeError, ValueError):
        say(f"Warning: the results of {folder} are damaged, so it is shown as not measured.")
        return game, Checkpoint(folder.name, model, Evidence())


def _results(path: Path) -> Any:
    try:
        return read_json(path) if path.is_file() else {}
    except UserError as error:
        say(f"Warning: {error}")
        return {}

"""`learn`, `compare` and `sweep`: experiments that MLflow records in the current folder's store."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from plyground.api.playing import AnyGame, check_seed_and_workers, player
from plyground.games.game import Game
from plyground.games.registry import load_game
from plyground.pipelines.layout import REPORT, Layout
from plyground.pipelines.params import Params
from plyground.pipelines.params_file import PARAMS, Changes, changes_in, params_for_command, preset_for, read_params
from plyground.players.kinds import with_keys
from plyground.players.player import Player
from plyground.system import notebook
from plyground.system.errors import UserError
from plyground.system.files import digest

if TYPE_CHECKING:
    import optuna
    import pandas as pd

    from plyground.studies.confirm import StudyFindings

RUNS = Path("runs")
SHOWN_METRICS = ("evaluate/elo", "evaluate/search_error", "train/validation_policy_loss", "train/validation_value_loss")


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """A finished run of `learn`."""

    game: Game
    folder: Path
    """It holds `models/`, `data/` and `reports/`, as a project does."""
    settings: dict[str, Any]
    """Every value that decided the results, by dotted key."""
    generations: list[dict[str, float]]
    """Each generation's metrics, from generation 1 on, under the names that they have in MLflow."""
    best: Path
    """The folder of the model that the run chose."""
    report: Path | None
    """The Markdown report, unless the final measurements were skipped."""
    run_id: str | None
    """The id of its MLflow run, or None if the tracking server did not answer."""

    @cached_property
    def metrics(self) -> "pd.DataFrame":
        """A row for each generation, and a column for each metric."""
        import pandas as pd

        return pd.DataFrame(self.generations)

    def player(self, spec: str = "mcts") -> Player:
        """Return a player such as `mcts:sims=100` that uses the best model."""
        return player(self.game, with_keys(spec, {"model": self.best.resolve()}))

    def _summary(self) -> str:
        return f"{self.game.name} to generation {len(self.generations)}; the best model is {self.best.as_posix()}"

    def __repr__(self) -> str:
        return f"<Run: {self._summary()}>"

    def _repr_html_(self) -> str:
        scores = [name for name in self.generations[0] if name.startswith("evaluate/score_vs_")]
        names = ["generation", *(name for name in SHOWN_METRICS if name in self.generations[0]), *scores]
        rows = [[f"{row[name]:.4g}" if name in row else "" for name in names] for row in self.generations]
        header = [name.rpartition("/")[2].replace("_", " ") for name in names]
        return notebook.paragraph(self._summary()) + notebook.table(header, rows)


def learn(
    game: AnyGame | None = None,
    preset: str | None = None,
    settings: Changes | None = None,
    out: str | Path | None = None,
    *,
    on_generation: Callable[[dict[str, float]], object] | None = None,
    measure: bool = True,
    workers: int | None = 1,
) -> Run:
    """Run AlphaZero from random weights, as `plyground run` does, and return the run. The same call resumes it.

    `settings` changes dotted keys of the preset, or else of this game's `params.yaml`, or else of the game's preset.
    The files go to `out`, whose name the MLflow run takes. By default that is a folder in `runs/` for these settings.
    `on_generation` gets each generation's metrics. An exception from it stops the run, which MLflow shows as killed.
    `measure=False` skips all that follows the choice of the best model: the crossover, the report and the registry.
    `workers` is as in `match`, and None leaves it to the settings.
    """
    from plyground.pipelines.learn import learn_in

    params = experiment_params(game, preset, settings, workers)
    loaded = load_game(params.game)
    values = params.of_the_run()
    if out is None:
        folder = RUNS / f"{loaded.name}-{digest(json.dumps(values | {'generations': None}))[:6]}"
    else:
        folder = Path(out).expanduser()
    if folder.is_file():
        raise UserError(f"{folder} is a file. A run needs a folder.")
    if out is not None and params.tracking.run_name is None:
        tracking = params.tracking.model_copy(update={"run_name": folder.resolve().name})
        params = params.model_copy(update={"tracking": tracking})
    layout = Layout(folder, loaded.name, project=Path())
    generations, run_id = learn_in(params, layout, on_generation, measure)
    return Run(loaded, folder, values, generations, layout.best_model, layout.path(REPORT) if measure else None, run_id)


def compare(
    runs: Sequence[Run | str | Path],
    games: int = 200,
    seed: int = 0,
    *,
    settings: Changes | None = None,
    workers: int | None = 1,
) -> dict[str, Any]:
    """Play `games` between each two runs' models, and return what `plyground compare --json` prints.

    Each is a `Run`, a run's folder, an MLflow run's name or id, a sweep or a model.
    Every model searches as the `evaluate` section says, which `settings` can change.
    """
    from plyground.studies.compare import compare as round_robin

    check_seed_and_workers(seed, workers or 0, "compare")
    if not isinstance(games, int) or games < 2:
        raise UserError(f"compare: 'games' is {games!r}, but it should be a whole number of at least 2.")
    listed = [runs] if isinstance(runs, Run | str | Path) else runs
    game = next((run.game for run in listed if isinstance(run, Run)), None)
    wanted = [(run.run_id or str(run.best)) if isinstance(run, Run) else str(run) for run in listed]
    return round_robin(experiment_params(game, None, settings, workers), wanted, games, seed)


@dataclass(frozen=True, eq=False, repr=False)
class Sweep:
    """A finished study or grid."""

    findings: "StudyFindings"
    folder: Path
    """It holds `report.md`, the plots, `result.json` and `best.yaml`."""

    @property
    def name(self) -> str:
        """The study's name in Optuna and in MLflow."""
        return self.findings.design.plan.name

    @property
    def best(self) -> dict[str, Any]:
        """The setting that scored highest on fresh seeds, by dotted key."""
        return self.findings.best.setting

    @property
    def confirmed(self) -> bool:
        """Whether it clearly beats the current setting or, in a grid, every other."""
        return self.findings.confirmed

    @property
    def verdict(self) -> str:
        from plyground.studies.report import verdict

        return verdict(self.findings)

    @property
    def study(self) -> "optuna.Study":
        return self.findings.study

    @cached_property
    def trials(self) -> "pd.DataFrame":
        """A row for each trial, with its state, setting, score and cost."""
        import pandas as pd

        from plyground.studies.report import trial_rows

        return pd.DataFrame(trial_rows(self.findings.results))

    def __repr__(self) -> str:
        return f"<Sweep {self.name}. {self.verdict}>"

    def _repr_html_(self) -> str:
        return notebook.paragraph(f"{self.name}. {self.verdict}") + str(self.trials.to_html(index=False, max_rows=30))


def sweep(
    game: AnyGame | None = None,
    preset: str | None = None,
    settings: Changes | None = None,
    out: str | Path | None = None,
    *,
    sampler: "str | optuna.samplers.BaseSampler | Callable[..., Any] | None" = None,
    grid: Mapping[str, Sequence[Any]] | Sequence[str] | None = None,
    seeds: int = 3,
    workers: int | None = 1,
) -> Sweep:
    """Search for a better setting with Optuna, and confirm it on fresh seeds. The same call resumes the study.

    The `sweep` section describes the study, and the first three arguments choose the settings as they do in `learn`.
    `sampler` sets `sweep.sampler`: a name such as "random", an Optuna sampler, or a function of `seed` that makes one.
    With a `grid` of values by key, every combination is trained from so many `seeds` instead.
    The report goes to `out`, or to `reports/sweeps/NAME`.
    """
    from plyground.studies.design import design_grid, design_study
    from plyground.studies.sweep import run_sweep

    changes = changes_in(settings or {})
    if sampler is not None:
        changes.append(("sweep.sampler", sampler))
    params = experiment_params(game, preset, changes, workers)
    design = design_grid(params, grid, seeds) if grid else design_study(params)
    folder = Path(out).expanduser() if out else Path("reports", "sweeps", design.plan.name)
    return Sweep(run_sweep(params, design, folder), folder)


def experiment_params(
    game: AnyGame | None, preset: str | None, settings: Changes | None, workers: int | None
) -> Params:
    """Return the main pipeline's parameters for a library call. `settings` wins over `workers`."""
    if not isinstance(preset, str | None):
        raise UserError('A preset is a name, such as "quick". Changes to it go in settings={...}.')
    changes: list[tuple[str, Any]] = [] if workers is None else [("workers", workers)]
    if game is not None:
        loaded = load_game(game)
        changes.append(("game", _setting_for(loaded)))
        if preset is None and not _is_projects_game(loaded):
            preset = preset_for(loaded)
    return params_for_command(preset, [*changes, *changes_in(settings or {})])


def _setting_for(game: Game) -> str:
    """The value of the setting `game`: its name if that finds it, or else its file."""
    with suppress(UserError):
        if load_game(game.name) is game:
            return game.name
    return str(game.source)


def _is_projects_game(game: Game) -> bool:
    """Whether the current folder has a `params.yaml` of the main pipeline for this game."""
    params = read_params(Path(PARAMS)) if Path(PARAMS).exists() else None
    return isinstance(params, Params) and game.name in (params.game.lower(), Path(params.game).stem)

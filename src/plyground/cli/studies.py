"""Commands that find out which settings are better: sweep and compare."""

import json
import os
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import plyground
from plyground.cli.options import AsJson, Overrides, PresetName, Seed
from plyground.cli.under_dvc import follow_dvc
from plyground.system.console import say
from plyground.system.errors import UserError, excerpt
from plyground.system.files import write_json

GRID_SEEDS = 3


def sweep(
    more: Annotated[list[str] | None, Argument(hidden=True)] = None,
    preset: PresetName = None,
    overrides: Overrides = None,
    grid: Annotated[list[str] | None, Option(metavar="KEY=A,B", help="Train every combination of these.")] = None,
    seeds: Annotated[int | None, Option(min=1, help=f"Seeds for each combination; {GRID_SEEDS} by default.")] = None,
    out: Annotated[Path | None, Option(file_okay=False, help="Report here; reports/sweeps/NAME by default.")] = None,
    project: Annotated[Path, Option(exists=True, file_okay=False, help="The folder that has params.yaml.")] = Path(),
    plan: Annotated[Path | None, Option(dir_okay=False, help="Only check the study, and describe it here.")] = None,
    as_json: AsJson = False,
) -> None:
    """Search for a better setting with Optuna, and confirm it on fresh seeds.

    It tunes how a model plays, unless sweep.study is training. Run it again to resume, or twice at once to go faster.
    """
    if not grid and (more or seeds):
        raise UserError(f"{excerpt(more[0]) if more else '--seeds'} belongs after --grid KEY=A,B.")
    follow_dvc(project)
    out = _relative_to(project, out)
    plan = _relative_to(project, plan)
    if "DVC_ROOT" in os.environ:  # it follows, so that a pipeline in a subfolder finds its own stores
        os.environ["DVC_ROOT"] = os.path.normpath(os.environ["DVC_ROOT"] / project)
    os.chdir(project)
    options = grid + (more or []) if grid else None
    if plan:
        from plyground.pipelines.params_file import params_for_command
        from plyground.studies.design import design_grid, design_study

        params = params_for_command(preset, overrides or [])
        design = design_grid(params, options, seeds or GRID_SEEDS) if options else design_study(params)
        write_json(plan, design.outline([params.sweep.storage, params.tracking.uri]))
        return
    from plyground.studies.report import REPORT, apply_command

    try:
        done = plyground.sweep(None, preset, overrides, out, grid=options, seeds=seeds or GRID_SEEDS, workers=None)
    except KeyboardInterrupt:
        say("Stopped. The same command resumes the study.")
        raise
    findings = done.findings
    out = done.folder
    report = Path(os.path.normpath(project / out / REPORT)).as_posix()
    player = findings.design.trials.player(done.best)
    if as_json:
        print(json.dumps(findings.as_dict() | {"report": report, "apply": apply_command(out), "player": player}))
        return
    there = "" if project == Path() else f", in {project}"
    print(f"{done.verdict}\nThe report is {report}.")
    if findings.confirmed:
        print(f"To adopt the setting{there}: {apply_command(out)}" + (f"\nAs a player: {player}" if player else ""))
    if grid:
        print(f"To play the models against each other{there}: plyground compare {done.name}")


def _relative_to(project: Path, path: Path | None) -> Path | None:
    return Path(os.path.relpath(path, project)) if path and project != Path() else path


def compare(
    runs: Annotated[list[str], Argument(metavar="RUN...", help="MLflow runs (name, id, folder), sweeps, models.")],
    games: Annotated[int, Option(min=2, max=1_000_000, help="Play so many games between each two models.")] = 200,
    seed: Seed = 0,
    overrides: Overrides = None,
    as_json: AsJson = False,
) -> None:
    """Play the runs' models in a round robin, and rate them beside the parameters that differ.

    Every model searches as the `evaluate` section says. --set evaluate.seconds=0.01 gives them equal time.
    """
    from plyground.players.mcts import limit_in_words

    found = plyground.compare(runs, games, seed, settings=overrides, workers=None)
    if as_json:
        print(json.dumps(found))
        return
    print(
        f"{found['game']}: {games} games a pair at {limit_in_words(found)}. "
        "Elo is relative to the mean, with 95% intervals.\n"
    )
    _print_table([{"run": run["run"], "Elo": _elo_text(run, "elo"), **run["params"]} for run in found["runs"]])
    if any(len(setting["runs"]) > 1 for setting in found["settings"]):
        print("\nBy setting, with intervals across training seeds:\n")
        rows = []
        for row in found["settings"]:
            ratings = {"Elo": _elo_text(row, "elo"), "gap to best": _elo_text(row, "gap")}
            rows.append({**row["params"], "seeds": str(len(row["runs"])), **ratings})
        _print_table(rows)
    else:
        print("\nThese intervals hold only for these models. To compare settings, train each from several seeds.")


def _elo_text(row: dict[str, Any], name: str) -> str:
    if name not in row:
        return ""
    low = row[f"{name}_low"]
    high = row[f"{name}_high"]
    return f"{round(row[name]):+}" + ("" if low is None else f" ({round(low):+} to {round(high):+})")


def _print_table(rows: list[dict[str, str]]) -> None:
    from tabulate import tabulate

    print(tabulate(rows, "keys", "plain", disable_numparse=True))

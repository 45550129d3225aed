"""A study's report, its figures as JSON, and the parameters that adopt its best setting."""

from collections.abc import Iterable
from pathlib import Path
from statistics import fmean

from ruamel.yaml.comments import CommentedMap

from plyground.stages.params_file import as_text, assign
from plyground.stages.report.markdown import code, table
from plyground.studies.confirmation import Arm
from plyground.studies.findings import StudyFindings
from plyground.studies.plots import draw_all
from plyground.studies.space import describe
from plyground.studies.trials import CHECKPOINTS, Result
from plyground.system.errors import UserError
from plyground.system.files import atomic, write_json, write_text

FILES = REPORT, PLOTS, RESULT, BEST = ("report.md", "plots", "result.json", "best.yaml")
METHODS = {
    "play": "The finalists are the trials that scored most for their cost. With the current simulations, each played",
    "training": "The current setting and the finalists trained again, from {seeds} fresh seeds each. Each model played",
    "grid": "Each setting trained from the same seeds, {seeds} in all. Each model played",
}
CAPTIONS = {
    "history": "Each trial's score, in order",
    "pareto": "Score against cost, with the Pareto front",
    "slices": "Score by each key",
    "importance": "How much each key mattered",
    "curves": "Scores during training",
}


def claim_folder(folder: Path) -> None:
    """Before the trials, make sure that the report can be written and will replace only another study's."""
    taken = [name for name in FILES if (folder / name).exists()]
    if taken and not (folder / RESULT).exists():
        raise UserError(f"{folder} already has {taken[0]}, which is not a study's. Choose another --out.")
    folder.mkdir(parents=True, exist_ok=True)


def write_report(findings: StudyFindings, folder: Path) -> None:
    write_json(folder / RESULT, findings.as_dict())  # first, since it marks the folder as a study's
    with atomic(folder / PLOTS) as partial:
        plots = draw_all(findings, partial)
    changes = CommentedMap()
    for key, value in findings.changes.items():
        assign(changes, key, value)
    write_text(folder / BEST, f"# {findings.design.plan.name}. {verdict(findings)}\n{as_text(changes)}")
    evidence = _evidence(findings) if len(findings.arms) > 1 or findings.design.kind == "grid" else []
    paragraphs = [*_answer(findings, folder), *evidence, *_trials(findings, plots)]
    write_text(folder / REPORT, "\n\n".join(paragraphs) + "\n")


def verdict(findings: StudyFindings) -> str:
    (first, *others), best = findings.arms, findings.best
    if not others:
        return "Not confirmed: there was no other setting to compare at equal cost. See the trials."
    if findings.design.kind == "grid":
        judged = others[0]
        gap = _points(judged, "gain")
        lead = f"{describe(best.setting)} is best; the gap of the next, {describe(judged.setting)}, is {gap} points"
    elif best is first:
        return "Not confirmed: on fresh seeds, no finalist scored higher than the current setting."
    else:
        judged = best
        lead = f"{describe(best.setting)} gains {_points(best, 'gain')} points on the current setting"
    if judged.figures["gain_low"] is None:
        return f"Not confirmed: {lead}, but one sample gives no interval."
    return f"Confirmed: {lead}." if findings.confirmed else f"Not confirmed: {lead}. The lead may be luck."


def apply_command(folder: Path) -> str:
    path = (folder / BEST).as_posix()
    return f'plyground apply "{path}"' if " " in path else f"plyground apply {path}"


def _answer(findings: StudyFindings, folder: Path) -> Iterable[str]:
    yield f"# {findings.design.plan.name}"
    yield f"**{verdict(findings)}**"
    advice = "To adopt it" if findings.confirmed else "There is no evidence for a change. To make it anyway"
    yield f"[{BEST}]({BEST}) holds the best setting. {advice}, run {code(apply_command(folder))}."
    if scaled := {key: value for key, value in findings.changes.items() if findings.best.setting.get(key) != value}:
        yield f"So that a full run costs what it does now, the file has {code(describe(scaled))}."
    if player := findings.design.trials.player(findings.best.setting):
        yield f"That changes how the pipeline measures a model. Other commands take it as the player {code(player)}."


def _evidence(findings: StudyFindings) -> Iterable[str]:
    design, settings = findings.design, findings.design.settings
    yield "## The evidence"
    games = settings.games if design.kind == "grid" else settings.confirmation_games
    method = METHODS[design.kind].format(seeds=design.replays)
    yield (
        f"{method} {games:,} games against {code(settings.opponent)}, from fresh openings of four plies with both "
        f"colours. Any brackets hold 95% intervals across {'pairs of games' if design.kind == 'play' else 'seeds'}. "
        f"Gains are over the first row, and their intervals are widened to hold for all comparisons at once."
    )
    figures = [] if design.kind == "play" else ["games", "compute", "seconds"]
    header = [
        "Setting",
        "Score (%)",
        "Gain (points)",
        *(["Self-play games", "Compute", "CPU seconds"] if figures else []),
    ]
    rows = (
        [code(describe(arm.setting)), _points(arm, "score"), _points(arm, "gain")]
        + [f"{fmean(result.figures[name] for result in arm.results):,.0f}" for name in figures]
        for arm in findings.arms
    )
    yield table(header, rows)
    if figures:
        yield "The last three columns are means for one run. Compute is network evaluations plus training samples."
    yield "![The compared settings' scores](plots/comparison.png)"


def _trials(findings: StudyFindings, plots: list[str]) -> Iterable[str]:
    design = findings.design
    yield "## The trials"
    counts = ", ".join(f"{count} {state}" for state, count in findings.as_dict()["trials"].items() if count)
    caution = "" if design.kind == "grid" else " Trial 0 is the current setting. The highest scores are partly luck."
    yield f"{counts}; each score is from {design.settings.games} games.{caution}"
    yield table(
        ["Trial", *map(code, design.space), "Score", "Note"],
        (
            [
                str(result.number),
                *(code(str(result.setting[key])) for key in design.space),
                "" if result.failure else f"{result.score:.1%}",
                _note(findings, result),
            ]
            for result in findings.results
        ),
    )
    yield from (f"![{CAPTIONS[name]}](plots/{name}.png)" for name in plots if name in CAPTIONS)
    yield "## Parameters"
    values = design.parameters() | {
        key: value for key, value in design.trials.identity().items() if key not in ("code", "model")
    }
    yield table(["Key", "Value"], ([key, code(str(value))] for key, value in values.items()))


def _note(findings: StudyFindings, result: Result) -> str:
    if result.failure:
        return code(result.failure)
    if findings.design.kind == "play":
        return "on the Pareto front" if result in findings.pareto_front else ""
    if result.state == "pruned":
        return f"pruned at {max(result.curve) / CHECKPOINTS:.0%} of its run"
    return f"seed {result.seed}" if findings.design.kind == "grid" else f"{result.figures['games']:,} games"


def _points(arm: Arm, name: str) -> str:
    if name not in arm.figures:
        return ""
    sign = "+" if name == "gain" else ""
    value, low, high = (arm.figures[name + end] for end in ("", "_low", "_high"))
    return f"{100 * value:{sign}.1f}" + ("" if low is None else f" ({100 * low:{sign}.1f} to {100 * high:{sign}.1f})")

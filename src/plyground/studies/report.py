"""A study's report: its text, its plots, its figures as JSON, and the parameters that adopt its best setting."""

from collections.abc import Iterable, Sequence
from math import ceil
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter, PercentFormatter
from ruamel.yaml.comments import CommentedMap

from plyground.pipelines.params_file import as_text, assign
from plyground.reports.alphazero_findings import Row
from plyground.reports.pages import COLOURS, code, save_plots, table
from plyground.studies.confirm import Candidate, StudyFindings
from plyground.studies.space import SECONDS, describe
from plyground.studies.trials import CHECKPOINTS, Result
from plyground.system.errors import UserError
from plyground.system.files import atomic, write_json, write_text

REPORT = "report.md"
PLOTS = "plots"
RESULT = "result.json"
BEST = "best.yaml"
FILES = (REPORT, PLOTS, RESULT, BEST)
METHODS = {
    "play": "The finalists are the trials that scored most for their cost. With the current {cost}, each played",
    "training": "The current setting and the finalists trained again, from {seeds} fresh seeds each. Each model played",
    "grid": "Each setting trained from the same seeds, {seeds} in all. Each model played",
}
COST_COLUMNS = {"games": "Self-play games", "compute": "Compute", "seconds": "CPU seconds"}
CAPTIONS = {
    "history": "Each trial's score, in order",
    "pareto": "Score against cost, with the Pareto front",
    "slices": "Score by each key",
    "importance": "How much each key mattered",
    "curves": "Scores during training",
}
MARKERS: dict[str, Any] = {
    "trial": {"color": COLOURS[0], "marker": "o"},
    "pruned": {"color": "grey", "marker": "x"},
    "current setting": {"color": COLOURS[1], "marker": "D", "s": 50, "zorder": 3},
}


def claim_folder(folder: Path) -> None:
    """Before the trials, make sure that the report can be written and will replace only another study's."""
    taken = [name for name in FILES if (folder / name).exists()]
    if taken and not (folder / RESULT).exists():
        raise UserError(f"{folder} already has {taken[0]}, which is not a study's. Choose another --out.")
    folder.mkdir(parents=True, exist_ok=True)


def write_report(findings: StudyFindings, folder: Path) -> None:
    """Write all of FILES into the folder."""
    write_json(folder / RESULT, findings.as_dict())  # first, since it marks the folder as a study's
    with atomic(folder / PLOTS) as partial:
        plots = draw_all(findings, partial)
    changes = CommentedMap()
    for key, value in findings.changes.items():
        assign(changes, key, value)
    write_text(folder / BEST, f"# {findings.design.plan.name}. {verdict(findings)}\n{as_text(changes)}")
    evidence = _evidence(findings) if len(findings.candidates) > 1 or findings.design.kind == "grid" else []
    paragraphs = [*_answer(findings, folder), *evidence, *_trials(findings, plots)]
    write_text(folder / REPORT, "\n\n".join(paragraphs) + "\n")


def verdict(findings: StudyFindings) -> str:
    """A sentence or two that say whether a better setting was confirmed."""
    first, *others = findings.candidates
    best = findings.best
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
    """The command that adopts the best setting of the report in this folder."""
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
    design = findings.design
    settings = design.settings
    yield "## The evidence"
    games = settings.games if design.kind == "grid" else settings.confirmation_games
    method = METHODS[design.kind].format(seeds=design.replays, cost=design.trials.cost_name)
    yield (
        f"{method} {games:,} games against {code(settings.opponent)}, from fresh openings of four plies with both "
        f"colours. Any brackets hold 95% intervals across {'pairs of games' if design.kind == 'play' else 'seeds'}. "
        f"Gains are over the first row, and their intervals are widened to hold for all comparisons at once."
    )
    costs = {} if design.kind == "play" else COST_COLUMNS
    rows = (
        [code(describe(candidate.setting)), _points(candidate, "score"), _points(candidate, "gain")]
        + [f"{fmean(result.figures[name] for result in candidate.results):,.0f}" for name in costs]
        for candidate in findings.candidates
    )
    yield table(["Setting", "Score (%)", "Gain (points)", *costs.values()], rows)
    if costs:
        yield "The last three columns are means for one run. Compute is network evaluations plus training samples."
    yield from _clocks(design.trials.identity())
    yield "![The compared settings' scores](plots/comparison.png)"


def _clocks(identity: dict[str, Any]) -> Iterable[str]:
    """A paragraph on what was limited by time, if anything was."""
    sentences = []
    if seconds := identity.get("seconds"):
        sentences.append(f"Each run had {seconds:g} CPU seconds for its self-play and training.")
    if seconds := identity.get(SECONDS):
        sentences.append(f"Each model had {seconds:g} s a move.")
    if sentences:
        yield " ".join([*sentences, "Timed results depend on the machine and its load, and do not repeat exactly."])


def _trials(findings: StudyFindings, plots: list[str]) -> Iterable[str]:
    design = findings.design
    yield "## The trials"
    counts = ", ".join(f"{count} {state}" for state, count in findings.as_dict()["trials"].items() if count)
    caution = "" if design.kind == "grid" else " Trial 0 is the current setting. The highest scores are partly luck."
    yield f"{counts}; each score is from {design.settings.games} games.{caution}"
    rows = []
    for result in findings.results:
        setting = [code(str(result.setting[key])) for key in design.space]
        score = "" if result.failure else f"{result.score:.1%}"
        rows.append([str(result.number), *setting, score, _note(findings, result)])
    yield table(["Trial", *map(code, design.space), "Score", "Note"], rows)
    yield from (f"![{CAPTIONS[name]}](plots/{name}.png)" for name in plots if name in CAPTIONS)
    yield "## Parameters"
    shared = {key: value for key, value in design.trials.identity().items() if key not in ("code", "model")}
    values = design.parameters() | shared
    yield table(["Key", "Value"], ([key, code(str(value))] for key, value in values.items()))


def _note(findings: StudyFindings, result: Result) -> str:
    if result.failure:
        return code(result.failure)
    if findings.design.kind == "play":
        return "on the Pareto front" if result in findings.pareto_front else ""
    if result.state == "pruned":
        return f"pruned at {max(result.curve) / CHECKPOINTS:.0%} of its run"
    return f"seed {result.seed}" if findings.design.kind == "grid" else f"{result.figures['games']:,} games"


def _points(candidate: Candidate, name: str) -> str:
    """The candidate's score or gain in percentage points, with any interval in brackets."""
    if name not in candidate.figures:
        return ""
    sign = "+" if name == "gain" else ""
    value, low, high = (candidate.figures[name + end] for end in ("", "_low", "_high"))
    return f"{100 * value:{sign}.1f}" + ("" if low is None else f" ({100 * low:{sign}.1f} to {100 * high:{sign}.1f})")


def draw_all(findings: StudyFindings, folder: Path) -> list[str]:
    """Save the plots that suit the study, and return their names. Each plot's function returns its data as rows."""
    plots = [comparison] if findings.design.kind == "grid" else [comparison, history, pareto, slices]
    if findings.importances:
        plots.append(importance)
    if findings.design.kind != "play":
        plots.append(curves)
    save_plots(plots, findings, folder)
    return [plot.__name__ for plot in plots]


def comparison(figure: Figure, findings: StudyFindings) -> list[Row]:
    axes = figure.subplots()
    for row, candidate in enumerate(findings.candidates):
        score, low, high = (candidate.figures[key] for key in ("score", "score_low", "score_high"))
        errors = None if low is None else [[score - low], [high - score]]
        colour = COLOURS[1] if candidate.setting == findings.design.current else COLOURS[0]
        axes.errorbar(score, row, xerr=errors, fmt="o", color=colour, capsize=4, markersize=7)
        seed_scores = [result.score for result in candidate.results]
        if len(seed_scores) > 1:
            axes.plot(seed_scores, [row + 0.15] * len(seed_scores), "|", color="grey", ms=10)
    labels = [describe(candidate.setting).replace(", ", "\n") for candidate in findings.candidates]
    axes.set_yticks(range(len(labels)), labels, fontsize=8)
    axes.set(ylim=(len(labels) - 0.5, -0.5), xlabel=f"score against {findings.design.settings.opponent}")
    axes.set_title("Scores with 95% intervals" + ("; a tick is one seed" if findings.design.replays > 1 else ""))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return [candidate.setting | candidate.figures for candidate in findings.candidates]


def history(figure: Figure, findings: StudyFindings) -> list[Row]:
    axes = _scatter(figure.subplots(), findings, [result.number for result in findings.results])
    highest = np.maximum.accumulate([result.score for result in findings.complete])
    numbers = [result.number for result in findings.complete]
    axes.step(numbers, highest, where="post", color=COLOURS[2], label="highest so far")
    axes.set(title="Trials, in order", xlabel="trial")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    return trial_rows(findings.results)


def pareto(figure: Figure, findings: StudyFindings) -> list[Row]:
    axes = _scatter(figure.subplots(), findings, [result.cost for result in findings.results])
    front = findings.pareto_front
    axes.step([r.cost for r in front], [r.score for r in front], where="post", color=COLOURS[2], label="Pareto front")
    axes.set(title="Strength against cost", xlabel=findings.design.trials.cost_name)
    if findings.design.trials.cost_is_an_objective:
        _log_scale(axes)
    axes.legend()
    return trial_rows(front)


def slices(figure: Figure, findings: StudyFindings) -> list[Row]:
    space = findings.design.space
    rows = ceil(len(space) / 3)
    columns = min(3, len(space))
    figure.set_figheight(max(4.2, 3 * rows))
    for index, (key, distribution) in enumerate(space.items()):
        values = [result.setting[key] for result in findings.results]
        is_range = hasattr(distribution, "low")
        places = [(np.nan if value is None else value) if is_range else str(value) for value in values]
        axes = _scatter(figure.add_subplot(rows, columns, index + 1), findings, places)
        axes.set_xlabel(key)
        if getattr(distribution, "log", False):
            _log_scale(axes)
    figure.suptitle("Score by each key; the others vary too", x=0.01, ha="left")
    return trial_rows(findings.results)


def importance(figure: Figure, findings: StudyFindings) -> list[Row]:
    axes = figure.subplots()
    axes.barh(list(findings.importances), list(findings.importances.values()), color=COLOURS[0])
    axes.invert_yaxis()
    axes.set_title("Share of the variation in score (fANOVA)")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return [{"key": key, "importance": share} for key, share in findings.importances.items()]


def curves(figure: Figure, findings: StudyFindings) -> list[Row]:
    axes = figure.subplots()
    labelled = set()
    for result in (result for result in findings.results if not result.failure):
        if findings.design.kind == "grid":
            label = describe(result.setting)
            colour = COLOURS[findings.design.combinations.index(result.setting) % len(COLOURS)]
        else:
            label = _marker_name(result)
            colour = str(MARKERS[label]["color"])
        shares = [step / CHECKPOINTS for step in result.curve]
        shown = None if label in labelled else label
        axes.plot(shares, list(result.curve.values()), marker="o", color=colour, alpha=0.7, label=shown)
        labelled.add(label)
    axes.set(title="Score during training", xlabel="share of the run", ylabel="score")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.legend()
    return [{"trial": r.number, "checkpoint": x, "score": y} for r in findings.results for x, y in r.curve.items()]


def _marker_name(result: Result) -> str:
    if result.number == 0:
        return "current setting"
    return "trial" if result.state == "complete" else result.state


def _scatter(axes: Axes, findings: StudyFindings, places: Sequence[Any]) -> Axes:
    """Plot each trial's score at its place on the x axis."""
    for label, style in MARKERS.items():
        points = [(x, r.score) for x, r in zip(places, findings.results, strict=True) if _marker_name(r) == label]
        if points:
            axes.scatter(*zip(*points, strict=True), label=label, **style)
    axes.set_ylabel("score")
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return axes


def _log_scale(axes: Axes) -> None:
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:.3g}")
    axes.xaxis.set_minor_formatter(NullFormatter())


def trial_rows(results: list[Result]) -> list[Row]:
    return [
        {"trial": r.number, "state": r.state, **r.setting, "seed": r.seed, "score": r.score, "cost": r.cost} | r.figures
        for r in results
    ]

"""A study's plots."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter, PercentFormatter

from plyground.stages.report.figures import COLOURS, save_plots
from plyground.stages.report.findings import Row
from plyground.studies.findings import StudyFindings
from plyground.studies.space import describe
from plyground.studies.trials import CHECKPOINTS, Result

LOOKS: dict[str, Any] = {
    "trial": {"color": COLOURS[0], "marker": "o"},
    "pruned": {"color": "grey", "marker": "x"},
    "current setting": {"color": COLOURS[1], "marker": "D", "s": 50, "zorder": 3},
}


def draw_all(findings: StudyFindings, folder: Path) -> list[str]:
    """Return the names of the plots."""
    plots = [comparison] if findings.design.kind == "grid" else [comparison, history, pareto, slices]
    plots += [importance] if findings.importances else []
    plots += [curves] if findings.design.kind != "play" else []
    save_plots(plots, findings, folder)
    return [plot.__name__ for plot in plots]


def comparison(figure: Figure, findings: StudyFindings) -> list[Row]:
    axes = figure.subplots()
    for row, arm in enumerate(findings.arms):
        score, low, high = (arm.figures[key] for key in ("score", "score_low", "score_high"))
        errors = None if low is None else [[score - low], [high - score]]
        axes.errorbar(
            score,
            row,
            xerr=errors,
            fmt="o",
            color=COLOURS[arm.setting == findings.design.current],
            capsize=4,
            markersize=7,
        )
        if len(arm.results) > 1:
            axes.plot(
                [result.score for result in arm.results], [row + 0.15] * len(arm.results), "|", color="grey", ms=10
            )
    labels = [describe(arm.setting).replace(", ", "\n") for arm in findings.arms]
    axes.set_yticks(range(len(labels)), labels, fontsize=8)
    axes.set(ylim=(len(labels) - 0.5, -0.5), xlabel=f"score against {findings.design.settings.opponent}")
    axes.set_title("Scores with 95% intervals" + ("; a tick is one seed" if findings.design.replays > 1 else ""))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return [arm.setting | arm.figures for arm in findings.arms]


def history(figure: Figure, findings: StudyFindings) -> list[Row]:
    axes = _scatter(figure.subplots(), findings, [result.number for result in findings.results])
    highest = np.maximum.accumulate([result.score for result in findings.complete])
    axes.step(
        [result.number for result in findings.complete], highest, where="post", color=COLOURS[2], label="highest so far"
    )
    axes.set(title="Trials, in order", xlabel="trial")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    return _rows(findings.results)


def pareto(figure: Figure, findings: StudyFindings) -> list[Row]:
    axes, front = _scatter(figure.subplots(), findings, [r.cost for r in findings.results]), findings.pareto_front
    axes.step([r.cost for r in front], [r.score for r in front], where="post", color=COLOURS[2], label="Pareto front")
    axes.set(title="Strength against cost", xlabel=findings.design.trials.cost_name)
    if findings.design.trials.cost_is_an_objective:
        _log_scale(axes)
    axes.legend()
    return _rows(front)


def slices(figure: Figure, findings: StudyFindings) -> list[Row]:
    space = findings.design.space
    rows, columns = -(-len(space) // 3), min(3, len(space))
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
    return _rows(findings.results)


def importance(figure: Figure, findings: StudyFindings) -> list[Row]:
    axes = figure.subplots()
    axes.barh(list(findings.importances), list(findings.importances.values()), color=COLOURS[0])
    axes.invert_yaxis()
    axes.set_title("Share of the variation in score (fANOVA)")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return [{"key": key, "importance": share} for key, share in findings.importances.items()]


def curves(figure: Figure, findings: StudyFindings) -> list[Row]:
    axes, labelled = figure.subplots(), set()
    settings = findings.design.combinations
    for result in (result for result in findings.results if not result.failure):
        if findings.design.kind == "grid":
            label, colour = describe(result.setting), COLOURS[settings.index(result.setting) % len(COLOURS)]
        else:
            label, colour = _look(result), str(LOOKS[_look(result)]["color"])
        shares = [step / CHECKPOINTS for step in result.curve]
        shown = None if label in labelled else label
        axes.plot(shares, list(result.curve.values()), marker="o", color=colour, alpha=0.7, label=shown)
        labelled.add(label)
    axes.set(title="Score during training", xlabel="share of the run", ylabel="score")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.legend()
    return [
        {"trial": r.number, "checkpoint": step, "score": y} for r in findings.results for step, y in r.curve.items()
    ]


def _look(result: Result) -> str:
    return "current setting" if result.number == 0 else "trial" if result.state == "complete" else result.state


def _scatter(axes: Axes, findings: StudyFindings, places: Sequence[Any]) -> Axes:
    for label, style in LOOKS.items():
        points = [(x, r.score) for x, r in zip(places, findings.results, strict=True) if _look(r) == label]
        if points:
            axes.scatter(*zip(*points, strict=True), label=label, **style)
    axes.set_ylabel("score")
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return axes


def _log_scale(axes: Axes) -> None:
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:.3g}")
    axes.xaxis.set_minor_formatter(NullFormatter())


def _rows(results: list[Result]) -> list[Row]:
    return [
        {"trial": r.number, "state": r.state, **r.setting, "seed": r.seed, "score": r.score, "cost": r.cost} | r.figures
        for r in results
    ]

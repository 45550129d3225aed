"""The Go report's plots."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from plyground.stages.go.findings import Findings, Row
from plyground.stages.go.layout import CHECKPOINTS
from plyground.stages.report.figures import COLOURS, MARKERS

SCORE_KEYS = ("games", "score", "score_low", "score_high")


def methods(figure: Figure, findings: Findings) -> list[Row]:
    rows = [{"model": name, **{key: findings.against_gnugo(name)[key] for key in SCORE_KEYS}} for name in CHECKPOINTS]
    _scores(figure.subplots(), rows, "model", "Each model's score against GNU Go, with 95% intervals")
    return rows


def levels(figure: Figure, findings: Findings) -> list[Row]:
    rows = [{key: row[key] for key in ("level", *SCORE_KEYS)} for row in findings.champions("levels")["by_level"]]
    _scores(figure.subplots(), rows, "level", "The champion's score by GNU Go's level, with 95% intervals")
    return rows


def cloning(figure: Figure, findings: Findings) -> list[Row]:
    rows: list[Row] = findings.training["clone"]["curve"]
    titles = {"validation_top_1": "Held-out moves predicted", "validation_value_loss": "Held-out value loss"}
    for axes, (key, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        _curve(axes, rows, key, title, "samples")
    figure.axes[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return rows


def ppo(figure: Figure, findings: Findings) -> list[Row]:
    stages = ("ppo", "interleaved", "scratch")
    titles = {"entropy": "Policy entropy", "value_loss": "Value loss", "game_length": "Game length"}
    for axes, (key, title) in zip(figure.subplots(1, 3), titles.items(), strict=True):
        for series, stage in enumerate(stages):
            _curve(axes, findings.training[stage]["curve"], key, title, "learner moves", series)
    figure.legend(stages, loc="outside lower center", ncols=len(stages))
    return [{"stage": stage, **row} for stage in stages for row in findings.training[stage]["curve"]]


PLOTS = (methods, levels, cloning, ppo)


def _scores(axes: Axes, rows: Sequence[Row], key: str, title: str) -> None:
    margins = [[abs(row[f"score_{end}"] - row["score"]) for row in rows] for end in ("low", "high")]
    labels, scores = [str(row[key]) for row in rows], [row["score"] for row in rows]
    axes.errorbar(labels, scores, margins, fmt=MARKERS[0], color=COLOURS[0], capsize=3)
    axes.axhline(0.5, color="grey", linewidth=1)
    axes.set(title=title, xlabel=key, ylim=(-0.02, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _curve(axes: Axes, rows: Sequence[Row], key: str, title: str, unit: str, series: int = 0) -> None:
    axes.plot([row["step"] for row in rows], [row[key] for row in rows], marker=MARKERS[series], color=COLOURS[series])
    axes.set(title=title, xlabel=unit)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))

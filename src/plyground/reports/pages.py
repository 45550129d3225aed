"""What every report is made of: Markdown tables and figures, and plots that are saved beside their data."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter
from tabulate import tabulate

from plyground.reports.alphazero_findings import Row
from plyground.system.files import atomic, write_csv, write_text

Subject = TypeVar("Subject")

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")  # Okabe and Ito's, colour-blind safe
MARKERS = "osD^vP"
SCORE_KEYS = ("games", "score", "score_low", "score_high")
STYLE: Any = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.titlelocation": "left",
    "grid.alpha": 0.25,
    "legend.frameon": False,
    "lines.markersize": 4,
    "text.parse_math": False,
}


class Report(NamedTuple):
    paragraphs: Sequence[str]
    plots: Sequence[Callable[[Figure, Any], list[Row]]]
    findings: Any
    """What the plots are drawn from."""
    metrics: dict[str, float]
    """The headline figures, which `dvc metrics show` prints."""
    warnings: Sequence[str] = ()

    def save(self, page: Path, plots_folder: Path, parameters: Mapping[str, Any]) -> None:
        """Write the plots and the page, which ends with a table of the run's parameters."""
        with atomic(plots_folder) as folder:
            save_plots(self.plots, self.findings, folder)
        ending = [
            "Each plot is also in [plots](plots) as a PDF, with its figures as a CSV.",
            "## Parameters",
            table(("Key", "Value"), [(key, code(str(value))) for key, value in parameters.items()]),
        ]
        write_text(page, "\n\n".join([*self.paragraphs, *ending]) + "\n")


def share(row: Row, key: str) -> str:
    """A figure from 0 to 1 as a percentage, with its interval."""
    return f"{row[key]:.1%} ({100 * row[f'{key}_low']:.1f} to {100 * row[f'{key}_high']:.1f})"


def elo(row: Row) -> str:
    return f"{row['elo']:+.0f} ({row['elo_low']:+.0f} to {row['elo_high']:+.0f})"


def code(text: str) -> str:
    """A user's text as inline code, which stays text inside a table."""
    return "`" + " ".join(text.replace("`", "'").replace("|", "\\|").split()) + "`"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return str(tabulate(list(rows), header, "github", disable_numparse=True, stralign=None))


def rejections(imported: Row) -> str:
    """How many games an import rejected, for each reason."""
    return ", ".join(f"{count:,} ({reason})" for reason, count in imported["rejected"].items()) or "none"


def accuracy_table(held_out: Mapping[str, Row], heading: str) -> str:
    """The share of moves that a network predicts in each source's held-out games."""
    rows = [(code(source), str(row["games"]), share(row, "top_1")) for source, row in held_out.items()]
    return table(("Source", "Held-out games", heading), rows)


def save_plots(plots: Iterable[Callable[[Figure, Subject], list[Row]]], subject: Subject, folder: Path) -> None:
    """Save each plot as PNG, PDF and CSV, under its function's name. The function returns the rows that it drew."""
    with rc_context(STYLE):
        for plot in plots:
            figure = Figure(figsize=(8, 4.2), layout="constrained")
            write_csv(folder / f"{plot.__name__}.csv", plot(figure, subject))
            figure.savefig(folder / f"{plot.__name__}.png", dpi=120)
            figure.savefig(folder / f"{plot.__name__}.pdf", metadata={"CreationDate": None})


def series_style(series: int) -> dict[str, Any]:
    """The colour and marker of a plot's nth line."""
    return {"color": COLOURS[series % len(COLOURS)], "marker": MARKERS[series % len(MARKERS)]}


def draw_scores(axes: Axes, places: Sequence[Any], rows: Sequence[Row], series: int = 0, label: str = "") -> None:
    """Draw each row's score with its interval, above its place on the x axis."""
    margins = [[abs(row[f"score_{end}"] - row["score"]) for row in rows] for end in ("low", "high")]
    scores = [row["score"] for row in rows]
    axes.errorbar(places, scores, margins, linestyle="", capsize=3, label=label, **series_style(series))
    as_score_axis(axes)


def as_score_axis(axes: Axes) -> None:
    axes.axhline(0.5, color="grey", linewidth=1, linestyle="--")
    axes.set(ylim=(-0.02, 1.02), ylabel="score (a draw is half a point)")
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def draw_training_curve(axes: Axes, rows: Sequence[Row], key: str, title: str, unit: str, series: int = 0) -> None:
    """Draw one figure of the rows against their `step`, which counts the `unit`."""
    axes.plot([row["step"] for row in rows], [row[key] for row in rows], **series_style(series))
    axes.set(title=title, xlabel=unit)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))

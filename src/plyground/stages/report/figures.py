"""How every plot looks, and how it is saved: as PNG and PDF, beside a CSV of the figures that it shows."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from matplotlib import rc_context
from matplotlib.figure import Figure

from plyground.stages.report.findings import Row
from plyground.system.files import write_csv

Subject = TypeVar("Subject")

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")  # Okabe and Ito's, colour-blind safe
MARKERS = "osD^vP"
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


def save_plots(plots: Iterable[Callable[[Figure, Subject], list[Row]]], subject: Subject, folder: Path) -> None:
    """Each function draws one plot, which is named after it, and returns the rows that it drew."""
    with rc_context(STYLE):
        for plot in plots:
            figure = Figure(figsize=(8, 4.2), layout="constrained")
            write_csv(folder / f"{plot.__name__}.csv", plot(figure, subject))
            figure.savefig(folder / f"{plot.__name__}.png", dpi=120)
            figure.savefig(folder / f"{plot.__name__}.pdf", metadata={"CreationDate": None})

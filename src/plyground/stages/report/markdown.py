"""The pieces that reports are written with."""

from collections.abc import Iterable, Sequence

from tabulate import tabulate

from plyground.stages.report.findings import Row


def share(row: Row, key: str) -> str:
    return f"{row[key]:.1%} ({100 * row[f'{key}_low']:.1f} to {100 * row[f'{key}_high']:.1f})"


def elo(row: Row) -> str:
    return f"{row['elo']:+.0f} ({row['elo_low']:+.0f} to {row['elo_high']:+.0f})"


def code(text: str) -> str:
    """A user's text, kept as text inside a table."""
    return "`" + " ".join(text.replace("`", "'").replace("|", "\\|").split()) + "`"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return tabulate(list(rows), header, "github", disable_numparse=True, stralign=None)

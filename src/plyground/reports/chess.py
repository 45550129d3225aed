"""The report of the chess pipeline."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from plyground.reports.alphazero_findings import Row
from plyground.reports.pages import (
    SCORE_KEYS,
    Report,
    accuracy_table,
    code,
    draw_scores,
    draw_training_curve,
    rejections,
    share,
    table,
)
from plyground.system.console import duration

if TYPE_CHECKING:
    from plyground.pipelines.chess_params import ChessParams

Findings = dict[str, Row]
"""Each stage's figures, by its name."""


def chess_report(params: "ChessParams", findings: Findings) -> Report:
    figures = findings["train"]["best"] | findings["elo"]
    metrics = {key: figures[key] for key in figures if key.startswith(("elo", "validation"))}
    metrics["training_minutes"] = findings["train"]["seconds"] / 60
    plots = [training, levels] if findings["elo"] else [training]
    return Report([*_rating(findings["elo"]), *_learning(params, findings)], plots, findings, metrics)


def training(figure: Figure, findings: Findings) -> list[Row]:
    rows: list[Row] = findings["train"]["curve"]
    titles = {"value_loss": "Squared error of the value", "top_1": "Moves predicted"}
    shown = [key for key in titles if f"train_{key}" in rows[0]]
    sets = ("train", "validation")
    for axes, key in zip(figure.subplots(1, len(shown), squeeze=False)[0], shown, strict=True):
        for series, games in enumerate(sets):
            draw_training_curve(axes, rows, f"{games}_{key}", titles[key], "samples", series)
        axes.legend(sets)
    return rows


def levels(figure: Figure, findings: Findings) -> list[Row]:
    matches = [match for match in findings["elo"]["matches"] if match["level"]]
    rows = [{key: match[key] for key in ("level", *SCORE_KEYS)} for match in matches]
    axes = figure.subplots()
    draw_scores(axes, [row["level"] for row in rows], rows)
    axes.set(title="Score by the opponent's strength, with 95% intervals", xlabel="UCI_Elo")
    return rows


def _rating(elo: Row) -> Iterator[str]:
    yield "# A chess engine"
    if not elo:
        yield "Its strength was not measured, since `elo.games` is 0."
        return
    yield (
        f"As {code(elo['player'])} it is rated **{elo['elo']:.0f}** ({elo['elo_low']:.0f} to {elo['elo_high']:.0f}) "
        f"against {code(elo['engine'])}, from {elo['games']} games at {elo['seconds']:g} s a move for both sides, with "
        "no book. Brackets hold 95% intervals, and [elo.pgn](elo.pgn) has the games."
    )
    yield elo["caveat"]
    rows = [
        (code(row["a"]), code(row["b"]), str(row["wins"]), str(row["draws"]), str(row["losses"]), share(row, "score"))
        for row in elo["matches"]
    ]
    yield table(("Player", "Opponent", "Wins", "Draws", "Losses", "Score"), rows)
    yield "![Score by the opponent's strength](plots/levels.png)"


def _learning(params: "ChessParams", findings: Findings) -> Iterator[str]:
    train = findings["train"]
    kinds = {"games": "Imported", "label": "Of those, labelled by the engine", "generate": "Played by the engine"}
    rows = [(name, f"{findings[key]['games']:,}", f"{findings[key]['positions']:,}") for key, name in kinds.items()]
    yield "## Training"
    yield table(("Records", "Games", "Positions"), rows)
    if findings["games"]["rejected"]:
        yield f"Rejected on import: {rejections(findings['games'])}."
    yield (
        f"The network has {train['parameters']:,} parameters, and trained for {duration(train['seconds'])} on "
        f"{train['curve'][-1]['step']:,} samples. The model is that of the lowest validation loss, which came after "
        f"{train['best']['step']:,}."
    )
    if train["held_out"]:
        yield accuracy_table(train["held_out"], f"Moves predicted (target: {params.train.target})")
    yield "![Training](plots/training.png)"
    book = findings["book"]
    yield f"The opening book has {book['lines']:,} lines, {book['positions']:,} positions and {book['games']:,} games."

"""The chess run's report, its plots, and the model's measured results."""

from collections.abc import Iterator
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from plyground.models.folder import results_beside
from plyground.stages.chess.layout import ChessLayout
from plyground.stages.chess.params import ChessParams
from plyground.stages.report.figures import COLOURS, MARKERS, save_plots
from plyground.stages.report.findings import Row
from plyground.stages.report.markdown import code, share, table
from plyground.system.console import duration
from plyground.system.files import atomic, read_json, write_json, write_text

Findings = dict[str, Row]
"""Each stage's figures, by its name."""


def run(params: ChessParams, layout: ChessLayout) -> None:
    found = {stage: read_json(layout.found(stage)) for stage in ("games", "generate", "label", "train", "book", "elo")}
    with atomic(layout.plots) as folder:
        save_plots([training, levels] if found["elo"] else [training], found, folder)
    sections = (_rating(found["elo"]), _learning(params, found), _parameters(params))
    write_text(layout.report, "\n\n".join(paragraph for section in sections for paragraph in section) + "\n")
    figures = found["train"]["best"] | found["elo"]
    headlines = {key: figures[key] for key in figures if key.startswith(("elo", "validation"))}
    write_json(layout.metrics, headlines | {"training_minutes": found["train"]["seconds"] / 60})
    write_json(results_beside(layout.best_model), {"rating": found["elo"] or None, "training": found["train"]})


def training(figure: Figure, found: Findings) -> list[Row]:
    rows: list[Row] = found["train"]["curve"]
    titles = {"value_loss": "Squared error of the value", "top_1": "Moves predicted"}
    shown = [key for key in titles if f"train_{key}" in rows[0]]
    for axes, key in zip(figure.subplots(1, len(shown), squeeze=False)[0], shown, strict=True):
        for colour, marker, games in zip(COLOURS, MARKERS, ("train", "validation"), strict=False):
            points = [row["step"] for row in rows], [row[f"{games}_{key}"] for row in rows]
            axes.plot(*points, color=colour, marker=marker, label=games)
        axes.set(title=titles[key], xlabel="samples")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.legend()
    return rows


def levels(figure: Figure, found: Findings) -> list[Row]:
    keys = ("level", "games", "score", "score_low", "score_high")
    rows = [{key: match[key] for key in keys} for match in found["elo"]["matches"] if match["level"]]
    level, _, score, low, high = ([row[key] for row in rows] for key in keys)
    axes = figure.subplots()
    axes.vlines(level, low, high, color=COLOURS[0])
    axes.plot(level, score, MARKERS[0], color=COLOURS[0])
    axes.axhline(0.5, color="grey", linewidth=1)
    axes.set(title="Score by the opponent's strength, with 95% intervals", xlabel="UCI_Elo", ylim=(-0.02, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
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
    yield table(
        ("Player", "Opponent", "Wins", "Draws", "Losses", "Score"),
        [
            (
                code(row["a"]),
                code(row["b"]),
                *(str(row[key]) for key in ("wins", "draws", "losses")),
                share(row, "score"),
            )
            for row in elo["matches"]
        ],
    )
    yield "![Score by the opponent's strength](plots/levels.png)"


def _learning(params: ChessParams, found: Findings) -> Iterator[str]:
    train, book = found["train"], found["book"]
    kinds = {"games": "Imported", "label": "Of those, labelled by the engine", "generate": "Played by the engine"}
    yield "## Training"
    yield table(
        ("Records", "Games", "Positions"),
        [(name, f"{found[stage]['games']:,}", f"{found[stage]['positions']:,}") for stage, name in kinds.items()],
    )
    if rejected := found["games"]["rejected"]:
        yield f"Rejected on import: {', '.join(f'{count:,} ({reason})' for reason, count in rejected.items())}."
    yield (
        f"The network has {train['parameters']:,} parameters, and trained for {duration(train['seconds'])} on "
        f"{train['curve'][-1]['step']:,} samples. The model is that of the lowest validation loss, which came after "
        f"{train['best']['step']:,}."
    )
    if train["held_out"]:
        yield table(
            ("Source", "Held-out games", f"Moves predicted (target: {params.train.target})"),
            [(code(source), str(row["games"]), share(row, "top_1")) for source, row in train["held_out"].items()],
        )
    yield "![Training](plots/training.png)"
    yield "The opening book has {lines:,} lines and {positions:,} positions, from {games:,} games.".format(**book)


def _parameters(params: ChessParams) -> Iterator[str]:
    values = params.of_the_run() | {"data.files": [Path(name).name for name in params.data.files]}
    yield "## Parameters"
    yield table(("Key", "Value"), [(key, code(str(value))) for key, value in values.items()])

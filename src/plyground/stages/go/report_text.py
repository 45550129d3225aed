"""The Go report's words and tables."""

from collections.abc import Iterator
from pathlib import Path

from plyground.stages.go.findings import Findings, Row
from plyground.stages.go.ladder import PROTOCOLS
from plyground.stages.go.layout import CHAMPIONS_EXAMS, CHECKPOINTS, METHODS
from plyground.stages.go.params import GoParams
from plyground.stages.report.markdown import code, elo, share, table
from plyground.system.console import duration

GNUGOS_PART = {
    "reference": "may resign, and may pass with dead stones on the board, which then count as alive",
    "strict": "captures dead stones before it passes, and never resigns",
}


def report_text(params: GoParams, findings: Findings) -> str:
    sections = (_champion(findings), _methods(params, findings), _training(findings), _parameters(params))
    return "\n\n".join(paragraph for section in sections for paragraph in section) + "\n"


def _champion(findings: Findings) -> Iterator[str]:
    yield f"# 9x9 Go against {code(findings.exams['top']['opponent'])}"
    yield (
        f"The champion is **{findings.champion}**, with {findings.training['clone']['parameters']:,} parameters and "
        f"{duration(findings.ancestry_seconds(findings.champion))} of training in all. Brackets hold 95% intervals."
    )
    exams = [(findings.exams[name], findings.champions(name)) for name in CHAMPIONS_EXAMS]
    yield table(
        ("Exam", "Games", "Distinct", "Resigned by GNU Go", "Score"),
        [
            (_conditions(exam), *(str(row[key]) for key in ("games", "distinct_games", "resignations")), _score(row))
            for exam, row in exams
        ],
    )
    yield "\n".join(_protocol(name) for name in PROTOCOLS)
    yield "![The champion's score at each level](plots/levels.png)"
    yield "## By colour and komi"
    yield table(
        ("Exam", "Komi", "Games with each colour", "As Black", "As White"),
        [
            (_conditions(exam), str(black["komi"]), str(black["games"]), _score(black), _score(white))
            for exam, row in exams
            for black, white in zip(row["by_colour"][::2], row["by_colour"][1::2], strict=True)
        ],
    )


def _methods(params: GoParams, findings: Findings) -> Iterator[str]:
    yield "## The methods"
    yield (
        f"Against GNU Go: {_conditions(findings.exams['methods'])}. Against its parent: the networks alone, in "
        f"{params.choose.round_robin_games} games from random openings. The verdict is that match's."
    )
    rows = []
    for name in METHODS:
        _, parent, description = CHECKPOINTS[name]
        exam, duel = findings.against_gnugo(name), findings.duel(name, parent)
        against_parent = (_score(duel), _verdict(duel)) if duel else ("", "")
        against_gnugo = f"{_score(exam)} of {exam['games']}"
        rows.append((name, description, duration(findings.ancestry_seconds(name)), against_gnugo, *against_parent))
    yield table(("Model", "Method", "Training in all", "Against GNU Go", "Against its parent", "Verdict"), rows)
    yield "![Each model against GNU Go](plots/methods.png)"
    yield "Head to head, the row's score against the column, with the networks alone:"
    yield table(
        ("", *METHODS[:-1], "Elo above cloned"),
        [(a, *(_score(findings.duel(a, b)) for b in METHODS[:-1]), elo(findings.duels["ratings"][a])) for a in METHODS],
    )
    yield (
        f"A match for the title has {params.choose.games} games between the networks alone, and as many with "
        f"{params.evaluate.simulations} simulations. The challenger needs its whole interval above 50%, in all."
    )
    yield table(
        ("Challenger", "Holder", "Alone", "With search", "In all", "Title"),
        [
            (row["a"], row["b"], *map(_score, (row["alone"], row["searching"], row)), "taken" if row["won"] else "kept")
            for row in findings.duels["challenges"]
        ],
    )


def _training(findings: Findings) -> Iterator[str]:
    tally, training = findings.tally, findings.training
    rejected = ", ".join(f"{count:,} ({reason})" for reason, count in tally["rejected"].items()) or "none"
    yield "## Training"
    yield from (f"> **Warning.** {warning}" for warning in findings.warnings())
    yield f"Cloning had {tally['games']:,} games, with {tally['positions']:,} positions. Rejected: {rejected}."
    yield table(
        ("Source", "Held-out games", "Moves that `cloned` predicts"),
        [
            (code(source), str(row["games"]), share(row, "top_1"))
            for source, row in training["clone"]["held_out"].items()
        ],
    )
    yield "![Cloning](plots/cloning.png)"
    yield (
        f"PPO made {training['ppo']['moves_per_second']:,.0f} new learner moves a second, playing and learning "
        f"included, and {training['interleaved']['moves_per_second']:,.0f} when interleaved with cloning."
    )
    yield "![PPO](plots/ppo.png)"
    yield "Each plot is also in [plots](plots) as a PDF, with its figures as a CSV."


def _parameters(params: GoParams) -> Iterator[str]:
    values = params.of_the_run() | {"data.files": [Path(name).name for name in params.data.files]}
    yield "## Parameters"
    yield table(("Key", "Value"), [(key, code(str(value))) for key, value in values.items()])


def _protocol(name: str) -> str:
    komis, plies, random_plies, temperature = PROTOCOLS[name]
    opening = f"{random_plies} random plies" if random_plies else "the empty board"
    return (
        f"- **{name}**: GNU Go {GNUGOS_PART[name]}. Komi {', '.join(map(str, komis))}; from {opening}, with both "
        f"colours; temperature {temperature:g}; counted after {plies} plies at the latest."
    )


def _conditions(exam: Row) -> str:
    levels = ", ".join(map(str, exam["levels"])) if len(exam["levels"]) < 10 else "1 to 10"
    search = "network alone" if exam["simulations"] == 1 else f"{exam['simulations']} simulations"
    return f"{exam['protocol']}, level {levels}, {search}"


def _score(row: Row | None) -> str:
    return share(row, "score") if row else ""


def _verdict(duel: Row) -> str:
    return "helps" if duel["score_low"] > 0.5 else "hurts" if duel["score_high"] < 0.5 else "does not clearly help"

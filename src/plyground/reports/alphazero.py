"""The words and tables of the main pipeline's report."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from plyground.arena.ladder import OUTGROWN_SCORE
from plyground.learning.alphazero import generation_name
from plyground.players.mcts import limit_in_words
from plyground.reports.alphazero_findings import Findings, Row, warnings_for
from plyground.reports.alphazero_plots import plots_for
from plyground.reports.pages import Report, code, elo, share, table

if TYPE_CHECKING:
    from plyground.pipelines.params import Params


def alphazero_report(params: "Params", findings: Findings) -> Report:
    warnings = warnings_for(findings)
    paragraphs = [
        *_summary(params, findings, warnings),
        *_improvement(params, findings),
        *_crossover(params, findings),
        *_training(findings),
    ]
    metrics = findings.headlines() | {"warnings": len(warnings)}
    return Report(paragraphs, plots_for(findings), findings, metrics, warnings)


def _summary(params: "Params", findings: Findings, warnings: Sequence[str]) -> Iterable[str]:
    network = params.network
    best = findings.best
    playoff = best["playoff"]
    games = sum(row["games"] for row in findings.selfplay)
    yield f"# {findings.game}: from random weights to {generation_name(params.last_generation)}"
    yield (
        f"The network is {code(network.label) if network.is_own else network.summary}. It learnt from {games:,} games "
        f"against itself. The best model is **{generation_name(best['generation'])}**. Brackets hold 95% intervals."
    )
    lines = [
        f"With {limit_in_words(best)} its Elo went from {elo(findings.evaluations[0])} to "
        f"**{elo(best)}**, where {code(params.evaluate.opponents[0])} is 0."
    ]
    lines.append(_recent_progress(findings))
    if findings.has_error_rate:
        lines.append(
            f"Its result-losing moves in solved positions went from {share(findings.evaluations[0], 'search_error')} "
            f"to **{share(best, 'search_error')}**."
        )
    lines += [
        f"Simulations to match {ladder['rollouts']:,} rollouts: {_needed(ladder)}." for ladder in findings.ladders
    ]
    lines.append(
        f"In the play-off for best, {generation_name(playoff['last'])} scored {share(playoff, 'score')} against "
        f"{generation_name(playoff['rival'])} in {playoff['games']} games."
    )
    yield "\n".join(f"- {line}" for line in lines)
    yield "## Health"
    yield from (f"> **Warning.** {warning}" for warning in warnings)
    if not warnings:
        yield "No warnings: it learnt, its games were varied, and its value head did not memorise them."


def _recent_progress(findings: Findings) -> str:
    earlier, gain = findings.recent_gain()
    span = f"from {generation_name(earlier)} to {generation_name(findings.evaluations[-1]['generation'])}"
    if gain.low > 0:
        return f"It is **still improving**: {span} it gained {elo(gain.as_dict('elo'))} Elo. Add generations to go on."
    return (
        f"It has **stopped improving**, as far as these games can tell: {span} its Elo changed by "
        f"{elo(gain.as_dict('elo'))}. More `evaluate.games` would show a smaller gain."
    )


def _improvement(params: "Params", findings: Findings) -> Iterable[str]:
    settings = params.evaluate
    openings = "random openings of four plies in which neither side can force a win within four more"
    if settings.openings:
        openings = f"the openings in {code(Path(settings.openings).name)}"
    yield "## (i) How did it improve?"
    yield (
        f"Each generation played {settings.games} games against each opponent, with {limit_in_words(findings.best)} "
        f"and proofs {'on' if settings.proofs else 'off'}. Games start from {openings}, each played with both "
        "colours. A draw scores half a point."
    )
    if settings.seconds:
        yield "Results on a clock depend on the machine and its load, and do not repeat exactly."
    if len(findings.opponents) > len(settings.opponents):
        yield f"A generation that scored over {OUTGROWN_SCORE:.0%} against its last opponent met a stronger one too."
    yield "![Score of each generation against each opponent](plots/win_rates.png)"
    yield "![Elo of each generation](plots/elo.png)"
    yield table(
        ["Generation", *map(code, findings.opponents), "Elo"],
        (
            [
                generation_name(row["generation"]),
                *(
                    share(row["matches"][name], "score") if name in row["matches"] else ""
                    for name in findings.opponents
                ),
                elo(row),
            ]
            for row in findings.evaluations
        ),
    )
    if findings.has_error_rate:
        yield "### Against perfect play"
        yield (
            f"The choice of move changes the result in each of {findings.best['solved_positions']:,} exactly solved "
            "positions. An error turns a win into a draw or a loss, or a draw into a loss. Training never reads them."
        )
        yield "![Error rate of each generation](plots/error_rate.png)"


def _crossover(params: "Params", findings: Findings) -> Iterable[str]:
    yield "## (ii) How many simulations does it need to match plain MCTS?"
    yield (
        f"The best model played {params.crossover.games} games at each of 1, 2, 4, ... simulations, until it was "
        "clearly ahead. One simulation is the network alone. Proofs were off on both sides. The 50% point comes from "
        "a logistic curve in log(simulations), and its interval from resampling pairs of games."
    )
    yield "![Score against plain MCTS by simulations](plots/crossover.png)"
    yield table(
        ["Rollouts", "Score of the network alone", "Simulations for 50%"],
        (
            [f"{ladder['rollouts']:,}", share(ladder["rungs"][0], "score"), _needed(ladder)]
            for ladder in findings.ladders
        ),
    )
    if findings.equal_time:
        yield "A simulation costs far more than a rollout. At equal thinking time, on one core each:"
        yield table(
            ["Seconds a move", "Games", "Score"],
            ([f"{row['seconds']:g}", str(row["games"]), share(row, "score")] for row in findings.equal_time),
        )


def _training(findings: Findings) -> Iterable[str]:
    simulations = fmean(row["simulations_per_second"] for row in findings.selfplay)
    samples = fmean(row["samples_per_second"] for row in findings.training)
    yield "## Self-play and training"
    yield (
        f"Self-play ran {simulations:,.0f} simulations a second, and training {samples:,.0f} samples a second. "
        "The targets change with each generation, so the losses need not fall as the play improves."
    )
    yield "![Policy and value losses](plots/training.png)"
    yield "![Results by colour, game length and entropy](plots/selfplay.png)"


def _needed(ladder: Row) -> str:
    top = ladder["rungs"][-1]["simulations"]
    if ladder["verdict"] == "bare network":
        return f"**none**; the network alone scores {share(ladder['rungs'][0], 'score')}"
    if ladder["verdict"] == "not reached":
        return f"**not reached** with {top}"
    high = f"over {top}" if ladder["high"] is None else f"{ladder['high']:.3g}"
    level = "; the network alone may already be level" if ladder["low"] <= 1 else ""
    return f"**{ladder['simulations']:.3g}** ({ladder['low']:.3g} to {high}){level}"

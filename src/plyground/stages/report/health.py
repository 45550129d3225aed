"""Signs that a run is sick, each in plain words with what to try."""

from statistics import fmean

from plyground.stages.report.findings import RECENT, Findings, Row

FEWEST_DISTINCT_GAMES = 0.5
MOST_EARLY_PASS_LOSSES = 0.05
OVERFIT_RATIO, OVERFIT_GAP = 1.5, 0.1


def warnings_for(findings: Findings) -> list[str]:
    checks = (_not_learning, _got_worse, _games_repeat, _value_overfits, _passes_early)
    return [warning for check in checks if (warning := check(findings))]


def _not_learning(findings: Findings) -> str | None:
    first, last = findings.evaluations[0], findings.evaluations[-1]
    fewer_errors = findings.has_error_rate and last["network_error_high"] < first["network_error_low"]
    if last["elo_low"] > first["elo_high"] or fewer_errors:
        return None
    return (
        f"The network does not seem to be learning. Its Elo went from {first['elo']:+.0f} to {last['elo']:+.0f}, "
        "which is no clear gain. Raise selfplay.games or add generations; if the losses do not fall either, "
        "lower train.learning_rate."
    )


def _got_worse(findings: Findings) -> str | None:
    playoff = findings.best["playoff"]
    if findings.best["generation"] == playoff["last"]:
        return None
    return (
        f"Training made it worse at the end: generation {playoff['rival']} clearly beat the last one, and was chosen "
        "instead. Lower train.final_learning_rate, or raise train.window."
    )


def _games_repeat(findings: Findings) -> str | None:
    distinct = findings.selfplay[-1]["distinct_games"]
    if distinct >= FEWEST_DISTINCT_GAMES:
        return None
    return (
        f"Self-play repeats itself: only {distinct:.0%} of the last generation's games were distinct, so there is "
        "little new to learn from. Raise selfplay.temperature, selfplay.noise_weight or selfplay.random_opening_share."
    )


def _value_overfits(findings: Findings) -> str | None:
    held_out, seen = (
        fmean(row[f"{name}_value_loss"] for row in findings.training[-RECENT:]) for name in ("validation", "seen")
    )
    if held_out <= max(OVERFIT_RATIO * seen, seen + OVERFIT_GAP):
        return None
    return (
        f"The value head is overfitting: it memorises games. Its loss is {seen:.2f} on games it trained on and "
        f"{held_out:.2f} on held-out ones. Lower train.samples_per_position, or raise selfplay.games or "
        "train.search_value_share."
    )


def _passes_early(findings: Findings) -> str | None:
    cure = "Raise selfplay.simulations, lower selfplay.noise_weight, and keep selfplay.proofs on."
    return early_pass_warning(findings.selfplay[-1], "the last generation's games", cure)


def early_pass_warning(figures: Row, which_games: str, cure: str) -> str | None:
    share = figures.get("early_pass_losses", 0.0)
    if share <= MOST_EARLY_PASS_LOSSES:
        return None
    return (
        f"{share:.0%} of {which_games} were lost by an early pass: one side passed on a board that was mostly "
        f"empty, and the other passed back and won. Such games teach the komi, and not the game. {cure}"
    )

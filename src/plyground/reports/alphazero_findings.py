"""What an AlphaZero run measured, and the warnings that those figures call for, each with what to try."""

from dataclasses import dataclass
from statistics import fmean
from typing import Any

from plyground.stats.elo import Pairing, fit_ratings
from plyground.stats.intervals import Estimate

Row = dict[str, Any]
RECENT = 3  # generations
FEWEST_DISTINCT_GAMES = 0.5
MOST_EARLY_PASS_LOSSES = 0.05
OVERFIT_RATIO = 1.5
OVERFIT_GAP = 0.1


@dataclass(frozen=True)
class Findings:
    game: str
    evaluations: list[Row]
    """From generation 0. The next two start at generation 1."""
    selfplay: list[Row]
    training: list[Row]
    best: Row
    ladders: list[Row]
    equal_time: list[Row]

    @property
    def has_error_rate(self) -> bool:
        return "search_error" in self.best

    @property
    def opponents(self) -> list[str]:
        """Those of the parameters, and then any that the ladder grew."""
        return list(dict.fromkeys(opponent for row in self.evaluations for opponent in row["matches"]))

    def recent_gain(self) -> tuple[int, Estimate]:
        """A recent generation, and the Elo that the last one has gained on it, by the opponents that both met."""
        earlier = self.evaluations[-RECENT - 1 :][0]
        last = self.evaluations[-1]
        pairings = [
            Pairing(name, opponent, row["matches"][opponent]["games"], row["matches"][opponent]["score"])
            for name, row in (("earlier", earlier), ("last", last))
            for opponent in earlier["matches"].keys() & last["matches"].keys()
        ]
        return earlier["generation"], fit_ratings(sorted(pairings), anchor="earlier")["last"]

    def headlines(self) -> dict[str, float]:
        """The best model's main figures, rounded."""
        keys = ("generation", "elo", "elo_low", "elo_high", "network_error", "search_error")
        figures = {key: self.best[key] for key in keys if key in self.best}
        for ladder in self.ladders:
            if ladder["simulations"] is not None:
                figures[f"sims_to_match_{ladder['rollouts']}"] = ladder["simulations"]
        return {key: round(value, 4 if "error" in key else 1) for key, value in figures.items()}


def warnings_for(findings: Findings) -> list[str]:
    checks = (_not_learning, _got_worse, _games_repeat, _value_overfits, _passes_early)
    return [warning for check in checks if (warning := check(findings))]


def _not_learning(findings: Findings) -> str | None:
    first, *_, last = findings.evaluations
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

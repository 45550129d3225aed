"""All that the earlier stages measured."""

from dataclasses import dataclass
from typing import Any

from plyground.models.folder import results_beside
from plyground.stages.layout import Layout
from plyground.stages.params import Params
from plyground.stats.elo import Pairing, fit_ratings
from plyground.stats.intervals import Estimate
from plyground.system.files import read_json

Row = dict[str, Any]
RECENT = 3  # generations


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
        earlier, last = self.evaluations[-RECENT - 1 :][0], self.evaluations[-1]
        pairings = [
            Pairing(name, opponent, row["matches"][opponent]["games"], row["matches"][opponent]["score"])
            for name, row in (("earlier", earlier), ("last", last))
            for opponent in earlier["matches"].keys() & last["matches"].keys()
        ]
        return earlier["generation"], fit_ratings(sorted(pairings), anchor="earlier")["last"]

    def headlines(self) -> dict[str, float]:
        keys = ("generation", "elo", "elo_low", "elo_high", "network_error", "search_error")
        figures = {key: self.best[key] for key in keys if key in self.best}
        for ladder in self.ladders:
            if ladder["simulations"] is not None:
                figures[f"sims_to_match_{ladder['rollouts']}"] = ladder["simulations"]
        return {key: round(value, 4 if "error" in key else 1) for key, value in figures.items()}


def read_findings(params: Params, layout: Layout) -> Findings:
    def by_generation(name: str) -> list[Row]:
        numbers = range(1, params.last_generation + 1)
        return [{"generation": number} | read_json(layout.figures(number, name)) for number in numbers]

    return Findings(
        game=layout.game,
        evaluations=read_json(layout.improvement),
        selfplay=by_generation("selfplay.json"),
        training=by_generation("train.json"),
        best=read_json(results_beside(layout.best_model)),
        **read_json(layout.crossover),
    )

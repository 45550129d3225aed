"""A gauntlet: matches against a UCI engine at several strengths, which give a rating on its UCI_Elo scale."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from math import ceil
from typing import Any

from pydantic import Field

from plyground.arena.match import Match, MatchResult, play_matches
from plyground.games.game import Game
from plyground.games.position import Position
from plyground.players.player import MAX_SECONDS, Player
from plyground.players.uci import UciPlayer, UciSpec, check_elo, check_speaks_uci, identify
from plyground.stats.elo import fit_against_known
from plyground.stats.intervals import Estimate
from plyground.system.console import say
from plyground.system.seeds import derive_seed
from plyground.system.settings import Settings
from plyground.system.workers import Workers

ROUNDS = 5
FIRST_LEVEL = 1900
LEVEL_STEP = 100
CAVEAT = (
    "This is no human rating. It places the player on the engine's own UCI_Elo scale, which was calibrated against "
    "other engines at longer time controls. The interval covers the luck of these games, and not that scale's error."
)
ONE_SIDED = "One side won every game, against the engine or in a link of the chain, so the rating is only a bound."


class EloSettings(Settings):
    games: int = Field(100, ge=0, le=1_000_000)
    """Games against the engine, shared among the rounds; 0 measures nothing."""
    seconds: float = Field(0.1, ge=0.001, le=MAX_SECONDS)
    """Seconds for each move, for both sides."""
    levels: list[int] = Field([], max_length=50)
    """The engine's UCI_Elo levels. With none, five rounds follow the rating so far."""


@dataclass
class GauntletResult:
    """The matches of a chain of players, in which each meets the next and the last meets the engine."""

    engine: str
    settings: EloSettings
    players: list[str]
    levels: dict[str, int] = field(default_factory=dict)
    """The UCI_Elo of each of the engine's levels that was played, by its name in `results`."""
    results: list[tuple[str, str, MatchResult]] = field(default_factory=list)

    def ratings(self) -> dict[str, Estimate]:
        return fit_against_known([result.pairing(a, b) for a, b, result in self.results], self.levels)

    def is_only_a_bound(self) -> bool:
        """Return whether one side won every game against the engine, or every game of a link in the chain."""
        with_engine = {result.score for _, b, result in self.results if b in self.levels}
        in_chain = [result.score for _, b, result in self.results if b not in self.levels]
        return with_engine in ({0}, {1}) or 0 in in_chain or 1 in in_chain

    def caveat(self) -> str:
        return f"{ONE_SIDED} {CAVEAT}" if self.is_only_a_bound() else CAVEAT

    def summary(self) -> str:
        lines = [f"{a} against {b}: {r.wins} wins, {r.draws} draws, {r.losses} losses" for a, b, r in self.results]
        lines += [f"{name}: {elo:.0f} ({low:.0f} to {high:.0f})" for name, (elo, low, high) in self.ratings().items()]
        conditions = f"Elo with 95% intervals, against {self.engine} at {self.settings.seconds:g} s a move."
        return "\n".join([*lines, conditions, self.caveat()])

    def as_dict(self) -> dict[str, Any]:
        ratings = self.ratings()
        return {
            "player": self.players[0],
            **ratings[self.players[0]].as_dict("elo"),
            "games": sum(result.games for _, _, result in self.results),
            "engine": self.engine,
            "seconds": self.settings.seconds,
            "caveat": self.caveat(),
            "via": {name: ratings[name].as_dict("elo") for name in self.players[1:]},
            "matches": [{"a": a, "b": b, "level": self.levels.get(b), **one.as_dict()} for a, b, one in self.results],
        }


def rate(
    game: Game,
    players: Mapping[str, Player],
    engine: UciSpec,
    settings: EloSettings,
    seed: int,
    workers: Workers,
    openings: Sequence[Position] = (),
) -> GauntletResult:
    """Rate the first of the players. If the engine would always beat it, the others form a chain up to the engine."""
    check_speaks_uci(game)
    identity = identify(engine)
    for level in settings.levels or [identity.elo_range[0] if identity.elo_range else FIRST_LEVEL]:
        check_elo(identity, level)
    assert identity.elo_range is not None
    timed = {name: player.timed(settings.seconds) for name, player in players.items()}
    gauntlet = GauntletResult(identity.name, settings, list(players))
    levels = list(dict.fromkeys(settings.levels))

    def play(a: str, b: str, games: float) -> None:
        match_seed = derive_seed(seed, "elo", a, b, len(gauntlet.results))
        match = Match((timed[a], timed[b]), 2 * ceil(games / 2), match_seed, openings=openings)
        result = play_matches([match], workers, f"Against {b}")[0]
        gauntlet.results.append((a, b, result))
        say(f"{a} scores {result.score:.0%} in {result.games} games against {b}")

    rounds = len(levels) or min(ROUNDS, ceil(settings.games / 2))
    for number in range(rounds):
        level = levels[number] if levels else _next_level(gauntlet, identity.elo_range)
        name = f"{identity.name}, UCI_Elo {level}"
        timed[name] = UciPlayer(game, engine.model_copy(update={"elo": level, "seconds": settings.seconds}))
        gauntlet.levels[name] = level
        play(gauntlet.players[-1], name, settings.games / rounds)
    for a, b in pairwise(players):
        play(a, b, settings.games)
    return gauntlet


def _next_level(gauntlet: GauntletResult, span: tuple[int, int]) -> int:
    """Return the unplayed level that is nearest to the rating so far, since even matches say the most."""
    rating = gauntlet.ratings()[gauntlet.players[-1]].value if gauntlet.results else FIRST_LEVEL
    played = set(gauntlet.levels.values())
    return min(range(span[0], span[1] + 1, LEVEL_STEP), key=lambda level: (level in played, abs(level - rating)))

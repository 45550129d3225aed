"""Matches: seeded random openings, each played with both colours."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, cycle, islice
from statistics import fmean
from typing import Any, NamedTuple

from plyground.games.game import Concession
from plyground.games.position import RESIGN, START, Position
from plyground.players.player import Decision, Player
from plyground.self_play.openings import distinct_openings
from plyground.stats.elo import Pairing
from plyground.stats.intervals import Estimate, effective_sample_size, elo_difference, mean_with_interval
from plyground.stats.sprt import SequentialTest, Verdict
from plyground.system.console import progress
from plyground.system.seeds import derive_seed, generator
from plyground.system.workers import Workers

OPENING_PLIES = 4


class Fixture(NamedTuple):
    """One game to play. Numbers 2n and 2n + 1 share an opening; A has the first colour in the even one."""

    number: int
    opening: Position


class PlayedGame(NamedTuple):
    moves: tuple[int, ...]
    side: int
    """A's colour, as an index into `game.colours`."""
    score: float
    """For A: 1, 0.5 or 0."""
    start: str = START
    resigned: Concession = False


@dataclass(frozen=True)
class MatchResult:
    """Every figure is for A, the first player named."""

    played: tuple[PlayedGame, ...]
    test: SequentialTest | None = None
    """The test that could stop the match early, if there was one."""

    @property
    def games(self) -> int:
        return len(self.played)

    @property
    def wins(self) -> int:
        return sum(game.score == 1 for game in self.played)

    @property
    def draws(self) -> int:
        return sum(game.score == 0.5 for game in self.played)

    @property
    def losses(self) -> int:
        return sum(game.score == 0 for game in self.played)

    @property
    def distinct_games(self) -> int:
        return len({(game.start, game.moves) for game in self.played})

    @property
    def score(self) -> float:
        return fmean(game.score for game in self.played)

    @cached_property
    def pairs(self) -> list[tuple[PlayedGame, ...]]:
        """Each opening's two games. They share its luck, so a pair is the unit of evidence."""
        return [self.played[start : start + 2] for start in range(0, self.games, 2)]

    @cached_property
    def pair_scores(self) -> list[float]:
        return [fmean(game.score for game in pair) for pair in self.pairs]

    @cached_property
    def independent_pairs(self) -> float:
        """What the pairs are worth as evidence. It is their number, unless some repeat others move for move."""
        return effective_sample_size(Counter(self.pairs).values())

    @property
    def interval(self) -> Estimate:
        _, low, high = mean_with_interval(self.pair_scores, self.independent_pairs)
        return Estimate(self.score, min(low, self.score), max(high, self.score))

    def pairing(self, a: str, b: str) -> Pairing:
        """This match as evidence for ratings, with its players' names."""
        return Pairing(a, b, self.games * self.independent_pairs / len(self.pairs), self.score)

    @property
    def elo(self) -> float:
        return elo_difference(self.score, self.games)

    @property
    def elo_low(self) -> float:
        return elo_difference(self.interval.low, self.games)

    @property
    def elo_high(self) -> float:
        return elo_difference(self.interval.high, self.games)

    @property
    def verdict(self) -> Verdict | None:
        return self.test.verdict(self.pair_scores, self.independent_pairs) if self.test else None

    def as_dict(self) -> dict[str, Any]:
        counts = ("games", "wins", "draws", "losses", "distinct_games")
        by_colour = [[game.score for game in self.played if game.side == side] for side in (0, 1)]
        return {
            **{name: getattr(self, name) for name in counts},
            **self.interval.as_dict("score"),
            **Estimate(self.elo, self.elo_low, self.elo_high).as_dict("elo"),
            "time_forfeits": sum(game.resigned == "time" for game in self.played),
            "score_as_first": fmean(by_colour[0]),
            "score_as_second": fmean(by_colour[1]) if by_colour[1] else None,
            **({"verdict": self.verdict, **self.test._asdict()} if self.test else {}),
        }


class Match(NamedTuple):
    players: tuple[Player, Player]
    games: int
    seed: int
    opening_plies: int = OPENING_PLIES
    start: str = START
    openings: Sequence[Position] = ()
    """If there are any, they are played in a random order, in place of random moves from `start`."""

    def fixtures(self) -> list[Fixture]:
        rng = generator(derive_seed(self.seed, "openings"), 0)
        pairs = (self.games + 1) // 2
        if self.openings:
            openings = [self.openings[index] for index in islice(cycle(rng.permutation(len(self.openings))), pairs)]
        else:
            openings = distinct_openings(self.players[0].game, self.opening_plies, pairs, rng, self.start)
        for player in self.players:
            player.warm_up()
        return [Fixture(number, openings[number // 2]) for number in range(self.games)]

    def tasks(self, workers: Workers, largest: int = 64) -> list[tuple["Match", Sequence[Fixture]]]:
        largest = min(largest, *(player.games_at_once for player in self.players))
        without_openings = self._replace(openings=())  # a task is sent to a worker, and needs only its own
        return [(without_openings, part) for part in workers.split(self.fixtures(), min(4, largest), largest)]


def play_match(
    players: tuple[Player, Player],
    games: int,
    seed: int,
    workers: Workers,
    opening_plies: int = OPENING_PLIES,
    label: str | None = None,
    openings: Sequence[Position] = (),
) -> MatchResult:
    return play_matches([Match(players, games, seed, opening_plies, START, openings)], workers, label)[0]


def play_matches(matches: Sequence[Match], workers: Workers, label: str | None = None) -> list[MatchResult]:
    """All in one `map`, so that many short matches keep many workers busy."""
    tasks = [task for match in matches for task in match.tasks(workers)]
    played: list[PlayedGame] = []
    with progress(label, sum(match.games for match in matches)) as advance:
        for part in workers.map(_play_fixtures, tasks):
            played += part
            advance(len(part))
    in_order = iter(played)
    return [MatchResult(tuple(islice(in_order, match.games))) for match in matches]


def play_until_decided(match: Match, test: SequentialTest, workers: Workers, label: str | None = None) -> MatchResult:
    """The games up to the first pair at which the test has a verdict. That pair does not depend on the workers."""
    tasks = match.tasks(workers, largest=16)
    played: list[PlayedGame] = []
    pair_scores: list[float] = []
    copies: Counter[tuple[PlayedGame, ...]] = Counter()
    with progress(label, match.games) as advance, closing(workers.map(_play_fixtures, tasks)) as parts:
        for game in chain.from_iterable(parts):
            played.append(game)
            advance(1)
            if len(played) % 2 == 0:
                pair_scores.append((played[-2].score + game.score) / 2)
                copies[tuple(played[-2:])] += 1
                if test.verdict(pair_scores, effective_sample_size(copies.values())) != "undecided":
                    break
    return MatchResult(tuple(played), test)


def _play_fixtures(task: tuple[Match, Sequence[Fixture]]) -> list[PlayedGame]:
    """Advance all the games together, so that a network sees them as one batch."""
    match, fixtures = task
    playing, played = dict(fixtures), dict[int, PlayedGame]()
    rngs = {number: generator(match.seed, number) for number in playing}
    with match.players[0].seated() as a, match.players[1].seated() as b:
        for seat, player in cycle(enumerate((a, b))):
            due = [number for number, position in playing.items() if position.side == (number + seat) % 2]
            decisions = player.decide_all([playing[n] for n in due], [rngs[n] for n in due]) if due else []
            for number, decision in zip(due, decisions, strict=True):
                if decision.move != RESIGN:
                    playing[number] = playing[number].after(decision.move)
                if decision.move == RESIGN or playing[number].finished:
                    played[number] = _played(playing.pop(number), number % 2, decision)
            if not playing:
                break
    return [played[fixture.number] for fixture in fixtures]


def _played(end: Position, side: int, last: Decision) -> PlayedGame:
    """A game that stopped unfinished was lost by its mover, who resigned or ran out of time."""
    result = end.result if end.finished else -1
    score = (1 + (result if end.side == side else -result)) / 2
    return PlayedGame(end.moves, side, score, end.start, "time" if "out_of_time" in last.details else not end.finished)

"""Puzzles: how often a player finds the known best moves, by the puzzles' ratings."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from plyground.games.position import Position
from plyground.players.player import Player
from plyground.stats.intervals import mean_with_interval
from plyground.system.console import progress
from plyground.system.seeds import generator
from plyground.system.workers import Workers

BAND = 400


class Puzzle(NamedTuple):
    position: Position
    answers: set[int]
    sequel: tuple[int, ...] = ()
    """The opponent's reply and the solver's next move, and so on. All of those must be found too."""
    rating: float | None = None


def puzzle_accuracy(player: Player, puzzles: Sequence[Puzzle], seed: int, workers: Workers) -> dict[str, Any]:
    player.warm_up()
    solved: list[bool] = []
    with progress("Puzzles", len(puzzles)) as advance:
        for part in workers.map(partial(_attempt_all, player, seed), list(workers.split([*enumerate(puzzles)], 4, 32))):
            solved += part
            advance(len(part))
    bands: dict[int, list[bool]] = {}
    for puzzle, success in zip(puzzles, solved, strict=True):
        if puzzle.rating is not None:
            bands.setdefault(int(puzzle.rating // BAND * BAND), []).append(success)
    by_rating = [{"from": low, "to": low + BAND - 1, **_figures(bands[low])} for low in sorted(bands)]
    return _figures(solved) | {"bands": by_rating}


def _figures(solved: list[bool]) -> dict[str, float]:
    return {"puzzles": len(solved), "solved": sum(solved), **mean_with_interval(solved).as_dict("accuracy")}


def _attempt_all(player: Player, seed: int, task: Sequence[tuple[int, Puzzle]]) -> list[bool]:
    return [_attempt(player, puzzle, seed, number) for number, puzzle in task]


def _attempt(player: Player, puzzle: Puzzle, seed: int, number: int) -> bool:
    """Any move that wins on the spot is right, as on Lichess."""
    (position, answers, sequel, _), rng = puzzle, generator(seed, number)
    with player.seated() as solver:
        while True:
            move = solver.decide_all([position], [rng])[0].move
            position = position.after(move)
            if move not in answers or len(sequel) < 2:
                return move in answers or (position.finished and position.result < 0)
            position, answers, sequel = position.after(sequel[0]), {sequel[1]}, sequel[2:]

"""How often a player solves puzzles, in all and by the puzzles' ratings."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from plyground.formats.puzzles import Puzzle
from plyground.players.player import Player
from plyground.stats.intervals import mean_with_interval
from plyground.system.console import progress
from plyground.system.seeds import generator
from plyground.system.workers import Workers

BAND_WIDTH = 400


def puzzle_accuracy(player: Player, puzzles: Sequence[Puzzle], seed: int, workers: Workers) -> dict[str, Any]:
    """Return the number and the share of puzzles solved, with the same for each band of ratings under `bands`."""
    player.warm_up()
    tasks = list(workers.split(list(enumerate(puzzles)), 4, 32))
    solved: list[bool] = []
    with progress("Puzzles", len(puzzles)) as advance:
        for part in workers.map(partial(_attempt_all, player, seed), tasks):
            solved += part
            advance(len(part))
    bands: dict[int, list[bool]] = {}
    for puzzle, success in zip(puzzles, solved, strict=True):
        if puzzle.rating is not None:
            bands.setdefault(int(puzzle.rating // BAND_WIDTH * BAND_WIDTH), []).append(success)
    by_rating = [{"from": low, "to": low + BAND_WIDTH - 1, **_accuracy(bands[low])} for low in sorted(bands)]
    return _accuracy(solved) | {"bands": by_rating}


def _accuracy(solved: list[bool]) -> dict[str, float]:
    return {"puzzles": len(solved), "solved": sum(solved), **mean_with_interval(solved).as_dict("accuracy")}


def _attempt_all(player: Player, seed: int, task: Sequence[tuple[int, Puzzle]]) -> list[bool]:
    return [_solves(player, puzzle, generator(seed, number)) for number, puzzle in task]


def _solves(player: Player, puzzle: Puzzle, rng: np.random.Generator) -> bool:
    """Return whether the player finds every move of the solution. Any move that mates is right, as on Lichess."""
    position, answers, sequel, _ = puzzle
    with player.seated() as solver:
        while True:
            move = solver.decide_all([position], [rng])[0].move
            position = position.after(move)
            if move not in answers:
                return position.finished and position.result < 0
            if len(sequel) < 2:
                return True
            position = position.after(sequel[0])
            answers = {sequel[1]}
            sequel = sequel[2:]

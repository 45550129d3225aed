"""Random first moves, which keep deterministic players from repeating one game."""

from itertools import cycle, islice

import numpy as np

from plyground.games.arrays import Doubles, Ints
from plyground.games.compiling import entry_point
from plyground.games.game import Game
from plyground.games.line import Line, can_end, moves_at, outcome_at, push
from plyground.games.position import START, Position, arrive, start_position
from plyground.games.rules import Rules
from plyground.search.forced_wins import has_forced_win
from plyground.system.console import say

ATTEMPTS_PER_OPENING = 200
"""After so many draws in a row that give no new opening, the game is taken to have no more."""
SCREENED_PLIES = 4


def training_start(game: Game, rng: np.random.Generator) -> str:
    """One of the game's starts for self-play. With only one, no random number is used."""
    return game.training_starts[int(rng.integers(len(game.training_starts)))]


def random_opening(game: Game, plies: int, rng: np.random.Generator, start: str = START) -> Position:
    """Up to `plies` random moves, none of which ends the game or lets the next move end it."""
    position = start_position(game, start)
    if plies == 0 or position.finished:
        return position
    draws = rng.random((min(plies, game.max_plies), game.max_moves))
    line = Line(*(rows.repeat(len(draws) + 2, axis=0) for rows in position.line))
    moves = np.empty(len(draws), np.int64)
    played = _play_at_random(game.rules, line, draws, moves)
    line = Line(line.states[: played + 1], line.keys[: played + 1])
    return arrive(game, start, tuple(moves[:played].tolist()), (position.side + played) % 2, line)


def distinct_openings(
    game: Game, plies: int, count: int, rng: np.random.Generator, start: str = START
) -> list[Position]:
    """`count` random openings in which neither side can force a win within `SCREENED_PLIES`.

    Two orders of the same moves are one opening. Openings repeat only if the game has too few of this length.
    """
    balanced: dict[bytes, Position] = {}
    decided: dict[bytes, Position] = {}
    failures = 0
    while len(balanced) < count and failures < ATTEMPTS_PER_OPENING:
        opening = random_opening(game, plies, rng, start)
        board = opening.state.tobytes()
        if board in balanced or board in decided:
            failures += 1
        elif opening.moves and has_forced_win(opening, SCREENED_PLIES):
            decided[board] = opening
            failures += 1
        else:
            balanced[board] = opening
            failures = 0
    if not balanced:
        say(f"Warning: every opening of {plies} plies that was drawn is a forced win, so scores will be near 50%.")
    return list(islice(cycle((balanced or decided).values()), count))


@entry_point
def _play_at_random(rules: Rules, line: Line, draws: Doubles, moves: Ints) -> int:
    """Fill in `moves`, and return how many were played. draws: (plies, max moves), uniform from 0 to 1"""
    untried, replies = np.empty(draws.shape[1], np.int64), np.empty(draws.shape[1], np.int64)
    for ply in range(len(moves)):
        for last in range(moves_at(rules, line, ply, untried) - 1, -1, -1):
            drawn = int(draws[ply, last] * (last + 1))
            moves[ply], untried[drawn] = untried[drawn], untried[last]
            push(rules, line, ply, moves[ply])
            if outcome_at(rules, line, ply + 1)[0]:
                continue
            if not can_end(rules, line, ply + 1, replies[: moves_at(rules, line, ply + 1, replies)]):
                break
        else:
            return ply
    return len(moves)

"""Random first moves, which keep deterministic players from repeating one game."""

import numpy as np

from plyground.games.contract import Game
from plyground.games.position import START, Position, start_position

ATTEMPTS_PER_OPENING = 20


def training_start(game: Game, rng: np.random.Generator) -> str:
    """One of the game's starts for self-play. With only one, no random number is used."""
    return game.training_starts[int(rng.integers(len(game.training_starts)))]


def random_opening(game: Game, plies: int, rng: np.random.Generator, start: str = START) -> Position:
    """Up to `plies` random moves, none of which ends the game or lets the next move end it."""
    position = start_position(game, start)
    for _ in range(plies):
        options = (position.after(move) for move in rng.permutation(position.legal_moves).tolist())
        following = next((option for option in options if _is_open(option)), None)
        if following is None:
            break
        position = following
    return position


def distinct_openings(
    game: Game, plies: int, count: int, rng: np.random.Generator, start: str = START
) -> list[Position]:
    """`count` openings, which repeat only if the game has too few of this length."""
    found: dict[tuple[int, ...], Position] = {}
    repeats = 0
    while len(found) < count and repeats < ATTEMPTS_PER_OPENING:
        opening = random_opening(game, plies, rng, start)
        repeats = repeats + 1 if opening.moves in found else 0
        found[opening.moves] = opening
    openings = list(found.values())
    return [openings[number % len(openings)] for number in range(count)]


def _is_open(position: Position) -> bool:
    return not position.finished and not position.can_end_now()

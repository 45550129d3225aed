"""Random first moves, which keep deterministic players from repeating one game."""

import numpy as np

from plyground.games.compiling import Doubles, Ints, entry_point
from plyground.games.game import Game
from plyground.games.position import START, Position, position_from_line, start_position
from plyground.games.rules import Line, Rules, can_end, moves_at, outcome_at, push
from plyground.records.record import GameRecord
from plyground.self_play.settings import SelfPlaySettings


def open_record(game: Game, settings: SelfPlaySettings, rng: np.random.Generator) -> tuple[GameRecord, Position]:
    """Start a self-play game with its random opening, if it draws one. Return its record and its position."""
    record = GameRecord(training_start(game, rng))
    has_opening = rng.random() < settings.random_opening_share
    plies = 1 + int(rng.integers(settings.random_opening_plies)) if has_opening else 0
    position = random_opening(game, plies, rng, record.start)
    for move in position.moves:
        record.add_unlabelled_move(move)
    return record, position


def training_start(game: Game, rng: np.random.Generator) -> str:
    """Draw one of the game's starts for self-play. With only one, no random number is used."""
    return game.training_starts[int(rng.integers(len(game.training_starts)))]


def random_opening(game: Game, plies: int, rng: np.random.Generator, start: str = START) -> Position:
    """The position after up to `plies` random moves, none of which ends the game or lets the next move end it."""
    position = start_position(game, start)
    if plies == 0 or position.finished:
        return position
    draws = rng.random((min(plies, game.max_plies), game.max_moves))
    line = Line(*(rows.repeat(len(draws) + 2, axis=0) for rows in position.line))
    moves = np.empty(len(draws), np.int64)
    played = _play_at_random(game.rules, line, draws, moves)
    line = Line(line.states[: played + 1], line.keys[: played + 1])
    return position_from_line(game, start, tuple(moves[:played].tolist()), (position.side + played) % 2, line)


@entry_point
def _play_at_random(rules: Rules, line: Line, draws: Doubles, moves: Ints) -> int:
    """Fill in `moves`, and return how many were played. draws: (plies, max moves), uniform from 0 to 1"""
    untried = np.empty(draws.shape[1], np.int64)
    replies = np.empty(draws.shape[1], np.int64)
    for ply in range(len(moves)):
        for last in range(moves_at(rules, line, ply, untried) - 1, -1, -1):
            drawn = int(draws[ply, last] * (last + 1))
            moves[ply] = untried[drawn]
            untried[drawn] = untried[last]
            push(rules, line, ply, moves[ply])
            if outcome_at(rules, line, ply + 1)[0]:
                continue
            if not can_end(rules, line, ply + 1, replies[: moves_at(rules, line, ply + 1, replies)]):
                break
        else:  # every move ends the game, or lets the reply end it
            return ply
    return len(moves)

"""A player's decisions in given positions, and its error rate against perfect play in positions that are solved."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from plyground.games.game import Game
from plyground.games.position import Position, start_position
from plyground.players.player import Decision, Player
from plyground.records.position_files import Solved
from plyground.search.alphabeta.driver import solve_moves
from plyground.search.rollout import rollout_search
from plyground.search.settings import Budget
from plyground.stats.intervals import Estimate, mean_with_interval
from plyground.system.seeds import generator
from plyground.system.workers import Workers

MAX_NODES = 2_000_000
GAMES_PER_POSITION = 10
ENDGAME_ROLLOUTS = 30
"""Endgames come from the games of a weak search, because those of random play are seldom close."""


def analyse(player: Player, positions: Sequence[Position], seed: int, workers: Workers) -> Iterator[Decision]:
    """Yield the player's decision for each position, in order. None of the positions may be finished."""
    tasks = list(workers.split(list(enumerate(positions)), 32, 256))
    for decisions in workers.map(partial(_decide, player, seed), tasks):
        yield from decisions


def _decide(player: Player, seed: int, task: Sequence[tuple[int, Position]]) -> list[Decision]:
    return player.decide_all([position for _, position in task], [generator(seed, number) for number, _ in task])


def error_rate(player: Player, table: Sequence[Solved], workers: Workers, seed: int = 0) -> Estimate:
    """Return the share of positions in which the player's move gives away a win or a draw."""
    decisions = analyse(player, [solved.position for solved in table], seed, workers)
    pairs = zip(table, decisions, strict=True)
    return mean_with_interval([results[decision.move] < max(results.values()) for (_, results), decision in pairs])


def solve_endgames(game: Game, count: int, plies_from_end: int, seed: int) -> list[Solved]:
    """Return up to `count` distinct positions, solved by alpha-beta, in which the choice of move changes the result."""
    found: dict[bytes, Solved] = {}
    for number in range(GAMES_PER_POSITION * count):
        position = _random_endgame(game, plies_from_end, generator(seed, number))
        if position.state.tobytes() in found or position.can_end_now():
            continue
        results = solve_moves(position, MAX_NODES)
        if results and len(set(results.values())) > 1:
            found[position.state.tobytes()] = Solved(position, results)
        if len(found) == count:
            break
    return list(found.values())


def _random_endgame(game: Game, plies_from_end: int, rng: np.random.Generator) -> Position:
    """Play a game, and return a position that is between half of `plies_from_end` and all of it from the end."""
    positions = [start_position(game)]
    while not positions[-1].finished:
        result = rollout_search(positions[-1], Budget(ENDGAME_ROLLOUTS), 1.0, int(rng.integers(2**63)))
        positions.append(positions[-1].after(result.moves[result.best]))
    furthest = min(plies_from_end, len(positions) - 1)
    return positions[-2 - int(rng.integers(furthest // 2, furthest))]

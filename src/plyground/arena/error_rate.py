"""Measuring against perfect play: how often does a player throw away a win or a draw?"""

from collections.abc import Sequence

from plyground.arena.analysis import analyse
from plyground.games.game import Game
from plyground.games.position import Position, start_position
from plyground.players.player import Player
from plyground.records.solved import Solved
from plyground.search.alphabeta.deepening import solve_moves
from plyground.search.budget import Budget
from plyground.search.rollout import rollout_search
from plyground.stats.intervals import Estimate, mean_with_interval
from plyground.system.seeds import generator
from plyground.system.workers import Workers

MAX_NODES = 2_000_000
GAMES_PER_POSITION = 10
ROLLOUTS = 30
"""Games for endgames come from a weak search: those of random play are seldom close."""


def error_rate(player: Player, table: Sequence[Solved], workers: Workers, seed: int = 0) -> Estimate:
    """The share of positions in which the chosen move has a worse result than the best move has."""
    decisions = analyse(player, [solved.position for solved in table], seed, workers)
    errors = [
        results[decision.move] < max(results.values()) for (_, results), decision in zip(table, decisions, strict=True)
    ]
    return mean_with_interval(errors)


def solve_endgames(game: Game, count: int, plies_from_end: int, seed: int) -> list[Solved]:
    """Up to `count` distinct positions, solved by alpha-beta, in which the choice of move changes the result."""
    found: dict[bytes, Solved] = {}
    for number in range(GAMES_PER_POSITION * count):
        position = _endgame(game, plies_from_end, seed, number)
        if position.state.tobytes() in found or position.can_end_now():
            continue
        results = solve_moves(position, MAX_NODES)
        if results and len(set(results.values())) > 1:
            found[position.state.tobytes()] = Solved(position, results)
        if len(found) == count:
            break
    return list(found.values())


def _endgame(game: Game, plies_from_end: int, seed: int, number: int) -> Position:
    rng = generator(seed, number)
    positions = [start_position(game)]
    while not positions[-1].finished:
        result = rollout_search(positions[-1], Budget(ROLLOUTS), 1.0, int(rng.integers(2**63)))
        positions.append(positions[-1].after(result.moves[result.best]))
    furthest = min(plies_from_end, len(positions) - 1)
    return positions[-2 - int(rng.integers(furthest // 2, furthest))]

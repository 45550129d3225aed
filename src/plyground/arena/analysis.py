"""A player's decisions on a list of positions."""

from collections.abc import Iterator, Sequence
from functools import partial

from plyground.games.position import Position
from plyground.players.player import Decision, Player
from plyground.system.seeds import generator
from plyground.system.workers import Workers


def analyse(player: Player, positions: Sequence[Position], seed: int, workers: Workers) -> Iterator[Decision]:
    """In the order of the positions, none of which may be finished."""
    tasks = list(workers.split(list(enumerate(positions)), 32, 256))
    for decisions in workers.map(partial(_decide, player, seed), tasks):
        yield from decisions


def _decide(player: Player, seed: int, task: Sequence[tuple[int, Position]]) -> list[Decision]:
    return player.decide_all([position for _, position in task], [generator(seed, number) for number, _ in task])

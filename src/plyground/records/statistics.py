"""Figures that describe a set of self-play games."""

from collections.abc import Sequence
from math import log
from statistics import fmean

from plyground.games.contract import Game
from plyground.games.position import start_position
from plyground.records.record import GameRecord


def entropy(visit_counts: Sequence[int]) -> float:
    """In nats: 0 if one move had every visit, ln(n) if n moves shared them evenly."""
    total = sum(visit_counts)
    return sum(visits / total * log(total / visits) for visits in visit_counts)


def describe(game: Game, records: Sequence[GameRecord]) -> dict[str, float]:
    starters = {start: start_position(game, start).side for start in {record.start for record in records}}
    results = [record.result and record.result * (-1) ** starters[record.start] for record in records]
    searches = [visits for record in records for visits in record.policy_visits if visits]
    return {
        "games": len(records),
        "positions": len(searches),
        "game_length": fmean(len(record.moves) for record in records),
        "distinct_games": len({tuple(record.moves) for record in records}) / len(records),
        "first_player_wins": results.count(1) / len(records),
        "draws": results.count(0) / len(records),
        "second_player_wins": results.count(-1) / len(records),
        "search_entropy": fmean(map(entropy, searches or [[1]])),
    }

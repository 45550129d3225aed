"""Figures that describe a set of self-play games."""

from collections.abc import Sequence
from math import log
from statistics import fmean

from plyground.records.record import GameRecord


def entropy(visit_counts: Sequence[int]) -> float:
    """In nats: 0 if one move had every visit, ln(n) if n moves shared them evenly."""
    total = sum(visit_counts)
    return sum(visits / total * log(total / visits) for visits in visit_counts)


def describe(records: Sequence[GameRecord]) -> dict[str, float]:
    searches = [visits for record in records for visits in record.policy_visits if visits]
    return {
        "games": len(records),
        "positions": len(searches),
        "game_length": fmean(len(record.moves) for record in records),
        "distinct_games": len({tuple(record.moves) for record in records}) / len(records),
        "first_player_wins": fmean(record.result == 1 for record in records),
        "draws": fmean(record.result == 0 for record in records),
        "second_player_wins": fmean(record.result == -1 for record in records),
        "search_entropy": fmean(map(entropy, searches)),
    }

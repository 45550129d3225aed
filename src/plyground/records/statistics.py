"""Statistics of a set of self-play games."""

from collections.abc import Sequence
from math import log
from statistics import fmean

from plyground.games.game import Game
from plyground.games.position import start_position
from plyground.records.record import GameRecord


def entropy(visit_counts: Sequence[int]) -> float:
    """The entropy in nats: 0 if one move had every visit, and ln(n) if n moves shared them evenly."""
    total = sum(visit_counts)
    return sum(visits / total * log(total / visits) for visits in visit_counts)


def game_statistics(game: Game, records: Sequence[GameRecord]) -> dict[str, float]:
    """Return the games' lengths, variety and results by colour, and the mean entropy of their searches."""
    signs = {start: (-1) ** start_position(game, start).side for start in {record.start for record in records}}
    results = [record.result * signs[record.start] for record in records if record.result is not None]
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
        **early_pass_losses(game, records),
    }


def early_pass_losses(game: Game, records: Sequence[GameRecord]) -> dict[str, float]:
    """The share of games lost by passing while most of the board was empty. A game without a pass has no such figure.

    One side passes, and the other passes back because it is ahead, as White is by the komi on an empty Go board.
    """
    if "pass" not in game.move_names:
        return {}
    two_passes = [game.move_names.index("pass")] * 2
    losses = 0
    for record in records:
        is_early = len(record.moves) < game.actions // 2
        first_passer_lost = record.result == -((-1) ** len(record.moves))
        if is_early and record.moves[-2:] == two_passes and first_passer_lost:
            losses += 1
    return {"early_pass_losses": losses / len(records)}

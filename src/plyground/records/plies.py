"""Many games laid end to end in flat arrays, which compiled code can read without one Python object for each ply."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numba import njit
from numpy.typing import NDArray

from plyground.games.arrays import Floats, Ints
from plyground.games.game import Game
from plyground.games.line import Line
from plyground.games.position import start_position
from plyground.records.record import UNEARNED_ENDINGS, GameRecord
from plyground.records.shards import as_table
from plyground.system.errors import UserError


class Plies(NamedTuple):
    """The fields of `GameRecord`, with NaN for None.

    starts, endings, results: (games,)
    edges: (games + 1,), where each game's plies begin, and where the last one's end
    moves, weights, values: (plies,)
    policy_edges: (plies + 1,), the same for each ply's part of `policy_moves` and `policy_visits`
    """

    starts: Line
    endings: NDArray[Any]
    results: Floats
    edges: Ints
    moves: Ints
    weights: Floats
    values: Floats
    policy_edges: Ints
    policy_moves: Ints
    policy_visits: Floats


def misfit(game: Game) -> UserError:
    return UserError(f"A recorded game does not fit the rules of {game.name}. Was either of them edited?")


def plies_of(game: Game, records: Sequence[GameRecord] | pa.Table) -> Plies:
    """From records, or from rows of a shard."""
    table = records if isinstance(records, pa.Table) else as_table(records)
    columns = {name: table[name].combine_chunks() for name in table.column_names}
    edges, (moves, weights, values, *policies) = _flattened(
        game, [columns[name] for name in ("moves", "weights", "values", "policy_moves", "policy_visits")]
    )
    policy_edges, (options, visits) = _flattened(game, policies)
    named = np.concatenate([_array(moves, np.float32), _array(options, np.float32)])
    if not np.all((named >= 0) & (named < game.actions)):
        raise misfit(game)
    return Plies(
        starts=_starts(game, columns["start"].to_pylist()),
        endings=_array(columns["ending"], object),
        results=_array(columns["result"], np.float32),
        edges=edges,
        moves=_array(moves, np.int64),
        weights=_array(weights, np.float32),
        values=_array(values, np.float32),
        policy_edges=policy_edges,
        policy_moves=_array(options, np.int64),
        policy_visits=_array(visits, np.float32),
    )


def value_targets(plies: Plies, search_share: float) -> Floats:
    """z at each ply, for its mover: z = share * search value + (1 - share) * the next ply's z, negated.

    With a share of 0 this is the outcome. More lets a position be judged by the searches that followed it,
    rather than by a blunder many moves later.
    """
    results = np.where(np.isin(plies.endings, UNEARNED_ENDINGS), np.nan, plies.results)
    last_results = results * (-1) ** np.diff(plies.edges)
    return np.asarray(_blend_backwards(plies.edges, last_results, plies.values, float(search_share)))


@njit(cache=True)  # type: ignore[untyped-decorator]
def _blend_backwards(edges: Ints, last_results: Floats, values: Floats, share: float) -> Floats:
    targets = np.empty_like(values)
    for game, target in enumerate(last_results):
        for ply in range(edges[game + 1] - 1, edges[game] - 1, -1):
            target = -target
            if not np.isnan(values[ply]):
                target = values[ply] if np.isnan(target) else share * values[ply] + (1 - share) * target
            targets[ply] = target
    return targets


def _flattened(game: Game, columns: list[pa.ListArray]) -> tuple[Ints, list[pa.Array]]:
    """The lists of a row must be equally long in every column."""
    lengths = np.array([_array(column.value_lengths(), np.float64) for column in columns])
    if not np.all(lengths == lengths[0]):
        raise misfit(game)
    return np.append(0, lengths[0].cumsum()).astype(np.int64), [column.flatten() for column in columns]


def _array(column: pa.Array, kind: type) -> NDArray[Any]:
    return np.array(column.to_numpy(zero_copy_only=False), kind)


def _starts(game: Game, starts: list[str]) -> Line:
    lines = {start: start_position(game, start).line for start in set(starts)}
    states = np.array([lines[start].states[0] for start in starts], np.int64).reshape(-1, len(game.start))
    return Line(states, np.array([lines[start].keys[0] for start in starts], np.int64))

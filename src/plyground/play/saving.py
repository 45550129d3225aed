"""Saving a match's games."""

from collections.abc import Sequence
from functools import reduce
from pathlib import Path

from plyground.files import write_text
from plyground.games.contract import Game
from plyground.games.position import Position, start_position
from plyground.play.matches import PlayedGame
from plyground.records.record import GameRecord
from plyground.records.shards import write_shard


def save_games(path: Path, game: Game, played: Sequence[PlayedGame]) -> None:
    """As game records if the name ends in `.parquet`; otherwise as text, a game a line, with a comment."""
    ends = [reduce(Position.after, one.moves, start_position(game)) for one in played]
    if path.suffix.lower() == ".parquet":
        write_shard(path, game, [_as_record(end) for end in ends])
    else:
        lines = (
            f"{end}  # A is {game.colours[one.side]}; {end.verdict()}\n" for one, end in zip(played, ends, strict=True)
        )
        write_text(path, "".join(lines))


def _as_record(end: Position) -> GameRecord:
    record = GameRecord(source="match")
    for move in end.moves:
        record.add_unlabelled_move(move)
    record.finish(end)
    return record

"""Saving the games of matches as text, as records, or in the game's own format such as PGN or SGF."""

from collections.abc import Sequence
from functools import reduce
from pathlib import Path

from plyground.arena.match import MatchResult, PlayedGame
from plyground.games.game import Game
from plyground.games.position import Position, start_position
from plyground.records.record import RESIGNATION, GameRecord
from plyground.records.shards import write_shard
from plyground.system.errors import UserError
from plyground.system.files import write_text


def prepare_to_save(path: Path, game: Game) -> None:
    """Check the file's suffix and make its folder, so that a mistake shows before the games are played."""
    if path.suffix.lower() in (".sgf", ".pgn") and path.suffix.lower() not in game.file_formats:
        suffixes = ", ".join([*game.file_formats, ".txt"])
        raise UserError(f"Games of {game.name} cannot be saved as {path.suffix}. Use {suffixes} or .parquet.")
    path.parent.mkdir(parents=True, exist_ok=True)


def save_games(path: Path, game: Game, played: Sequence[PlayedGame], names: tuple[str, str] = ("A", "B")) -> None:
    """Save the games of one match, whose players have these names."""
    save_matches(path, game, [(*names, MatchResult(tuple(played)))])


def save_matches(path: Path, game: Game, matches: Sequence[tuple[str, str, MatchResult]]) -> None:
    """Save (A's name, B's name, result) matches. A suffix that is not `.parquet` or the game's own means text."""
    games = []
    for a, b, result in matches:
        for played in result.played:
            end = reduce(Position.after, played.moves, start_position(game, played.start))
            games.append((played, end, (b, a) if played.side else (a, b)))
    if path.suffix.lower() == ".parquet":
        write_shard(path, game, [_as_record(played, end) for played, end, _ in games])
    elif write := game.file_formats.get(path.suffix.lower()):
        write_text(path, "".join(write(end, names, played.resigned) for played, end, names in games))
    else:
        write_text(path, "".join(_as_line(played, end) for played, end, _ in games))


def _as_line(played: PlayedGame, end: Position) -> str:
    loses = "loses on time" if played.resigned == "time" else "resigns"
    verdict = f"{end.game.colours[end.side]} {loses}" if played.resigned else end.verdict()
    return f"{end}  # A is {end.game.colours[played.side]}; {verdict}\n"


def _as_record(played: PlayedGame, end: Position) -> GameRecord:
    record = GameRecord(end.start, source="match")
    for move in end.moves:
        record.add_unlabelled_move(move)
    if played.resigned:
        record.result = 1.0 if len(end.moves) % 2 else -1.0
        record.ending = "time" if played.resigned == "time" else RESIGNATION
    else:
        record.finish(end)
    return record

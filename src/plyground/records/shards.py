"""Game records on disk: Parquet files with one row a game, which pandas and DuckDB open as they are."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from plyground.games.game import Game
from plyground.records.record import GameRecord
from plyground.system.errors import UserError
from plyground.system.files import atomic

FORMAT_VERSION = 1
GAMES_PER_SHARD, GAMES_PER_BATCH = 4096, 256
SCHEMA = pa.schema(
    {
        "start": pa.string(),
        "source": pa.string(),
        "result": pa.float32(),
        "ending": pa.string(),
        "moves": pa.list_(pa.int16()),
        "policy_moves": pa.list_(pa.list_(pa.int16())),
        "policy_visits": pa.list_(pa.list_(pa.int32())),
        "weights": pa.list_(pa.float32()),
        "values": pa.list_(pa.float32()),
    }
)


def write_shard(path: Path, game: Game, records: Sequence[GameRecord]) -> None:
    _write_table(path, game, as_table(records))


def as_table(records: Iterable[GameRecord]) -> pa.Table:
    """A few games at a time, since as Python's lists they take ten times the memory."""
    rows, batches = map(vars, records), []
    while some := list(islice(rows, GAMES_PER_BATCH)):
        batches.append(pa.RecordBatch.from_pylist(some, SCHEMA))
    return pa.Table.from_batches(batches, SCHEMA)


def _write_table(path: Path, game: Game, table: pa.Table) -> None:
    table = table.replace_schema_metadata({"format_version": str(FORMAT_VERSION), "game": game.name})
    with atomic(path) as partial, partial.open("wb") as file:
        pq.write_table(table, file, compression="zstd", write_page_checksum=True)


def write_shards(folder: Path, game: Game, records: Iterable[GameRecord]) -> tuple[int, int]:
    """Replace `folder` with these games, as a whole or not at all. With no games, nothing is written.

    Return the number of games, and of positions to learn from.
    """
    waiting, games, positions = iter(records), 0, 0
    if shard := as_table(islice(waiting, GAMES_PER_SHARD)):
        with atomic(folder) as partial:
            while shard:
                _write_table(partial / f"{games // GAMES_PER_SHARD:04}.parquet", game, shard)
                games += len(shard)
                positions += sum(int(np.count_nonzero(weights.values)) for weights in shard["weights"].chunks)
                shard = as_table(islice(waiting, GAMES_PER_SHARD))
    return games, positions


def check_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir()) or folder.samefile(Path.cwd())):
        raise UserError(f"{folder} is in use. Choose a new or empty folder.")


def shards_in(folder: Path) -> list[Path]:
    """A single shard may stand in for a folder."""
    shards = [folder] if folder.is_file() else sorted(folder.glob("*.parquet"))
    if not shards:
        raise UserError(f"There are no game records in {folder}. Import some, or run the stage that writes them.")
    return shards


def read_shard(path: Path, game: Game, rows: slice | list[int] = slice(None)) -> list[GameRecord]:
    table = read_columns(path, game)
    return [GameRecord(**row) for row in (table[rows] if isinstance(rows, slice) else table.take(rows)).to_pylist()]


def game_lengths(path: Path, game: Game) -> list[int]:
    return list(read_columns(path, game, ["moves"])["moves"].combine_chunks().value_lengths().to_pylist())


def game_of(path: Path) -> str:
    """The name of the game whose records these are."""
    with _opened(path) as file:
        return _metadata(path, file.schema_arrow).get("game", "")


def read_columns(path: Path, game: Game, names: Sequence[str] = SCHEMA.names) -> pa.Table:
    with _opened(path) as file:
        if (held := _metadata(path, file.schema_arrow).get("game")) != game.name:
            raise UserError(f"{path} holds games of {held}, not {game.name}.")
        return file.read(names, use_threads=False)


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            yield file
    except (OSError, pa.ArrowException):
        if path.suffix.lower() != ".parquet":
            raise UserError(f"{path} does not hold records. 'plyground import' makes them from game files.") from None
        raise UserError(f"{path} is missing, cut short or damaged. Restore it, or delete it and run again.") from None


def _metadata(path: Path, schema: pa.Schema) -> dict[str, str]:
    metadata = {key.decode(): value.decode() for key, value in (schema.metadata or {}).items()}
    if "format_version" not in metadata or not set(SCHEMA.names) <= set(schema.names):
        raise UserError(f"{path} is a Parquet file, but does not hold Plyground's game records.")
    if metadata["format_version"] != str(FORMAT_VERSION):
        raise UserError(f"{path} has record format {metadata['format_version']}. Upgrade Plyground to read it.")
    return metadata

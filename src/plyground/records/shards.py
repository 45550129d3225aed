"""Game records on disk: Parquet files with one row a game, which pandas and DuckDB open as they are."""

from collections.abc import Iterable, Sequence
from itertools import count, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from plyground.errors import UserError
from plyground.files import atomic
from plyground.games.contract import Game
from plyground.records.record import GameRecord

FORMAT_VERSION = 1
GAMES_PER_SHARD = 4096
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
    schema = SCHEMA.with_metadata({"format_version": str(FORMAT_VERSION), "game": game.name})
    table = pa.Table.from_pylist([vars(record) for record in records], schema)
    with atomic(path) as partial, partial.open("wb") as file:
        pq.write_table(table, file, compression="zstd", write_page_checksum=True)


def write_shards(folder: Path, game: Game, records: Iterable[GameRecord]) -> None:
    """Replace `folder` with these games, as a whole or not at all. With no games, nothing is written."""
    waiting = iter(records)
    if shard := list(islice(waiting, GAMES_PER_SHARD)):
        with atomic(folder) as partial:
            for number in count():
                write_shard(partial / f"{number:04}.parquet", game, shard)
                shard.clear()
                shard += islice(waiting, GAMES_PER_SHARD)
                if not shard:
                    break


def shards_in(folder: Path) -> list[Path]:
    shards = sorted(folder.glob("*.parquet"))
    if not shards:
        raise UserError(f"There are no game records in {folder}. Run the stage that writes them first.")
    return shards


def read_shard(path: Path, game: Game, rows: slice = slice(None)) -> list[GameRecord]:
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            _check_header(path, file.schema_arrow, game)
            return [GameRecord(**row) for row in file.read(SCHEMA.names)[rows].to_pylist()]
    except (OSError, pa.ArrowException):
        raise UserError(f"{path} is missing, cut short or damaged. Restore it, or delete it and run again.") from None


def _check_header(path: Path, schema: pa.Schema, game: Game) -> None:
    metadata = {key.decode(): value.decode() for key, value in (schema.metadata or {}).items()}
    if "format_version" not in metadata or not set(SCHEMA.names) <= set(schema.names):
        raise UserError(f"{path} is a Parquet file, but does not hold Plyground's game records.")
    if metadata["format_version"] != str(FORMAT_VERSION):
        raise UserError(f"{path} has record format {metadata['format_version']}. Upgrade Plyground to read it.")
    if metadata.get("game") != game.name:
        raise UserError(f"{path} holds games of {metadata.get('game')}, not {game.name}.")

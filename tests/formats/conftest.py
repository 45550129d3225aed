"""Fixtures that run `plyground import`."""

import json
from itertools import count
from pathlib import Path

import pytest

from plyground.records.shards import read_shard


@pytest.fixture
def run_import(cli, tmp_path):
    """Import a file, or some content. Returns the exit status, the summary, the messages and the output folder."""
    numbers = count()

    def run(game, content, *options):
        path = content
        if not isinstance(content, Path):
            path = tmp_path / "file"
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        out = tmp_path / f"out{next(numbers)}"
        status, output, said = cli("import", game, path, "--out", out, "--json", "--workers", 1, *options)
        return status, json.loads(output or "{}"), " ".join(said.split()), out

    return run


@pytest.fixture
def imported(run_import, chess):
    """The summary, the records and the messages of a chess import that must succeed."""

    def run(content, *options):
        status, summary, said, out = run_import("chess", content, *options)
        assert status == 0, said
        return summary, read_shard(out / "0000.parquet", chess), said

    return run

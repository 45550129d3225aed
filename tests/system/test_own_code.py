"""Naming a user's code, hashing it, and sending it to another process."""

import json
import pickle
import shutil
import sys
from functools import partial

import pyarrow.parquet as pq
import pytest
from support import environment, shell

import plyground
from plyground.learning.settings import TrainSettings
from plyground.models.folder import INFO, find_model
from plyground.records.record import GameRecord
from plyground.records.shards import shards_in, write_shards
from plyground.system.object_digest import stable_digest
from plyground.system.own_code import CodeName

SCRIPT = """
import dataclasses, functools, threading
import numpy as np
from plyground.system.own_code import CodeName

WEIGHTS = np.arange(3)
NAMES = {"a", "b", "c", "d"}

@functools.cache
def depth(n):
    return n and depth(n - 1) + 1

@dataclasses.dataclass
class Thing:
    size: int

    @property
    def double(self):
        return [2 * self.size for name in NAMES if name in {"a", "b", "z"}]

    def __call__(self):
        return sum(self.double) + int(WEIGHTS.sum()) + depth(2)

locked = Thing(1)
locked.lock = threading.Lock()
name = CodeName.of(Thing(5))
print(name, CodeName.of(locked))
"""


def test_an_object_has_the_same_name_in_another_process_until_it_changes(tmp_path):
    def names(script, hash_seed):
        (tmp_path / "script.py").write_text(script)
        return shell(tmp_path, sys.executable, "script.py", env=environment(PYTHONHASHSEED=hash_seed))

    first = names(SCRIPT, "1")
    assert first.startswith("Thing@")
    assert first == names("# A comment.\n" + SCRIPT, "2")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("arange(3)", "arange(4)"),
        ('"d"', '"e"'),
        ("1) + 1", "1) + 2"),
        ("2 * self", "3 * self"),
        ("Thing(5)", "Thing(6)"),
    ],
)
def test_all_that_an_object_reads_counts(old, new):
    def name(script):
        exec(script, notebook := {"__name__": "__main__"})
        return notebook["name"]

    assert name(SCRIPT) == name(SCRIPT) != name(SCRIPT.replace(old, new))


def test_closures_partials_and_tensors_count_by_value():
    import torch

    def scaled(factor):
        return lambda planes: factor * planes

    for make in (scaled, lambda number: partial(max, number), lambda number: scaled(torch.full((2,), number))):
        assert stable_digest(make(1)) == stable_digest(make(1)) != stable_digest(make(2))


def test_reading_a_setting_runs_nothing_and_a_copy_needs_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text("open('ran', 'w').close()\ndef loss(): return 7")
    sent = pickle.dumps(TrainSettings(loss="mine.py:loss", callbacks=lambda: 8))
    assert not (tmp_path / "ran").exists()
    (tmp_path / "mine.py").unlink()
    received = pickle.loads(sent)
    again = TrainSettings.parse(received.model_dump(), "test")
    assert (again.loss, again.loss.code(), again.callbacks[0].code()) == ("mine.py:loss", 7, 8)
    with pytest.raises(plyground.UserError, match="object in another Python program"):
        CodeName.of("loss@0123456789abcdef").code()
    with pytest.raises(plyground.UserError, match=r"'loss' is 'mine\.py', but it should be FILE\.py:NAME"):
        TrainSettings.parse({"loss": "mine.py"}, "test")


@pytest.mark.parametrize("game", ["trap.py", "../trap", "trap.py:GAME"])
def test_a_record_cannot_name_code(connect4, cli, tmp_path, monkeypatch, game):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "games").mkdir()
    (tmp_path / "trap.py").write_text("open('ran', 'w').close()")
    record = GameRecord(source="trap.py:player")
    record.add_played_move(3)
    write_shards(tmp_path / "records", connect4, [record])
    (shard,) = shards_in(tmp_path / "records")
    table = pq.read_table(shard)
    metadata = {key: text.replace(b"connect4", game.encode()) for key, text in table.schema.metadata.items()}
    pq.write_table(table.replace_schema_metadata(metadata), shard)
    status, _, error = cli("train", "records", "--out", "model")
    assert (status, "Unknown game" in error, (tmp_path / "ran").exists()) == (2, True, False)


def test_a_model_cannot_name_code(connect4, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "trap.py").write_text("open('ran', 'w').close()")
    for name in "ab":
        info = shutil.copytree(find_model(connect4, "default"), tmp_path / name) / INFO
        info.write_text(json.dumps(json.loads(info.read_text()) | {"game": "trap.py"}))
    status, _, error = cli("compare", "a", "b")
    assert (status, "not in games/" in error, (tmp_path / "ran").exists()) == (2, True, False)
